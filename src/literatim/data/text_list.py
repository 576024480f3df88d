"""A text list: `path<TAB>label` on each line, or `path label` split at the first space."""

import re
from collections.abc import Iterator
from pathlib import Path

from literatim.data.sample import Sample
from literatim.errors import DataError
from literatim.imaging.files import SUFFIXES

_SUFFIX = "|".join(re.escape(suffix) for suffix in sorted(SUFFIXES))
_IMAGE_NAME = re.compile(rf"(?:{_SUFFIX})\b", re.IGNORECASE)
_SPACED = re.compile(rf"\s*(.+?(?:{_SUFFIX}))(?: (.*))?", re.IGNORECASE)
_FORM = "expected an image's path, a tab or a space, and the label"


def read_text_list(path: Path) -> Iterator[Sample]:
    """Lines above the first that names an image are a title or a header. Paths are relative."""
    started = False
    for number, line in _lines(path):
        if not line.strip() or not (started or _IMAGE_NAME.search(line)):
            continue
        started = True
        origin = f"{path}:{number}"
        image, label = _split(line, origin)
        yield Sample(path.parent / image.replace("\\", "/"), label.strip(), origin)
    if not started:
        raise DataError(f"{path}: no line names an image; {_FORM}")


def _split(line: str, origin: str) -> tuple[str, str]:
    if "\t" in line:
        cells = [cell.strip() for cell in line.split("\t") if cell.strip()]
        if len(cells) > 2:
            raise DataError(f"{origin}: {len(cells)} columns, so the label is unclear; {_FORM}")
        if len(cells) == 2 and not _IMAGE_NAME.search(cells[0]) and _IMAGE_NAME.search(cells[1]):
            cells.reverse()
        if len(cells) == 2:
            return cells[0], cells[1]
        line = cells[0]
    if match := _SPACED.fullmatch(line):
        return match[1], match[2] or ""
    raise DataError(f"{origin}: {_FORM}, found {line[:60]!r}")


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                yield number, line.rstrip("\n")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
