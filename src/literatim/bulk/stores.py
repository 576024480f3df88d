"""Local paths and object-store URLs, behind pyarrow's file systems."""

import contextlib
import os
import re
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyarrow import fs

from literatim._util.output import new_output, require_free
from literatim.errors import DataError, OptionError
from literatim.imaging.files import is_hidden

_URL = re.compile(r"([a-z][a-z0-9]+)://", re.IGNORECASE)


@dataclass(frozen=True)
class Store:
    """An object store, and a path in it."""

    url: str  # as given: it may hold keys, so it is never shown
    system: Any
    path: str

    def shown(self, path: str | None = None) -> str:
        return f"{self.url.partition(':')[0]}://{path or self.path}"

    def files(self) -> list[str]:
        """The file at the path, or all but the hidden ones below it, sorted."""
        if self.system.get_file_info(self.path).is_file:
            return [self.path]
        below = self.system.get_file_info(fs.FileSelector(self.path, True, recursive=True))
        names = (each.path[len(self.path) + 1 :] for each in below if each.is_file)
        return sorted(f"{self.path}/{n}" for n in names if not any(map(is_hidden, n.split("/"))))


def is_url(name: str) -> bool:
    return bool(_URL.match(name))


@lru_cache(16)
def open_store(url: str) -> Store:
    try:
        system, path = fs.FileSystem.from_uri(url)
    except (pa.ArrowException, OSError) as error:
        cause = str(error).replace(url, "the URL")
        raise OptionError(f"{url.partition(':')[0]}://… can't be opened: {cause}") from None
    return Store(url, system, path.rstrip("/"))


def require_free_anywhere(out: str) -> None:
    if not is_url(out):
        require_free(Path(out))
    elif (store := open_store(out)).files():
        raise OptionError(f"{store.shown()} is not empty, and is never overwritten")


@contextlib.contextmanager
def new_folder(out: str) -> Iterator[tuple[Any, str]]:
    """Yield a file system and a hidden folder, whose files go to `out` if the block succeeds."""
    if not is_url(out):
        with new_output(Path(out)) as partial:
            yield fs.LocalFileSystem(), os.fspath(partial)
        return
    store = open_store(out)
    hidden = f"{store.path}/.{uuid.uuid4().hex}.partial"
    try:
        yield store.system, hidden
    except BaseException:
        with contextlib.suppress(OSError):
            store.system.delete_dir(hidden)
        raise
    try:
        for file in store.system.get_file_info(fs.FileSelector(hidden)):
            store.system.move(file.path, f"{store.path}/{file.base_name}")
        store.system.delete_dir(hidden)
    except OSError as error:
        raise DataError(f"{store.shown()}: {error}. The rest is in {store.shown(hidden)}") from None
