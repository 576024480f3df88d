"""The work behind each route, which runs off the event loop."""

import base64
import io
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias

from literatim.errors import ImageError, OptionError
from literatim.imaging.pages import PageSource, is_document, load_page, one_image, pages_in
from literatim.options import resolve
from literatim.reader.engine import or_raise
from literatim.reader.pipeline import Mode
from literatim.reader.reader import Reader

Answer: TypeAlias = dict[str, Any]

_NAME = "image"
_SHOWN_PIXELS = 6_000_000
_MAX_JPEG_SIDE = 16_000


class Job(NamedTuple):
    """What is to be done with an upload. Equal jobs may share a batch."""

    work: Callable[[Reader, PageSource, "Job"], Answer]
    keywords: tuple[tuple[str, Any], ...] = ()
    page: int | None = None
    detect: bool = False
    min_confidence: float | None = None
    box: tuple[int, ...] | None = None

    @property
    def options(self) -> Any:
        return dict(self.keywords)


def run(reader: Reader, job: Job, uploads: list[bytes]) -> list[Answer | ImageError]:
    if job.work is read and not (job.detect or job.page):
        if any(map(is_document, uploads)):
            raise _page_needed()
        readings = reader.read_all(uploads, return_errors=True, **job.options)
        return [r if isinstance(r, ImageError) else r.to_dict(job.min_confidence) for r in readings]
    return [_on_page(reader, job, upload) for upload in uploads]


def _on_page(reader: Reader, job: Job, upload: bytes) -> Answer | ImageError:
    pages, number = pages_in(upload, _NAME), job.page or 1
    if isinstance(pages[0].source, ImageError):
        return pages[0].source
    if pages[0].is_in_document and not job.page:
        raise _page_needed()
    if number > len(pages):
        raise OptionError(f"there is no page {number}; the last is {len(pages)}")
    try:
        answer = job.work(reader, pages[number - 1], job)
    except ImageError as error:
        return error
    return answer | {"pages": len(pages)} if job.work is show else answer


def _page_needed() -> OptionError:
    return OptionError("a PDF, or a TIFF of several pages, needs the field `page`, from 1")


def read(reader: Reader, page: PageSource, job: Job) -> Answer:
    [(_, result)] = reader.engine.read([page], resolve(**job.options), job.detect)
    return or_raise(result).to_dict(job.min_confidence)


def verify(reader: Reader, page: PageSource, job: Job) -> Answer:
    options = job.options | {"detect": job.detect}
    [check] = reader.engine.verify([([page], options.pop("text"))], options)
    return or_raise(check).to_dict()


def find(reader: Reader, page: PageSource, job: Job) -> Answer:
    [(_, matches)] = reader.engine.find([page], job.options | {"detect": job.detect})
    return {"matches": [match.to_dict() for match in or_raise(matches)]}


def lines(reader: Reader, page: PageSource, job: Job) -> Answer:
    """Read for the web page: always as lines with their places, which are inside any box."""
    if job.box:
        image, (left, top, right, bottom) = load_page(page).for_polygons(), job.box
        if not (0 <= left < right <= image.width and 0 <= top < bottom <= image.height):
            raise OptionError("the box is not inside the image")
        page = one_image(image.crop((left, top, right, bottom)))
    [(_, photo)] = reader.engine.photos([page], resolve(**job.options), Mode.EITHER)
    return or_raise(photo).to_dict()


def show(_: Reader, page: PageSource, __: Job) -> Answer:
    """Turn any image into one that a browser can show: upright, and not too large."""
    image = load_page(page).for_polygons()
    width, height = image.size
    scale = min((_SHOWN_PIXELS / (width * height)) ** 0.5, _MAX_JPEG_SIDE / max(image.size), 1)
    image.thumbnail((max(scale * width, 1), max(scale * height, 1)))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=92, subsampling=0)
    picture = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return {"picture": picture, "width": width, "height": height}
