"""Lets a caller stop work that takes too long, or that nobody waits for any more."""

import contextlib
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from literatim.errors import DeadlineError

_is_over: ContextVar[Callable[[], bool]] = ContextVar("is_over", default=lambda: False)


@contextlib.contextmanager
def deadline(seconds: float, is_abandoned: Callable[[], bool]) -> Iterator[None]:
    """Within the block, make `check_deadline` raise once the time is up or the work unwanted."""
    end = time.monotonic() + seconds
    token = _is_over.set(lambda: time.monotonic() > end or is_abandoned())
    try:
        yield
    finally:
        _is_over.reset(token)


def check_deadline() -> None:
    """Call this in every loop that an input can make long."""
    if _is_over.get()():
        raise DeadlineError
