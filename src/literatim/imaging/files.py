"""Walks a folder for images."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif"}
    | {".pbm", ".pgm", ".ppm", ".jp2"}
)


def find_images(
    folder: str | Path, on_error: Callable[[OSError], None] | None = None
) -> Iterator[str]:
    """Every image below `folder`, sorted, holding only the names in the folders being walked.

    Hidden files and folders are passed over, and links to folders are not followed. A folder
    that can't be listed goes to `on_error`, if given.
    """
    names, subfolders = [], set()
    try:
        with os.scandir(folder) as entries:
            for entry in entries:
                if entry.name.startswith("."):
                    continue
                if entry.is_dir(follow_symlinks=False):
                    subfolders.add(entry.name)
                elif (
                    "." + entry.name.rpartition(".")[2].lower() not in SUFFIXES
                    or "." not in entry.name
                ):
                    continue
                names.append(entry.name)
    except OSError as error:
        if on_error is None:
            raise
        on_error(error)
    names.sort()
    for name in names:
        path = os.path.join(folder, name)  # noqa: PTH118 (pathlib keeps every name it has seen)
        if name in subfolders:
            yield from find_images(path, on_error)
        else:
            yield path
