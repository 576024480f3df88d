"""What only the command, and never the library, may change about its process."""

import contextlib
import glob
import logging
import signal
import sys
import threading
import warnings
from collections.abc import Iterator

from PIL import Image

from literatim._util.logs import log
from literatim._util.processes import keep_freed_memory
from literatim._util.progress import display
from literatim.cli.console import progress_bar, say
from literatim.errors import ReadingWarning

_TAKE_TEXT = ("--pattern", "--allow", "--command", "--password")


@contextlib.contextmanager
def as_a_program() -> Iterator[None]:
    """Print the library's messages, and let SIGTERM clean up as Ctrl-C does."""
    with contextlib.ExitStack() as undo:
        undo.enter_context(warnings.catch_warnings())
        warnings.simplefilter("ignore", ReadingWarning)  # `read` prints them with the file's name
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)  # our own limit applies
        warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")  # damaged tags
        log.addHandler(handler := _Console())
        undo.callback(log.removeHandler, handler)
        undo.callback(log.setLevel, log.level)
        log.setLevel(logging.INFO)
        undo.callback(setattr, log, "propagate", log.propagate)
        log.propagate = False
        undo.callback(display.reset, display.set(progress_bar if sys.stderr.isatty() else None))
        keep_freed_memory()
        if threading.current_thread() is threading.main_thread():
            usual = signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
            undo.callback(signal.signal, signal.SIGTERM, usual)
        yield


def expand_wildcards(arguments: list[str]) -> list[str]:
    """Do for paths what Windows' shells leave undone. A pattern such as `.*` is no path."""
    expanded = []
    for before, argument in zip(["", *arguments], arguments, strict=False):
        is_path = before not in _TAKE_TEXT and not argument.startswith("-")
        found = glob.glob(argument) if is_path and set(argument) & set("*?") else []  # noqa: PTH207
        expanded += sorted(found) or [argument]
    return expanded


class _Console(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        prefix = f"{record.levelname.lower()}: " if record.levelno >= logging.WARNING else ""
        say(prefix + record.getMessage())
