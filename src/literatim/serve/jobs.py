"""The work behind each route, which runs off the event loop."""

import base64
import io
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

from PIL import Image

from literatim.errors import ImageError, OptionError
from literatim.imaging.pages import count_pages, has_pages, pages_of
from literatim.reader.reader import Reader, as_lines

Answer: TypeAlias = dict[str, Any]

_NAME = "image"
_SHOWN_PIXELS = 6_000_000
_MAX_JPEG_SIDE = 16_000


class Job(NamedTuple):
    """What is to be done with an upload. Equal jobs may share a batch."""

    work: Callable[[Reader, Image.Image, "Job"], Answer]
    keywords: tuple[tuple[str, Any], ...] = ()
    page: int | None = None
    detect: bool = False
    min_confidence: float | None = None
    box: tuple[int, ...] | None = None


def run(reader: Reader, job: Job, uploads: list[bytes]) -> list[Answer | ImageError]:
    if job.work is read and not (job.detect or job.page):
        if any(map(has_pages, uploads)):
            raise _page_needed()
        readings = reader.read_all(uploads, return_errors=True, **dict(job.keywords))
        return [r if isinstance(r, ImageError) else r.to_dict(job.min_confidence) for r in readings]
    return [_on_page(reader, job, upload) for upload in uploads]


def _on_page(reader: Reader, job: Job, upload: bytes) -> Answer | ImageError:
    is_document = has_pages(upload)
    if is_document and not job.page:
        raise _page_needed()
    image = next(pages_of(upload, _NAME, job.page or 1), None)
    if image is None:
        raise OptionError(f"there is no page {job.page}; the last is {count_pages(upload, _NAME)}")
    if isinstance(image, ImageError):
        return image
    answer = job.work(reader, image, job._replace(detect=job.detect or is_document))
    return answer | {"pages": count_pages(upload, _NAME)} if job.work is show else answer


def _page_needed() -> OptionError:
    return OptionError("a PDF, or a TIFF of several pages, needs the field `page`, from 1")


def read(reader: Reader, image: Image.Image, job: Job) -> Answer:
    if not job.detect:
        return reader.read(image, **dict(job.keywords)).to_dict(job.min_confidence)
    photo = reader.read_photo(image, **dict(job.keywords))
    return replace(photo, page=job.page or 1).to_dict(job.min_confidence)


def verify(reader: Reader, image: Image.Image, job: Job) -> Answer:
    check = reader.verify(image, detect=job.detect, **dict(job.keywords))
    differences = tuple(replace(each, page=job.page or 1) for each in check.differences)
    return replace(check, differences=differences).to_dict()


def find(reader: Reader, image: Image.Image, job: Job) -> Answer:
    matches = reader.find(image, detect=job.detect, **dict(job.keywords))
    return {"matches": [replace(match, page=job.page or 1).to_dict() for match in matches]}


def lines(reader: Reader, image: Image.Image, job: Job) -> Answer:
    """Read for the web page: always as lines with their places, which are inside any box."""
    options: Any = dict(job.keywords)
    if job.box:
        left, top, right, bottom = job.box
        if not (0 <= left < right <= image.width and 0 <= top < bottom <= image.height):
            raise OptionError("the box is not inside the image")
        return as_lines(reader, image.crop((left, top, right, bottom)), options).to_dict()
    photo = reader.read_photo(image, **options) if job.detect else as_lines(reader, image, options)
    return replace(photo, page=job.page or 1).to_dict()


def show(_: Reader, image: Image.Image, __: Job) -> Answer:
    """Turn any image into one that a browser can show: upright, and not too large."""
    width, height = image.size
    scale = min((_SHOWN_PIXELS / (width * height)) ** 0.5, _MAX_JPEG_SIDE / max(image.size), 1)
    image.thumbnail((max(scale * width, 1), max(scale * height, 1)))
    image.save(jpeg := io.BytesIO(), "JPEG", quality=92, subsampling=0)
    picture = "data:image/jpeg;base64," + base64.b64encode(jpeg.getvalue()).decode()
    return {"picture": picture, "width": width, "height": height}
