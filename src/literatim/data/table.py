"""Label files in columns, separated by tabs, commas or semicolons."""

import csv
import itertools
import re
from collections.abc import Iterator
from pathlib import Path
from typing import TypeAlias

from literatim.data.columns import (
    IMAGE_NAME,
    SUFFIX,
    find_columns,
    is_header,
    names_an_image,
    names_both,
    plain,
)
from literatim.data.sample import Sample
from literatim.errors import DataError

Lines: TypeAlias = Iterator[tuple[int, str]]

_SEPARATORS = "\t;,"
_AFTER_NAME = re.compile(rf'{SUFFIX}(?:"? *([\t;,])|( )(?= *\S))', re.IGNORECASE)
_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


def separator_of(above: str, first: str) -> str | None:
    """Find the separator of the columns.

    What follows the first image's name, or else what precedes it. None for a space.
    """
    for each in _SEPARATORS:
        if each in first and names_both(above.split(each)):
            return each
    if after := _AFTER_NAME.search(first):
        return "\t" if "\t" in first.strip() else after[1]
    for each in _SEPARATORS:
        if is_header(above.split(each)):
            return each
    return max(_SEPARATORS, key=first.rfind) if set(first) & set(_SEPARATORS) else None


def read_table(
    path: Path, above: str, first: str, lines: Lines, separator: str
) -> Iterator[Sample]:
    """Read the rows under `above`, which is a header, a title or nothing.

    `first` is the first of `lines` to name an image, and so shows which column is which.
    """
    names = [name.strip('" ') for name in above.split(separator)]
    named = [name for name in names if name]
    names = names if is_header(named) else []
    # EasyOCR and text lists know no quoting, so there a label's quotes are its own.
    easy = [plain(name) for name in named] == ["filename", "words"]
    literal = easy or (separator == "\t" and path.suffix.lower() != ".csv")
    # A spreadsheet ends every row with as many separators as its widest needs.
    columns, unnamed = None, len(above) - len(above.rstrip(separator)) if easy else 0
    for number, line in lines:
        if not line.strip(separator + '" '):
            continue
        origin = f"{path}:{number}"
        cells = _cells(line, lines, separator, literal, origin)
        if columns is None:
            usual = cells if line == first else _cells(first, iter(()), separator, literal, origin)
            if not names and len(named) > 1 and len(above.split(separator)) == len(usual):
                names = above.split(separator)  # a header in the user's own words
            columns, width = find_columns(names, usual, origin), len(names) or len(usual)
        image, label = columns
        if any(cell.strip() for cell in cells[max(width - unnamed, 2) :]):
            if separator == "\t" or label != width - unnamed - 1:
                raise DataError(f"{origin}: {len(cells)} columns where {width} were expected")
            # 1,200 with no quotes around it
            cells[label] = separator.join(cells[label:]).removesuffix(separator * unnamed)
        if len(cells) == 1 and not names_an_image(line):
            raise DataError(f"{origin}: expected an image's path and a label, found {line[:60]!r}")
        cells += [""] * (max(columns) + 1 - len(cells))
        yield Sample.listed(path, number, cells[image], cells[label].strip())


def _cells(line: str, rest: Lines, separator: str, literal: bool, origin: str) -> list[str]:
    if literal and not _was_quoted_on_saving(line, separator):
        return line.split(separator)
    following = (f"{text}\n" for text in itertools.chain([line], (text for _, text in rest)))
    try:
        cells = next(csv.reader(following, delimiter=separator, skipinitialspace=True, strict=True))
        if any(IMAGE_NAME.search(cell.partition("\n")[2]) for cell in cells):
            raise csv.Error("a quote opens here, and takes in the rows below")
        return cells
    except csv.Error as error:
        raise DataError(
            f"{origin}: {error}. A label with quotes is written in quotes, its own doubled"
        ) from None


def _was_quoted_on_saving(line: str, separator: str) -> bool:
    """Whether the line's quotes are CSV's, and not the label's own.

    A spreadsheet quotes cells that hold a quote or the separator, or else the path too.
    """
    return any(
        '""' in cell or separator in cell or names_an_image(cell)
        for cell in re.findall(rf"(?:^|{separator}){_QUOTED.pattern}(?={separator}|$)", line)
    )
