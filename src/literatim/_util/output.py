"""The one way to write: whole or not at all, and never over what is not our own."""

import contextlib
import itertools
import os
import re
import shutil
import tempfile
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from literatim.errors import OptionError

_PARTIAL = ".*.partial"
_URL = re.compile(r"[a-z][a-z0-9]+:", re.IGNORECASE)  # a single letter is a drive
_HEAD = 2048  # bytes at the start of a file, in which its mark stands


@dataclass(frozen=True)
class OwnFile:
    """A file that a command may write again. It is checked now, before the work is done.

    `mark` stands near the start of all that the command writes, and so tells its earlier output.
    """

    path: Path
    mark: bytes

    def __post_init__(self) -> None:
        self._require_ours()

    def write(self, content: bytes) -> None:
        self._require_ours()
        write_atomically(self.path, content)

    def _require_ours(self) -> None:
        _require_local(self.path)
        if not self.path.exists():
            return
        if self.path.is_file():
            with self.path.open("rb") as file:
                if not (head := file.read(_HEAD)) or self.mark in head:
                    return
        raise OptionError(
            f"{self.path} is not an earlier output of this command, and is never overwritten; "
            "choose another name"
        )


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies."""
    target = path.resolve()
    partial = target.with_name(f".{target.name[:200]}.{uuid.uuid4().hex}.partial")
    with _reported_as(path), _with_folder(target.parent):
        try:
            with partial.open("wb") as file:
                file.write(content)
                file.flush()
                os.fsync(file.fileno())
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def new_output(path: Path) -> Iterator[Path]:
    """Yield a hidden place for a file or a folder, which becomes `path` if the block succeeds.

    An empty folder at `path` is filled, not replaced: it may be a mount or a working directory.
    """
    require_free(path)
    target = path.resolve()
    home = target if target.is_dir() else target.parent
    with _reported_as(path), _with_folder(home):
        scratch = Path(tempfile.mkdtemp(".partial", ".", home))
        try:
            yield scratch / target.name
        except BaseException:
            shutil.rmtree(scratch, ignore_errors=True)
            raise
    try:
        require_free(path)
        _move(scratch / target.name, target)
    except (OSError, OptionError) as error:
        raise OSError(f"{path} can't be written ({error}). The result is in {scratch}") from None
    shutil.rmtree(scratch)


def new_file(path: Path) -> contextlib.AbstractContextManager[Path]:
    """As `new_output`, for what must be a file."""
    if path.exists():
        raise OptionError(f"{path} exists, and is never overwritten; choose another name")
    return new_output(path)


def require_free(out: Path, advice: str = "choose another name") -> None:
    """Refuse a path that holds anything, or that is a URL."""
    _require_local(out)
    if out.exists() and (not out.is_dir() or any(not p.match(_PARTIAL) for p in out.iterdir())):
        raise OptionError(f"{out} is not empty, and is never overwritten; {advice}")


def clear_partial_files(folder: Path) -> None:
    """Remove what `write_atomically` left when its process was killed."""
    for path in filter(Path.is_file, folder.glob(_PARTIAL)):
        path.unlink()


def _require_local(path: Path) -> None:
    if path.parts and _URL.fullmatch(path.parts[0]):
        raise OptionError(f"{path.parts[0]}// starts a URL, and only `bulk` writes to those")


def _move(source: Path, target: Path) -> None:
    if source.is_dir() and target.is_dir():
        for entry in source.iterdir():
            entry.rename(target / entry.name)
    else:
        source.rename(target)


@contextlib.contextmanager
def _with_folder(folder: Path) -> Iterator[None]:
    """Make the folder, and if the block fails, remove again as much as was made."""
    missing = list(itertools.takewhile(lambda p: not p.exists(), (folder, *folder.parents)))
    try:
        folder.mkdir(parents=True, exist_ok=True)
        yield
    except BaseException:
        with contextlib.suppress(OSError):
            for each in missing:
                each.rmdir()
        raise


@contextlib.contextmanager
def _reported_as(path: Path) -> Iterator[None]:
    """Make the system's errors name the user's path, and not a hidden one or none."""
    try:
        yield
    except OSError as error:
        name = Path(os.fsdecode(error.filename or ""))
        is_hidden = any(part.match(_PARTIAL) for part in (name, *name.parents))
        if error.errno and (is_hidden or not error.filename):
            raise OSError(error.errno, os.strerror(error.errno), str(path)) from None
        raise
