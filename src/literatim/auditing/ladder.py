"""Draws a string at each step from clear to barely legible.

It uses Pillow alone, and none of the renderer that the bundled model was trained by.
"""

import hashlib
import io
import random
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import matplotlib
import numpy as np
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from literatim.errors import DataError

_HEIGHT, _SIZE, _MARGIN = 48, 36, 10


@dataclass(frozen=True)
class Step:
    blur: float  # of the height
    height: int
    noise: float  # grey levels
    quality: int  # of the JPEG


LADDER = (
    Step(0.0, 48, 0.0, 95),
    Step(0.04, 22, 2.0, 85),
    Step(0.052, 17, 4.0, 75),
    Step(0.06, 15, 5.0, 65),
    Step(0.068, 14, 5.5, 60),
    Step(0.08, 12, 6.5, 55),
)


class Font:
    def __init__(self, path: Path) -> None:
        try:
            self._font = ImageFont.truetype(path, _SIZE, layout_engine=ImageFont.Layout.BASIC)
            self.characters = set(map(chr, FT2Font(str(path)).get_charmap()))
        except (OSError, RuntimeError) as error:
            raise DataError(f"{path}: not a usable font ({error})") from None
        self.name = f"{path.name} ({hashlib.sha256(path.read_bytes()).hexdigest()[:8]})"

    def draw(self, text: str, look: int) -> Iterator[bytes]:
        """Draw the text as a JPEG for each step. `look` seeds all but the text."""
        rng = random.Random(look)
        ground, ink = rng.randint(170, 250), rng.randint(5, 80)
        if rng.random() < 0.3:
            ground, ink = ink, ground
        clear = Image.new("L", (round(self._font.getlength(text)) + 2 * _MARGIN, _HEIGHT), ground)
        ImageDraw.Draw(clear).text((_MARGIN, 0.76 * _HEIGHT), text, ink, self._font, anchor="ls")
        for number, step in enumerate(LADDER):
            width = max(round(clear.width * step.height / _HEIGHT), 1)
            image = clear.filter(ImageFilter.GaussianBlur(step.blur * _HEIGHT))
            pixels = np.asarray(image.resize((width, step.height), Image.Resampling.BOX))
            if step.noise:  # column by column, so that strings of any width get the same
                noise = np.random.default_rng((look, number)).normal(0, step.noise, pixels.T.shape)
                pixels = (pixels + noise.T).round().clip(0, 255).astype(np.uint8)
            Image.fromarray(pixels).save(jpeg := io.BytesIO(), "JPEG", quality=step.quality)
            yield jpeg.getvalue()


def load_fonts(folder: Path | None) -> list[Font]:
    """Load a folder's fonts, or else matplotlib's DejaVu, which is held out of training."""
    if folder is None:
        names = (f"DejaVu{n}{w}.ttf" for n in ("Sans", "Serif", "SansMono") for w in ("", "-Bold"))
        return [Font(Path(matplotlib.get_data_path(), "fonts", "ttf", name)) for name in names]
    paths = (p for p in sorted(folder.rglob("*")) if p.suffix.lower() in (".ttf", ".otf", ".woff"))
    if not (fonts := [Font(path) for path in paths if not path.name.startswith(".")]):
        raise DataError(f"{folder}: no .ttf, .otf or .woff font here")
    return fonts
