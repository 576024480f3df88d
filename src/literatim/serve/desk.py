"""Takes each request to its queue, and its result back to the client."""

import asyncio
import contextlib
import inspect
import itertools
from collections.abc import Coroutine, Iterator
from typing import Any, TypeVar

from fastapi import Request, UploadFile
from fastapi.responses import JSONResponse, Response
from starlette.exceptions import HTTPException

from literatim._util.progress import Update, display
from literatim.errors import DeadlineError, ImageError, ModelError
from literatim.imaging.pages import is_document, may_have_pages, pixels_on
from literatim.options import DEFAULTS
from literatim.reader.reader import Reader
from literatim.serve import jobs, limits
from literatim.serve.fields import as_options, refuse_stray_fields
from literatim.serve.jobs import Answer, Job
from literatim.serve.lane import Lane

T = TypeVar("T")

ONLY_OURS = {"Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:"}
_SEARCHES = ("language", "vocabulary", "lexicon", "pattern", "allow", "alternatives")
_LARGE = 250_000  # pixels, from which an image may be a whole one, and would hold up a batch


class Desk:
    """Photos, documents and searches have queues of their own, and so hold up no plain crops."""

    def __init__(self, reader: Reader, has_second_model: bool) -> None:
        self._reader, self.has_second_model = reader, has_second_model
        self.pages_done: dict[str, int] = {}  # for the tickets of the documents being read
        width = reader.engine.processes
        self._plain = Lane(self._run, limits.MAX_CROPS, 64, limits.MAX_CROP_SECONDS)
        self._searches = Lane(self._run, limits.MAX_CROPS, 1, limits.MAX_CROP_SECONDS)
        self._photos = Lane(self._run, limits.MAX_PHOTOS, 1, limits.MAX_PHOTO_SECONDS, width)
        self._documents = Lane(self._run, limits.MAX_DOCUMENTS, 1, limits.MAX_DOCUMENT_SECONDS)

    async def answer(
        self, request: Request, image: UploadFile, job: Job, **fields: Any
    ) -> Response:
        known = inspect.signature(request.scope["endpoint"]).parameters.keys() - {"request"}
        await refuse_stray_fields(request, known)
        is_best = fields.get("effort", "").lower() == "best"
        if is_best and not self.has_second_model:
            raise ModelError("this server has no second model; start it with --second-model ppocr")
        content, keywords = await image.read(), as_options(fields)
        pixels, has_pages = await _measured(content, job.page)
        if pixels > limits.MAX_PIXELS:
            raise HTTPException(413, f"the image is over the limit of {limits.MAX_PIXELS:,} pixels")
        is_search = is_best or any(keywords.get(n, DEFAULTS[n]) != DEFAULTS[n] for n in _SEARCHES)
        lane = self._searches if is_search or not job.takes_crops else self._plain
        lane = self._photos if job.detect or job.page or pixels > _LARGE else lane
        lane = self._documents if has_pages and not job.page else lane
        job = job._replace(keywords=tuple(keywords.items()))
        result = await _while_connected(request, lane.read(job, content))
        if isinstance(result, ImageError):
            raise result
        if isinstance(result, jobs.File):
            return Response(result.content, media_type=result.media_type, headers=ONLY_OURS)
        return JSONResponse(result)

    def _run(self, job: Job, uploads: list[bytes]) -> list[Answer | ImageError]:
        if ticket := job.ticket:
            display.set(lambda *_: self._counting(ticket))  # each call has a context of its own
        return jobs.run(self._reader, job, uploads)

    @contextlib.contextmanager
    def _counting(self, ticket: str) -> Iterator[Update]:
        counts = itertools.count(1)
        try:
            yield lambda done=None, note="": self.pages_done.update({ticket: next(counts)})
        finally:
            self.pages_done.pop(ticket, None)


async def _measured(content: bytes, page: int | None) -> tuple[int, bool]:
    """The pixels of the largest page that will be read, and whether it is a document."""

    def measure() -> tuple[int, bool]:
        return pixels_on(content, page or 1, page or limits.MAX_PAGES), is_document(content)

    # A TIFF's pages are found by walking the file, which must not hold up the server.
    return await asyncio.to_thread(measure) if may_have_pages(content) else measure()


async def _while_connected(request: Request, work: Coroutine[Any, Any, T]) -> T:
    """Await the work, and cancel it if the client hangs up first."""
    working, hanging_up = asyncio.create_task(work), asyncio.ensure_future(request.receive())
    try:
        await asyncio.wait((working, hanging_up), return_when=asyncio.FIRST_COMPLETED)
        if not working.done():
            raise DeadlineError
        return working.result()
    finally:
        working.cancel()
        hanging_up.cancel()
