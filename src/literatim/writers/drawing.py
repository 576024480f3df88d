"""Draws a photo with its readings on it."""

import itertools
import math
from collections.abc import Sequence
from pathlib import Path

from PIL import Image

from literatim._util.output import new_output, require_free
from literatim.errors import OptionError
from literatim.results import Photo

_SURE, _UNSURE = "#00e08a", "#ffb020"


class Drawings:
    """Saves drawings: in the file `out`, or for many `inputs` in that folder."""

    def __init__(self, out: Path, inputs: Sequence[str] | None) -> None:
        require_free(out)
        if inputs and any(out.resolve().is_relative_to(Path(each).resolve()) for each in inputs):
            raise OptionError(f"{out} is inside a folder that is being read; draw somewhere else")
        self._out, self._is_file = out, not inputs and bool(out.suffix) and not out.is_dir()
        if self._is_file and out.suffix.lower() not in (".jpg", ".jpeg", ".png", ".webp"):
            raise OptionError(f"{out}: a drawing is a .jpg, .png or .webp")

    def add(self, name: str, image: Image.Image, photo: Photo) -> None:
        stem = Path(name).stem[:100]
        endings = itertools.chain([""], (f"-{number}" for number in itertools.count(2)))
        names = (self._out / f"{stem}{ending}.jpg" for ending in endings)
        path = self._out if self._is_file else next(p for p in names if not p.exists())
        with new_output(path) as partial:
            kind = Image.registered_extensions()[path.suffix.lower()]
            draw(image, photo).save(partial, kind, quality=92)


def draw(image: Image.Image, photo: Photo) -> Image.Image:
    """Draw each word's outline and each line's text.

    Words under a confidence of a half are amber. Pillow's own font has Latin letters alone.
    """
    from PIL import ImageDraw, ImageFont

    canvas = image.copy()
    pen, unit = ImageDraw.Draw(canvas, "RGBA"), math.ceil(max(image.size) / 900)
    for word in photo.words:
        pen.polygon(word.polygon, None, _SURE if word.confidence >= 0.5 else _UNSURE, unit)
    for line in photo.lines:
        size = min(max(0.6 * math.dist(line.polygon[0], line.polygon[3]), 7 * unit), 14 * unit)
        font, (x, y) = ImageFont.load_default(size), line.polygon[0]
        x = max(min(x, image.width - font.getlength(line.reading.text) - unit), unit)
        place = x, max(y - 1.2 * size, 0)
        left, top, right, bottom = pen.textbbox(place, line.reading.text, font)
        pen.rectangle((left - unit, top - unit, right + unit, bottom + unit), "#000000b8")
        pen.text(place, line.reading.text, "white", font)
    return canvas
