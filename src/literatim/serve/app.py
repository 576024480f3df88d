"""The API. Only uploads are read: nothing that a client sends is taken for a path or a URL."""

from importlib import metadata
from typing import Annotated, Any, get_args

from fastapi import FastAPI, Form, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, Response
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from literatim.errors import DeadlineError, LiteratimError, ModelError
from literatim.matching.claims import Markup
from literatim.matching.codes import CodeName
from literatim.matching.verdicts import MAX_CLAIM
from literatim.options import DEFAULTS
from literatim.reader.reader import Reader
from literatim.serve import jobs, limits, schema
from literatim.serve.desk import Desk
from literatim.serve.fields import Page, Upload, with_reading_fields
from literatim.serve.jobs import Job
from literatim.serve.page_routes import FILES, page_routes
from literatim.text.constraints.pattern import MAX_LENGTH

Detect = Annotated[bool, Form(description="Take it for a whole image.")]
Claim = Annotated[
    str, Form(max_length=MAX_CLAIM, description="What it is claimed to say.", examples=["Gate 47"])
]
Pattern = Annotated[
    str | None,
    Form(
        max_length=MAX_LENGTH,
        description="A regular expression, to be found inside the lines.",
        examples=[r"\d\d/20\d\d"],
    ),
]
Lexicon = Annotated[str | None, Form(description="Entries to be found, in any case. One a line.")]

_CODES = f"A kind with check digits: {', '.join(get_args(CodeName))}."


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
    desk = Desk(reader, has_second_model)
    _add_api(app, desk)
    app.include_router(page_routes(desk))
    app.mount("/page", StaticFiles(directory=FILES))

    @app.get("/health")
    async def health() -> schema.Health:
        """Say that the server is up."""
        return schema.Health("ok", version, default_context)

    return app


def _add_api(app: FastAPI, desk: Desk) -> None:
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

    @app.post("/v1/verify", responses=schema.responses(schema.VerifyAnswer))
    @with_reading_fields("effort", "rotate")
    async def verify(
        request: Request,
        image: Upload,
        text: Claim,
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
    @with_reading_fields("effort", "rotate")
    async def find(
        request: Request,
        image: Upload,
        pattern: Pattern = None,
        lexicon: Lexicon = None,
        code: Annotated[str | None, Form(max_length=20, description=_CODES)] = None,
        detect: Detect = False,
        page: Page = None,
        **fields: Any,
    ) -> Response:
        """Find a pattern, a lexicon's entries or a code inside the lines of an image."""
        fields |= {"pattern": pattern, "lexicon": lexicon, "code": code}
        return await desk.answer(request, image, Job(jobs.find, page=page, detect=detect), **fields)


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
