"""Reports how far a long job has come. The command shows a bar; a library user sees nothing."""

import contextlib
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from typing import Protocol, TypeAlias, TypeVar

T = TypeVar("T")


class Update(Protocol):
    def __call__(self, done: float | None = None, note: str = "") -> None:
        """Move the bar to `done`, or on by one."""


Display: TypeAlias = Callable[[str, float | None], contextlib.AbstractContextManager[Update]]
display: ContextVar[Display | None] = ContextVar("display", default=None)


@contextlib.contextmanager
def progress(title: str, total: float | None, wanted: bool = True) -> Iterator[Update]:
    """Yield the function that reports progress toward `total`."""
    if wanted and (show := display.get()):
        with show(title, total) as update:
            yield update
    else:
        yield lambda done=None, note="": None


def counted(title: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
    """Yield the items, and report each as progress."""
    with progress(title, total) as update:
        for item in items:
            yield item
            update()
