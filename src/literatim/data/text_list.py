"""Label files with a crop on each line: text lists, ICDAR's ground truth, and CSV."""

import itertools
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from literatim.data.columns import IMAGE_NAME, SUFFIX
from literatim.data.sample import NoLabelsError, Sample
from literatim.data.table import Lines, read_table, separator_of
from literatim.errors import DataError

_SPACED = re.compile(rf"\s*(.+?{SUFFIX})(?:\s(.*))?", re.IGNORECASE)
_ICDAR = re.compile(rf'\s*(.+?{SUFFIX}),\s*"(.*)"\s*', re.IGNORECASE)
_LABELLED = re.compile(rf"{SUFFIX}\s+\S", re.IGNORECASE)
_FORM = "expected an image's path, then a tab, comma, semicolon or space, then the label"


def read_text_list(path: Path) -> Iterator[Sample]:
    """Lines above the first that names an image are a title or a header."""
    lines, above = numbered_lines(path), ""
    for number, line in lines:
        if IMAGE_NAME.search(line):
            lines = itertools.chain([(number, line)], lines)
            break
        above = line if re.search(r"\w", line) else above
    else:
        raise NoLabelsError(f"{path}: no line names an image; {_FORM}")
    if path.suffix.lower() != ".csv" and _ICDAR.fullmatch(line) and ', "' in line:
        yield from _read_lines(path, lines, _ICDAR, lambda text: re.sub(r'\\(["\\])', r"\1", text))
    elif separator := separator_of(above, line):
        yield from read_table(path, above, lines, separator)
    elif any(_LABELLED.search(text) for _, text in numbered_lines(path)):
        yield from _read_lines(path, lines, _SPACED, str.strip)
    else:
        raise NoLabelsError(f"{path}: it lists images, but no labels; {_FORM}")


def _read_lines(
    path: Path, lines: Lines, form: re.Pattern[str], decode: Callable[[str], str]
) -> Iterator[Sample]:
    for number, line in lines:
        if match := form.fullmatch(line):
            yield Sample.listed(path, number, match[1], decode(match[2] or ""))
        elif line.strip():
            raise DataError(f"{path}:{number}: {_FORM}, as on the first line; found {line[:60]!r}")


def numbered_lines(path: Path) -> Lines:
    try:
        with path.open(encoding="utf-8-sig") as file:
            for number, line in enumerate(file, 1):
                yield number, line.rstrip("\n")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from None
    except OSError as error:
        raise DataError(f"{path}: {error.strerror}") from None
