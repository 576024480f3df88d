"""The work behind each route, which runs off the event loop."""

import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from literatim._util.progress import counted
from literatim.errors import ImageError, OptionError
from literatim.imaging.pages import (
    PageSource,
    every_page_in,
    is_document,
    pages_in,
)
from literatim.imaging.paging import Paging
from literatim.options import resolve
from literatim.reader.engine import or_raise
from literatim.reader.reader import Reader
from literatim.results import Photo, Verification
from literatim.serve import limits
from literatim.writers.documents import document_of
from literatim.writers.pdf.searchable import write_searchable

Format: TypeAlias = Literal["json", "text", "markdown", "layout", "hocr", "pdf"]

MEDIA_TYPES = {
    "text": "text/plain",
    "markdown": "text/markdown",
    "layout": "text/plain",
    "hocr": "application/xhtml+xml",
    "pdf": "application/pdf",
}
_NAME = "image"


class File(NamedTuple):
    content: bytes
    media_type: str


Answer: TypeAlias = dict[str, Any] | File
Work: TypeAlias = Callable[[Reader, Sequence[PageSource], "Job"], Answer]


class Job(NamedTuple):
    """What is to be done with an upload. Equal jobs may share a batch."""

    work: Work
    keywords: tuple[tuple[str, Any], ...] = ()
    page: int | None = None  # all of them, if None
    detect: bool = False
    min_confidence: float | None = None
    format: Format = "json"
    chars: bool = True
    ticket: str | None = None  # under which its progress is told

    @property
    def options(self) -> Any:
        return dict(self.keywords)

    @property
    def takes_crops(self) -> bool:
        """Whether single images may be read together."""
        return self.work is read and self.format == "json" and not (self.detect or self.page)


def run(reader: Reader, job: Job, uploads: list[bytes]) -> list[Answer | ImageError]:
    if not job.takes_crops or any(map(is_document, uploads)):
        return [_answer(reader, job, upload) for upload in uploads]
    readings = reader.read_all(uploads, return_errors=True, **job.options)
    return [
        r if isinstance(r, ImageError) else r.to_dict(job.min_confidence, job.chars)
        for r in readings
    ]


def _answer(reader: Reader, job: Job, upload: bytes) -> Answer | ImageError:
    paging = Paging.of(job.page, None, None)
    # A searchable PDF keeps the pages that are not read.
    pages = (every_page_in if job.format == "pdf" else pages_in)(upload, _NAME, paging)
    if len(pages) > limits.MAX_PAGES:
        raise limits.too_many_pages(len(pages))
    try:
        return job.work(reader, pages, job)
    except ImageError as error:
        return error


def read(reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
    options, kind = resolve(**job.options), job.format
    if kind != "json" and options["alternatives"]:
        raise OptionError("this format has no place for alternatives; use json")
    is_whole = job.detect or kind not in ("json", "text")

    def each_of(sources: Iterable[PageSource]) -> Iterator[Any]:
        results = reader.engine.read(sources, options, is_whole, joined=kind == "json")
        for _, result in counted("reading", results, len(pages)):
            least = job.min_confidence or 0
            yield result.at_least(least) if isinstance(result, Photo) else or_raise(result)

    if kind == "pdf":
        with tempfile.TemporaryDirectory() as folder:
            write_searchable([pages], each_of, out := Path(folder, "searchable.pdf"))
            return File(out.read_bytes(), MEDIA_TYPES[kind])
    results = list(each_of(pages))
    if kind != "json" and isinstance(results[0], Photo):
        parts = document_of(results, kind)
        return File("".join(parts).encode(), MEDIA_TYPES[kind])
    records = [each.to_dict(job.min_confidence, job.chars) for each in results]
    if kind == "text":
        return File(f"{records[0]['text']}\n".encode(), MEDIA_TYPES[kind])
    if job.page or not pages[0].is_in_document:
        return records[0]
    return {"text": "\n\f".join(each["text"] for each in records), "pages": records}


def verify(reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
    return verification(reader, pages, job).to_dict()


def verification(reader: Reader, pages: Sequence[PageSource], job: Job) -> Verification:
    options = job.options | {"detect": job.detect}
    [check] = reader.engine.verify([(pages, options.pop("text"))], options)
    return or_raise(check)


def find(reader: Reader, pages: Sequence[PageSource], job: Job) -> Answer:
    results = reader.engine.find(pages, job.options | {"detect": job.detect})
    found = (or_raise(matches) for _, matches in counted("reading", results, len(pages)))
    return {"matches": [match.to_dict() for matches in found for match in matches]}
