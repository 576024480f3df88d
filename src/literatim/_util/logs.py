"""Messages for the user, which go through `logging`, and quiet for libraries that chatter."""

import contextlib
import logging
from collections.abc import Iterator

log = logging.getLogger("literatim")


@contextlib.contextmanager
def quietened(name: str) -> Iterator[None]:
    """Let a library's logger pass only errors, for the length of the block."""
    logger = logging.getLogger(name)
    usual = logger.level
    logger.setLevel(logging.ERROR)
    try:
        yield
    finally:
        logger.setLevel(usual)


@contextlib.contextmanager
def root_logger_spared(package: str) -> Iterator[None]:
    """Drop what `package` logs on the root logger, and keep it from installing a handler there."""

    def is_foreign(record: logging.LogRecord) -> bool:
        return package not in record.pathname

    root, placeholder = logging.getLogger(), logging.NullHandler()
    root.addFilter(is_foreign)
    root.addHandler(placeholder)
    try:
        yield
    finally:
        root.removeHandler(placeholder)
        root.removeFilter(is_foreign)
