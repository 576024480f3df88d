"""Lets a caller stop work that takes too long, or that nobody waits for any more."""

import contextlib
import math
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from literatim.errors import DeadlineError

_limit: ContextVar[tuple[float, Callable[[], bool]] | None] = ContextVar("limit", default=None)


@contextlib.contextmanager
def deadline(seconds: float, is_abandoned: Callable[[], bool]) -> Iterator[None]:
    """Within the block, make `check_deadline` raise once the time is up or the work unwanted."""
    token = _limit.set((time.monotonic() + seconds, is_abandoned))
    try:
        yield
    finally:
        _limit.reset(token)


def seconds_left() -> float:
    return limit[0] - time.monotonic() if (limit := _limit.get()) else math.inf


def check_deadline() -> None:
    """Call this in every loop that an input can make long."""
    if (limit := _limit.get()) and (time.monotonic() > limit[0] or limit[1]()):
        raise DeadlineError
