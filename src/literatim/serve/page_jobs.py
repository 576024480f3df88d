"""The work behind the web page's own routes."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from literatim.errors import OptionError
from literatim.imaging.load import MAX_ASPECT
from literatim.imaging.pages import PageSource, load_page, pages_in
from literatim.matching.excerpts import excerpts_of, remarks_on
from literatim.options import resolve
from literatim.reader.engine import or_raise
from literatim.reader.pipeline import Mode
from literatim.reader.reader import Reader
from literatim.serve.jobs import Answer, File, Job, Work, verification

_SHOWN_PIXELS = 6_000_000
_MAX_JPEG_SIDE = 16_000


@dataclass(frozen=True)
class InBox:
    """Does some work on a part of a page. The answer's places are still those of the whole page."""

    work: Work
    box: tuple[int, ...]

    def __call__(self, reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
        page, (left, top, right, bottom) = load_page(pages[0]), self.box
        width, height = page.size
        if not (0 <= left < right <= width and 0 <= top < bottom <= height):
            raise OptionError("the box is not inside the image")
        if right - left > MAX_ASPECT * (bottom - top):
            raise OptionError("the box is too thin to hold text; draw a higher one")
        part = page.for_polygons().crop((left, top, right, bottom))
        answer = self.work(reader, [PageSource(part, page.name, page.number)], job)
        if isinstance(answer, File):
            return answer
        size = {"width": width, "height": height} if "width" in answer else {}
        return _moved(answer, left, top) | size | {"box": list(self.box)}


def _moved(value: Any, x: int, y: int, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _moved(each, x, y, name) for name, each in value.items()}
    if not isinstance(value, list):
        return value
    if key == "polygon":
        return [[round(left + x, 1), round(top + y, 1)] for left, top in value]
    return [_moved(each, x, y, "polygon" if key == "unread" else "") for each in value]


def lines(reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
    """Read a crop too as lines with their places."""
    [(_, photo)] = reader.engine.photos(pages, resolve(**job.options), Mode.EITHER)
    return or_raise(photo).to_dict()


def verify(reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
    """Add each difference that counts, in its row or sentence."""
    check = verification(reader, pages, job)
    excerpts = [
        each.to_dict() | {"before": before, "after": after}
        for before, each, after in excerpts_of(check)
    ]
    return check.to_dict() | {"excerpts": excerpts, "remarks": list(remarks_on(check))}


def show(_: Reader, pages: Sequence[PageSource], __: Job) -> Answer:
    """Turn any image into one that a browser can show: upright, and not too large."""
    image = load_page(pages[0]).for_polygons()
    width, height = image.size
    scale = min((_SHOWN_PIXELS / (width * height)) ** 0.5, _MAX_JPEG_SIDE / max(image.size), 1)
    image.thumbnail((max(scale * width, 1), max(scale * height, 1)))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=92, subsampling=0)
    picture = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    count = len(pages_in(pages[0].source))
    return {"picture": picture, "width": width, "height": height, "pages": count}
