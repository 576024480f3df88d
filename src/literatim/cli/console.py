"""Tables; messages and progress bars, which go to standard error; and missing extras."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence
from typing import Protocol, TypeVar

from literatim.errors import missing_extra

T = TypeVar("T")
_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


class Update(Protocol):
    def __call__(self, done: float | None = None, note: str = "") -> None:
        """Move the bar to `done`, or on by one."""


def printable(text: str) -> str:
    """A file's name can hold line breaks and terminal commands. They are shown, not obeyed."""
    return text.translate(_ESCAPES)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Names on the left, and figures to one decimal."""
    from rich.console import Console
    from rich.table import Column, Table

    columns = (Column(heading, justify="right") for heading in headings[1:])
    table = Table(Column(headings[0], overflow="fold"), *columns, box=None, pad_edge=False)
    for row in rows:
        cells = ("-" if c is None else f"{c:.1f}" if isinstance(c, float) else str(c) for c in row)
        table.add_row(*map(printable, cells))
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000
    console.print(table)


@contextlib.contextmanager
def progress(title: str, total: float | None, wanted: bool = True) -> Iterator[Update]:
    """A bar in a terminal, and nothing elsewhere."""
    if not (wanted and sys.stderr.isatty()):
        yield lambda done=None, note="": None
        return
    from rich import progress as bars
    from rich.console import Console

    ending = bars.TimeRemainingColumn() if total else bars.TextColumn("{task.completed}")
    columns = (title, bars.BarColumn(), ending, bars.TextColumn("{task.description}", markup=False))
    console = Console(stderr=True)
    with bars.Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=total)
        yield lambda done=None, note="": bar.update(
            task, completed=done, advance=1 if done is None else None, description=note
        )


def counted(title: str, items: Iterable[T], total: int | None = None) -> Iterator[T]:
    with progress(title, total) as update:
        for item in items:
            yield item
            update()


@contextlib.contextmanager
def extra(name: str) -> Iterator[None]:
    """Around the imports that need an extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra("this command", name, error) from None
