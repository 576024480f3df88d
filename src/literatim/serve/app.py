"""The routes. Only uploads are read: nothing that a client sends is taken for a path or a URL."""

import asyncio
import inspect
from collections.abc import Coroutine
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from literatim.errors import DeadlineError, ImageError, LiteratimError, ModelError
from literatim.imaging.pages import is_document, may_have_pages, pixels_on
from literatim.matching.claims import Markup
from literatim.matching.codes import CodeName
from literatim.matching.verdicts import MAX_CLAIM
from literatim.options import DEFAULTS
from literatim.reader.reader import Reader
from literatim.results import Verification
from literatim.serve import jobs, limits, schema
from literatim.serve.fields import as_options, refuse_stray_fields, with_reading_fields
from literatim.serve.jobs import Job
from literatim.serve.lane import Lane

T = TypeVar("T")
Upload = Annotated[UploadFile, File(description="A crop, a whole image, a PDF or a TIFF.")]
Detect = Annotated[bool, Form(description="Take it for a whole image.")]
Page = Annotated[
    int | None, Form(ge=1, le=10**6, description="Of a PDF or a TIFF, from 1. All, unless given.")
]

_PAGE = Path(__file__).with_name("page")
_ONLY_OURS = {"Content-Security-Policy": "default-src 'self'; img-src 'self' blob: data:"}
_SEARCHES = ("language", "vocabulary", "lexicon", "pattern", "allow", "alternatives")
_CODES = f"A kind with check digits: {', '.join(get_args(CodeName))}."
_LARGE = 250_000  # pixels, from which an image may be a whole one, and would hold up a batch


class _Desk:
    """Takes each request to its lane. Photos and searches must not hold up plain crops."""

    def __init__(self, reader: Reader, has_second_model: bool) -> None:
        work, self._has_second_model = partial(jobs.run, reader), has_second_model
        self._plain = Lane(work, limits.MAX_CROPS, 64, limits.MAX_CROP_SECONDS)
        self._searches = Lane(work, limits.MAX_CROPS, 1, limits.MAX_CROP_SECONDS)
        self._photos = Lane(work, limits.MAX_PHOTOS, 1, limits.MAX_PHOTO_SECONDS)
        self._documents = Lane(work, limits.MAX_DOCUMENTS, 1, limits.MAX_DOCUMENT_SECONDS)

    async def answer(
        self, request: Request, image: UploadFile, job: Job, **fields: Any
    ) -> Response:
        known = inspect.signature(request.scope["endpoint"]).parameters.keys() - {"request"}
        await refuse_stray_fields(request, known)
        is_best = fields.get("effort", "").lower() == "best"
        if is_best and not self._has_second_model:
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
            return Response(result.content, media_type=result.media_type, headers=_ONLY_OURS)
        return JSONResponse(result)


def build_app(
    reader: Reader, default_context: float | None, has_second_model: bool = False
) -> FastAPI:
    """Build the server. `default_context` is None for a model that has no dial."""
    version = metadata.version("literatim")
    app = FastAPI(title="literatim", version=version, docs_url=None, redoc_url=None)
    app.add_middleware(limits.UploadLimits)
    for kind in (HTTPException, RequestValidationError, LiteratimError, Exception):
        app.add_exception_handler(kind, _as_error)
    reader.engine.remember_regions()
    desk = _Desk(reader, has_second_model)
    _add_api(app, desk)
    _add_page(app, desk, has_second_model)

    @app.get("/health")
    async def health() -> schema.Health:
        """Say that the server is up."""
        return schema.Health("ok", version, default_context)

    return app


def _add_api(app: FastAPI, desk: _Desk) -> None:
    @app.post("/v1/read", responses=schema.responses(schema.ReadAnswer))
    @with_reading_fields(*DEFAULTS)
    async def read(
        request: Request,
        image: Upload,
        detect: Detect = False,
        page: Page = None,
        min_confidence: float | None = Form(None, ge=0, le=1, description="No text below this."),
        format: Annotated[jobs.Format, Form(description="The form of the answer.")] = "json",
        chars: Annotated[bool, Form(description="List each character, in JSON.")] = True,
        **fields: Any,
    ) -> Response:
        """Read an image or a document. The answer is that of the command."""
        job = Job(jobs.read, (), page, detect, min_confidence, format, chars)
        return await desk.answer(request, image, job, **fields)

    @app.post("/v1/verify", responses=schema.responses(Verification))
    @with_reading_fields("effort", "rotate")
    async def verify(
        request: Request,
        image: Upload,
        text: Annotated[str, Form(max_length=MAX_CLAIM, description="What it is claimed to say.")],
        ignore_case: Annotated[bool, Form(description="Forgive case.")] = False,
        ignore_punctuation: Annotated[bool, Form(description="Forgive punctuation.")] = False,
        complete: Annotated[bool, Form(description="Count what the text leaves out.")] = False,
        markup: Annotated[Markup, Form(description="What the text is written in.")] = "auto",
        detect: Detect = False,
        page: Page = None,
        **fields: Any,
    ) -> Response:
        """Say whether an image really shows a text, and where it differs."""
        fields |= {
            "text": text,
            "ignore_case": ignore_case,
            "ignore_punctuation": ignore_punctuation,
            "complete": complete,
            "markup": markup,
        }
        return await desk.answer(
            request, image, Job(jobs.verify, page=page, detect=detect), **fields
        )

    @app.post("/v1/find", responses=schema.responses(schema.Matches))
    @with_reading_fields("pattern", "lexicon", "effort", "rotate")
    async def find(
        request: Request,
        image: Upload,
        code: Annotated[str | None, Form(max_length=20, description=_CODES)] = None,
        detect: Detect = False,
        page: Page = None,
        **fields: Any,
    ) -> Response:
        """Find a pattern, a lexicon's entries or a code inside the lines of an image."""
        fields |= {"code": code}
        return await desk.answer(request, image, Job(jobs.find, page=page, detect=detect), **fields)


def _add_page(app: FastAPI, desk: _Desk, has_second_model: bool) -> None:
    """Add the web page and its own routes, which are no part of the API."""

    @app.post("/page/picture", include_in_schema=False)
    async def picture(request: Request, image: Upload, page: Page = 1) -> Response:
        return await desk.answer(request, image, Job(jobs.show, page=page))

    @app.post("/page/lines", include_in_schema=False)
    @with_reading_fields("effort", "context")
    async def lines(
        request: Request,
        image: Upload,
        page: Page = 1,
        box: Annotated[str | None, Form(pattern=r"^\d{1,6}(,\d{1,6}){3}$")] = None,
        **fields: Any,
    ) -> Response:
        edges = tuple(map(int, box.split(","))) if box else None
        return await desk.answer(request, image, Job(jobs.lines, page=page, box=edges), **fields)

    @app.get("/page/efforts", include_in_schema=False)
    async def efforts() -> list[str]:
        return ["fast", "normal", *["best"] * has_second_model]

    @app.get("/", include_in_schema=False)
    async def index() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers=_ONLY_OURS)

    @app.get("/docs", include_in_schema=False)
    async def docs() -> FileResponse:
        return FileResponse(_PAGE / "docs.html", headers=_ONLY_OURS)

    app.mount("/page", StaticFiles(directory=_PAGE))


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


async def _as_error(_: Request, error: Exception) -> JSONResponse:
    if isinstance(error, HTTPException):
        return JSONResponse({"error": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        faults = (f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())
        return JSONResponse({"error": "; ".join(faults)}, 422)
    if isinstance(error, DeadlineError):
        return JSONResponse({"error": "reading took too long; try a simpler constraint"}, 504)
    if not isinstance(error, LiteratimError):
        return JSONResponse({"error": "an unexpected error; the server's log has its cause"}, 500)
    return JSONResponse({"error": str(error)}, 503 if isinstance(error, ModelError) else 422)
