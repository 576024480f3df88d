"""Walks a folder for images."""

import os
from collections.abc import Iterator
from pathlib import Path

SUFFIXES = frozenset(
    {".png", ".jpg", ".jpeg", ".jfif", ".webp", ".tif", ".tiff", ".bmp", ".gif", ".avif"}
    | {".pbm", ".pgm", ".ppm", ".jp2"}
)


def find_images(folder: Path) -> Iterator[Path]:
    """Every image below `folder`, sorted, holding only the names of the folders being walked.

    Hidden files and folders are passed over, and links to folders are not followed.
    """
    for name in sorted(os.listdir(folder)):  # noqa: PTH208 (names are smaller than paths)
        path = folder / name
        if name.startswith("."):
            continue
        if path.is_dir():
            if not path.is_symlink():
                yield from find_images(path)
        elif path.suffix.lower() in SUFFIXES:
            yield path
