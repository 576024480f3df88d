"""The web page's own routes, which are no part of the API."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Form, Request
from fastapi.responses import FileResponse, Response

from literatim.matching.verdicts import MAX_CLAIM
from literatim.serve import jobs, limits, page_jobs
from literatim.serve.desk import ONLY_OURS, Desk
from literatim.serve.fields import Page, Upload, with_reading_fields
from literatim.serve.jobs import Job

Box = Annotated[str | None, Form(pattern=r"^\d{1,6}(,\d{1,6}){3}$")]
Ticket = Annotated[str | None, Form(max_length=64)]  # by which the page asks for the progress

FILES = Path(__file__).with_name("page")


def page_routes(desk: Desk) -> APIRouter:
    router = APIRouter(include_in_schema=False)

    @router.post("/page/picture")
    async def picture(request: Request, image: Upload, page: Page = 1) -> Response:
        return await desk.answer(request, image, Job(page_jobs.show, page=page))

    @router.post("/page/lines")
    @with_reading_fields("effort", "context")
    async def lines(
        request: Request, image: Upload, page: Page = 1, box: Box = None, **fields: Any
    ) -> Response:
        return await desk.answer(request, image, _job(page_jobs.lines, page, box), **fields)

    @router.post("/page/download")
    @with_reading_fields("effort", "context")
    async def download(
        request: Request,
        image: Upload,
        format: Annotated[jobs.Format, Form()],
        page: Page = None,
        box: Box = None,
        ticket: Ticket = None,
        **fields: Any,
    ) -> Response:
        job = _job(jobs.read, page, box, ticket)._replace(format=format)
        return await desk.answer(request, image, job, **fields)

    @router.post("/page/verify")
    @with_reading_fields("effort")
    async def verify(
        request: Request,
        image: Upload,
        text: Annotated[str, Form(max_length=MAX_CLAIM)],
        lenient: Annotated[bool, Form()] = False,
        complete: Annotated[bool, Form()] = False,
        page: Page = None,
        box: Box = None,
        ticket: Ticket = None,
        **fields: Any,
    ) -> Response:
        # A browser sends each line break as two characters, which would move all offsets.
        fields |= {"text": text.replace("\r\n", "\n"), "complete": complete}
        fields |= {"ignore_case": lenient, "ignore_punctuation": lenient}
        job = _job(page_jobs.verify, page, box, ticket)
        return await desk.answer(request, image, job, **fields)

    @router.post("/page/find")
    @with_reading_fields("effort", "pattern")
    async def find(
        request: Request,
        image: Upload,
        code: Annotated[str | None, Form(max_length=20)] = None,
        page: Page = None,
        box: Box = None,
        ticket: Ticket = None,
        **fields: Any,
    ) -> Response:
        job = _job(jobs.find, page, box, ticket)
        return await desk.answer(request, image, job, code=code, **fields)

    @router.get("/page/progress/{ticket}")
    async def progress(ticket: str) -> int:
        return desk.pages_done.get(ticket, 0)

    @router.get("/page/settings")
    async def settings() -> dict[str, Any]:
        return {"hasBest": desk.has_second_model, "maxPages": limits.MAX_PAGES}

    @router.get("/")
    async def index() -> FileResponse:
        return FileResponse(FILES / "index.html", headers=ONLY_OURS)

    @router.get("/docs")
    async def docs() -> FileResponse:
        return FileResponse(FILES / "docs.html", headers=ONLY_OURS)

    return router


def _job(work: jobs.Work, page: int | None, box: str | None, ticket: str | None = None) -> Job:
    if box:
        edges = tuple(map(int, box.split(",")))
        return Job(page_jobs.InBox(work, edges), page=page or 1)
    return Job(work, page=page, ticket=ticket)
