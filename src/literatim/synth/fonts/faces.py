"""Typefaces as cached glyph masks, all scaled to one height of capitals."""

import io
import operator
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from literatim.imaging.load import Pixels
from literatim.text.charset import ASCII

CAP = 28  # pixels from the baseline to the top of an H; the unit of all layout
_BAND, _TOP, _BOTTOM = 4, -40, 12  # rows from the baseline, in which two glyphs' sides are compared
_MAX_SLACK = CAP // 4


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
        self._sides: dict[str, tuple[bytes, bytes]] = {}

    @abstractmethod
    def _draw(self, character: str) -> Glyph: ...

    def glyph(self, character: str) -> Glyph:
        glyph = self._glyphs.get(character)
        if glyph is None:
            glyph = self._glyphs[character] = self._draw(character)
        return glyph

    def slack(self, first: str, second: str) -> int:
        """Pixels by which the boxes of two glyphs can overlap before their ink meets, as in AV."""
        for character in (first, second):
            if character not in self._sides:
                self._sides[character] = _sides(self.glyph(character))
        return min(*map(operator.add, self._sides[first][1], self._sides[second][0]), _MAX_SLACK)

    def covers(self, text: str) -> bool:
        """Whether every character is there and leaves ink: some fonts map them to nothing."""
        return self.characters.issuperset(text) and all(
            character == " " or self.glyph(character).mask.size for character in text
        )


class FontFace(Face):
    """A font file, or Pillow's own font where `path` is None.

    A web font comes in a file for each script. `subsets` has its other files and their characters.
    """

    def __init__(
        self,
        path: Path | None,
        characters: str,
        subsets: Mapping[Path, str] | None = None,
        cap: int = CAP,
    ) -> None:
        self._subsets, self._cap = subsets or {}, cap
        self.files = {path: characters + " "} | dict(self._subsets.items())
        super().__init__("".join(self.files.values()))
        self.path = path
        self.name = path.stem if path else "Aileron"
        self._fonts: dict[Path | None, ImageFont.FreeTypeFont] = {}

    def at_size(self, cap: int) -> "FontFace":
        """The same face with smaller capitals, fitted to the pixels as on a screen."""
        smaller = FontFace(self.path, self.files[self.path], self._subsets, cap)
        smaller._size_for_cap = self._size_for_cap
        return smaller

    @cached_property
    def _size_for_cap(self) -> float:
        has_capitals = "H" in self.files[self.path]
        cap = -_open_font(self.path, 100).getbbox("H", anchor="ls")[1] if has_capitals else 70
        return 100 / min(max(cap, 35), 120)

    def _font_with(self, character: str) -> ImageFont.FreeTypeFont:
        path = next((path for path, held in self.files.items() if character in held), self.path)
        if path not in self._fonts:
            self._fonts[path] = _open_font(path, self._cap * self._size_for_cap)
        return self._fonts[path]

    def _draw(self, character: str) -> Glyph:
        canvas = Image.new("L", (5 * CAP, 4 * CAP))
        pen = (CAP, 5 * CAP // 2)
        font = self._font_with(character)
        ImageDraw.Draw(canvas).text(pen, character, 255, font, anchor="ls")
        advance = font.getlength(character)
        box = canvas.getbbox()
        if box is None or character == " ":
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0, advance)
        return Glyph(np.asarray(canvas.crop(box)), box[0] - pen[0], box[1] - pen[1], advance)


def _open_font(path: Path | None, size: float) -> ImageFont.FreeTypeFont:
    if path is None:
        default = ImageFont.load_default(size)
        assert isinstance(default, ImageFont.FreeTypeFont)
        return default
    # From memory, since FreeType would keep each file open, and Windows allows 512.
    content = io.BytesIO(path.read_bytes())
    return ImageFont.truetype(content, size, layout_engine=ImageFont.Layout.BASIC)


def _sides(glyph: Glyph) -> tuple[bytes, bytes]:
    """How far the ink stands back from the left of its box and from the right, in each band."""
    rows = np.zeros((_BOTTOM - _TOP, glyph.mask.shape[1]), np.bool_)
    ink = glyph.mask[max(_TOP - glyph.top, 0) : max(_BOTTOM - glyph.top, 0)] > 127
    rows[max(glyph.top - _TOP, 0) :][: len(ink)] = ink
    bands = rows.reshape(-1, _BAND, rows.shape[1]).max(axis=1)
    left, right = (
        np.where(side.any(axis=1), side.argmax(axis=1), _MAX_SLACK).astype(np.uint8).tobytes()
        for side in (bands, bands[:, ::-1])
    )
    return left, right


def builtin_face() -> FontFace:
    return FontFace(None, ASCII)
