"""What a client may send. docs/server.md states these."""

import asyncio
import time

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 40_000_000  # of one request
MAX_HELD_BYTES = 400_000_000  # of all requests in hand
MAX_PIXELS = 65_000_000
MAX_PAGES = 200
MAX_CROPS, MAX_PHOTOS, MAX_DOCUMENTS = 256, 32, 8  # waiting in one lane
MAX_STALL_SECONDS, MIN_BYTES_A_SECOND = 10.0, 100_000  # of an upload
MAX_CROP_SECONDS, MAX_PHOTO_SECONDS, MAX_DOCUMENT_SECONDS = (
    10.0,
    60.0,
    600.0,
)  # of work on one request
SHUTDOWN_SECONDS = 3  # for the requests in hand


def busy() -> HTTPException:
    return HTTPException(503, "the server is busy; try again shortly", {"Retry-After": "1"})


def too_many_pages(count: int) -> HTTPException:
    return HTTPException(
        413, f"it has {count:,} pages, and the limit for all at once is {MAX_PAGES}"
    )


class UploadLimits:
    """Holds each body to its size and its deadline as it arrives, whatever length it states."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._held = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, stated = 0, int(Headers(scope=scope).get("content-length", 0))
        start, is_complete = time.monotonic(), False

        async def counted() -> Message:
            nonlocal received, is_complete
            if is_complete:  # all that can come now is the client's hanging up
                return await receive()
            allowed = start + MAX_STALL_SECONDS + received / MIN_BYTES_A_SECOND - time.monotonic()
            message = await _within(allowed, receive) if stated <= MAX_BYTES else {}
            size, is_complete = len(message.get("body", b"")), not message.get("more_body")
            received, self._held = received + size, self._held + size
            if max(received, stated) > MAX_BYTES:
                raise HTTPException(413, f"the request is over the limit of {MAX_BYTES:,} bytes")
            if self._held > MAX_HELD_BYTES:
                raise busy()
            return message

        try:
            await self._app(scope, counted, send)
        finally:
            self._held -= received


async def _within(seconds: float, receive: Receive) -> Message:
    try:
        async with asyncio.timeout(min(seconds, MAX_STALL_SECONDS)):
            return await receive()
    except TimeoutError:
        raise HTTPException(
            408, "the upload stalled, or is too slow", {"Connection": "close"}
        ) from None
