"""Typefaces as cached glyph masks, all scaled to one height of capitals."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from literatim.imaging.load import Pixels
from literatim.text.charset import ASCII

CAP = 28  # pixels from the baseline to the top of an H; the unit of all layout


@dataclass(frozen=True, slots=True)
class Glyph:
    mask: Pixels  # cut to the ink
    left: int  # from the pen
    top: int  # from the baseline; negative above it
    advance: float


class Face(ABC):
    name: str

    def __init__(self, characters: str) -> None:
        self.characters = frozenset(characters) | {" "}
        self._glyphs: dict[str, Glyph] = {}

    @abstractmethod
    def _draw(self, character: str) -> Glyph: ...

    def glyph(self, character: str) -> Glyph:
        glyph = self._glyphs.get(character)
        if glyph is None:
            glyph = self._glyphs[character] = self._draw(character)
        return glyph

    def covers(self, text: str) -> bool:
        """Whether every character is there and leaves ink: some fonts map them to nothing."""
        return self.characters.issuperset(text) and all(
            character == " " or self.glyph(character).mask.size for character in text
        )


class FontFace(Face):
    """A font file, or Pillow's own font where `path` is None."""

    def __init__(self, path: Path | None, characters: str) -> None:
        super().__init__(characters)
        self.path = path
        self.name = path.stem if path else "Aileron"

    @cached_property
    def _font(self) -> ImageFont.FreeTypeFont:
        if self.path:
            font = ImageFont.truetype(self.path, 100, layout_engine=ImageFont.Layout.BASIC)
        else:
            default = ImageFont.load_default(100)
            assert isinstance(default, ImageFont.FreeTypeFont)
            font = default
        cap = -font.getbbox("H", anchor="ls")[1] if "H" in self.characters else 70
        return font.font_variant(size=100 * CAP / min(max(cap, 35), 120))

    def _draw(self, character: str) -> Glyph:
        canvas = Image.new("L", (5 * CAP, 4 * CAP))
        pen = (CAP, 5 * CAP // 2)
        ImageDraw.Draw(canvas).text(pen, character, 255, self._font, anchor="ls")
        advance = self._font.getlength(character)
        box = canvas.getbbox()
        if box is None or character == " ":
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0, advance)
        return Glyph(np.asarray(canvas.crop(box)), box[0] - pen[0], box[1] - pen[1], advance)


def builtin_face() -> FontFace:
    return FontFace(None, ASCII)
