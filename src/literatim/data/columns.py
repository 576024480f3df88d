"""Finds the image and the label among named columns or keys."""

import re
from collections.abc import Iterable, Sequence

from literatim.errors import DataError
from literatim.imaging.files import SUFFIXES

SUFFIX = "(?:{})".format("|".join(re.escape(suffix) for suffix in sorted(SUFFIXES)))
IMAGE_NAME = re.compile(rf"{SUFFIX}\b", re.IGNORECASE)
_WHOLE_NAME = re.compile(rf".+{SUFFIX}\s*", re.IGNORECASE)
_IMAGE = {
    "image",
    "img",
    "file",
    "filename",
    "path",
    "filepath",
    "imagepath",
    "imgpath",
    "imagename",
}
_LABEL = {"text", "label", "labels", "word", "words", "transcription", "gt", "groundtruth"}


def plain(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def names_an_image(cell: object) -> bool:
    return isinstance(cell, str) and bool(_WHOLE_NAME.fullmatch(cell))


def is_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and any(plain(cell) in _IMAGE | _LABEL for cell in cells)


def is_our_output(names: Iterable[str]) -> bool:
    """Whether these are the columns that `read` and `bulk` write."""
    return {"confidence", "literal"} <= set(map(plain, names))


def names_both(names: Iterable[str]) -> bool:
    """Whether one of the names is an image's column, and another a label's."""
    plain_names = set(map(plain, names))
    return bool(plain_names & _IMAGE and plain_names & _LABEL)


def find_columns(names: Sequence[str], row: Sequence[object], origin: str) -> tuple[int, int]:
    """Find the image's column and the label's. `names` is empty where there is no header."""
    images = [at for at, cell in enumerate(row) if names_an_image(cell)]
    headed = [at for at, name in enumerate(names) if plain(name) in _IMAGE]
    images = [at for at in headed if at in images] or images or headed
    if not images:
        raise DataError(f"{origin}: no column holds an image's path")
    image = images[0]
    labels = [at for at, name in enumerate(names) if plain(name) in _LABEL and at != image]
    if not labels:
        labels = [at for at, cell in enumerate(names or row) if str(cell).strip() and at != image]
    if not labels:  # the first crop has no text
        return image, image + 1
    if len(labels) > 1:
        found = ", ".join(repr((names or row)[at]) for at in labels)
        raise DataError(
            f"{origin}: {len(labels) + 1} columns, so the label is unclear: it could be {found}. "
            "In a header row, call one column 'text' and no other 'label'"
        )
    return image, labels[0]
