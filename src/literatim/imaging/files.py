"""Walks a folder for images."""

import os
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

from literatim._util.logs import log

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".mpo", ".webp", ".tif", ".tiff", ".bmp", ".gif"}
    | {".avif", ".heic", ".heif", ".pbm", ".pgm", ".ppm", ".pnm", ".jp2", ".j2k", ".jpx", ".tga"}
)
_SYSTEM_FILES = ("thumbs.db", "desktop.ini")
_KINDS_NAMED = 5


def find_images(folder: str | Path) -> Iterator[str]:
    """Every file below `folder` that is named like an image, sorted."""
    return (path for path in _walk(folder, None) if suffix_of(path) in SUFFIXES)


def find_documents(path: str) -> Iterator[str]:
    """The file `path`, or those below it, that are named like a PDF or a TIFF."""
    files = _walk(path, lambda _: None) if Path(path).is_dir() else [path] * Path(path).is_file()
    return (file for file in files if suffix_of(file) in (".pdf", ".tif", ".tiff"))


def files_to_read(
    folder: str | Path, on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """The images and PDFs below `folder`, sorted. Its other files are counted in a warning.

    A folder that can't be listed goes to `on_error`, if given.
    """
    return only_readable(_walk(folder, on_error), str(folder))


def only_readable(paths: Iterator[str], folder: str) -> Iterator[str]:
    """Keep images and PDFs, and at the end warn of how many other files there were."""
    others = Counter[str]()
    for path in paths:
        if (suffix := suffix_of(path)) in SUFFIXES or suffix == ".pdf":
            yield path
        else:
            others[suffix or "other"] += 1
    if total := others.total():
        kinds = ", ".join(f"{count:,} {kind}" for kind, count in others.most_common(_KINDS_NAMED))
        files = "1 file that is" if total == 1 else f"{total:,} files that are"
        log.warning("%s: passed over %s not named like an image (%s)", folder, files, kinds)


def suffix_of(path: str) -> str:
    return os.path.splitext(path)[1].lower()  # noqa: PTH122 (pathlib keeps every name it has seen)


def is_hidden(name: str) -> bool:
    return name.startswith(".") or name.lower() in _SYSTEM_FILES


def _walk(folder: str | Path, on_error: Callable[[OSError], None] | None) -> Iterator[str]:
    """Yield all but hidden files, holding only the names in the folders being walked.

    Links to folders are not followed.
    """
    names, subfolders = [], set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if not is_hidden(entry.name):
                    names.append(entry.name)
                    if entry.is_dir(follow_symlinks=False):
                        subfolders.add(entry.name)
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
    names.sort()
    for name in names:
        path = os.path.join(folder, name)  # noqa: PTH118
        if name in subfolders:
            yield from _walk(path, on_error)
        else:
            yield path
