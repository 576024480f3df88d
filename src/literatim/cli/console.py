"""Tables; messages and progress bars, which go to standard error; and missing extras."""

import contextlib
import sys
from collections.abc import Iterable, Iterator, Sequence

from literatim._util.progress import Update
from literatim.errors import missing_extra

_ESCAPES = {code: repr(chr(code))[1:-1] for code in (*range(32), *range(127, 160))}


def printable(text: str) -> str:
    """Escape line breaks and terminal commands, which a file's name can hold."""
    return text.translate(_ESCAPES)


def say(message: str) -> None:
    print(printable(message), file=sys.stderr, flush=True)


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a table, with names on the left and figures to one decimal."""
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
def progress_bar(title: str, total: float | None) -> Iterator[Update]:
    """Show progress on standard error."""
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


@contextlib.contextmanager
def extra(name: str) -> Iterator[None]:
    """Turn a failed import into a message that names the missing extra."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise missing_extra("this command", name, error) from None
