"""The routes. Only uploads are read: nothing that a client sends is taken for a path or a URL."""

import asyncio
import inspect
from collections.abc import Coroutine
from functools import partial
from importlib import metadata
from pathlib import Path
from typing import Annotated, Any, NamedTuple, TypeVar

from fastapi import FastAPI, File, Form, Request, UploadFile
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from literatim.errors import DeadlineError, ImageError, LiteratimError, ModelError
from literatim.imaging.load import pixels_in
from literatim.options import DEFAULTS
from literatim.reader.reader import Reader
from literatim.results import Photo, Reading
from literatim.serve import limits, schema
from literatim.serve.fields import as_options, refuse_stray_fields, with_reading_fields
from literatim.serve.lane import Lane

T = TypeVar("T")

_PAGE = Path(__file__).with_name("page")
_ONLY_OURS = "default-src 'self'; img-src 'self' blob: data:"
_SEARCHES = ("language", "vocabulary", "lexicon", "pattern", "allow", "alternatives")
_LARGE = 1_000_000  # pixels, from which decoding alone would hold up a batch


class _Settings(NamedTuple):
    detect: bool
    keywords: tuple[tuple[str, Any], ...]


def _work(
    reader: Reader, settings: _Settings, images: list[bytes]
) -> list[Reading | Photo | ImageError]:
    keywords = dict(settings.keywords)
    if settings.detect:
        return [reader.read_photo(image, **keywords) for image in images]
    return list(reader.read_all(images, return_errors=True, **keywords))


def build_app(
    reader: Reader,
    default_context: float | None,
    has_detector: bool,
    has_second_model: bool = False,
) -> FastAPI:
    """Build the server. `default_context` is None for a model that has no dial."""
    version = metadata.version("literatim")
    app = FastAPI(title="literatim", version=version, redoc_url=None)
    app.add_middleware(limits.UploadLimits)
    for kind in (HTTPException, RequestValidationError, LiteratimError):
        app.add_exception_handler(kind, _as_error)
    # Photos and searches take long, and must not hold up plain crops, or each other.
    work = partial(_work, reader)
    plain = Lane(work, limits.MAX_CROPS, 64, limits.MAX_CROP_SECONDS)
    searches = Lane(work, limits.MAX_CROPS, 1, limits.MAX_CROP_SECONDS)
    photos = Lane(work, limits.MAX_PHOTOS, 1, limits.MAX_PHOTO_SECONDS)

    @app.post("/v1/read", responses=schema.RESPONSES)
    @with_reading_fields
    async def read(
        request: Request,
        image: Annotated[UploadFile, File(description="A crop, or with `detect` a whole photo.")],
        detect: bool = Form(False, description="Find the text first."),
        min_confidence: float | None = Form(None, ge=0, le=1, description="No text below this."),
        **fields: Any,
    ) -> JSONResponse:
        """Read an uploaded image. The answer is that of `literatim read --format jsonl`."""
        await refuse_stray_fields(request, inspect.signature(read).parameters.keys() - {"request"})
        if detect and not has_detector:
            raise ModelError("this server has no detector; start it with --detector ppocr")
        if (is_best := fields["effort"].lower() == "best") and not has_second_model:
            raise ModelError("this server has no second model; start it with --second-model ppocr")
        content = await image.read()
        if (pixels := pixels_in(content, "image")) > limits.MAX_PIXELS:
            raise HTTPException(413, f"the image is over the limit of {limits.MAX_PIXELS:,} pixels")
        keywords = as_options(fields)
        searched = is_best or any(keywords[name] != DEFAULTS[name] for name in _SEARCHES)
        lane = photos if detect or pixels > _LARGE else searches if searched else plain
        result = await _while_connected(
            request, lane.read(_Settings(detect, tuple(keywords.items())), content)
        )
        if isinstance(result, ImageError):
            raise result
        return JSONResponse(result.to_dict(min_confidence))

    @app.get("/health")
    async def health() -> schema.Health:
        return schema.Health("ok", version, default_context)

    @app.get("/", include_in_schema=False)
    async def page() -> FileResponse:
        return FileResponse(_PAGE / "index.html", headers={"Content-Security-Policy": _ONLY_OURS})

    app.mount("/page", StaticFiles(directory=_PAGE))
    return app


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
    return JSONResponse({"error": str(error)}, 503 if isinstance(error, ModelError) else 422)
