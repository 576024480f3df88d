"""What a client may send. docs/server.md states these."""

from starlette.datastructures import Headers
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BYTES = 20_000_000  # of one request
MAX_HELD_BYTES = 300_000_000  # of all requests in hand
MAX_PIXELS = 50_000_000
MAX_CROPS, MAX_PHOTOS = 256, 32  # waiting in one lane


def busy() -> HTTPException:
    return HTTPException(503, "the server is busy; try again shortly", {"Retry-After": "1"})


class ByteLimits:
    """Counts the body as it arrives, so that a client that states no length is held to it too."""

    def __init__(self, app: ASGIApp) -> None:
        self._app, self._held = app, 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        received, stated = 0, int(Headers(scope=scope).get("content-length", 0))

        async def counted() -> Message:
            nonlocal received
            message = await receive() if stated <= MAX_BYTES else {}
            size = len(message.get("body", b""))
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
