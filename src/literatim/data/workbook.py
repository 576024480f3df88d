"""Excel workbooks, each sheet of which is read as its CSV would be."""

import csv
import io
import re
import zipfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from literatim.data.sample import NoLabelsError, Sample
from literatim.data.table import Lines
from literatim.data.text_list import read_rows
from literatim.errors import DataError, missing_extra

_FIXED = re.compile(r"(#,##)?(0+)(?:\.(0+))?")  # number formats such as 000 and #,##0.00
_UNKNOWN = "\0"  # stands for a value whose appearance we can't tell


def read_workbook(path: Path) -> Iterator[Sample]:
    sheets, found, refusal = _sheets(path), False, NoLabelsError(f"{path}: it has no sheet")
    for title, rows in sheets.items():
        name = path.with_name(f"{path.name}[{title}]") if len(sheets) > 1 else path
        try:
            for sample in read_rows(name, partial(_lines, rows)):
                if _UNKNOWN in sample.label:
                    raise DataError(
                        f"{sample.origin}: the label is stored as a date or a formatted number, "
                        "so its spelling is unclear. Format the column as text, or save as CSV"
                    )
                found = True
                yield sample
        except NoLabelsError as error:
            refusal = error
    if not found:
        raise refusal


def _sheets(path: Path) -> dict[str, list[list[str]]]:
    try:
        import openpyxl
    except ModuleNotFoundError as error:
        raise missing_extra("reading a workbook", "eval", error) from None
    try:
        with path.open("rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            return {
                sheet.title: [list(map(_as_shown, row)) for row in sheet.iter_rows()]
                for sheet in book.worksheets
            }
    except (OSError, KeyError, ValueError, SyntaxError, zipfile.BadZipFile) as error:
        raise DataError(f"{path}: not a readable Excel workbook ({error})") from None


def _as_shown(cell: Any) -> str:
    """The cell's text: 7 under the format 000 is 007."""
    value = cell.value
    if value is None or isinstance(value, str):
        return " ".join((value or "").splitlines())
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float) and cell.number_format in ("General", "@"):
        return f"{value:.15g}"
    if isinstance(value, int | float) and (fixed := _FIXED.fullmatch(cell.number_format)):
        grouping, decimals = "," if fixed[1] else "", len(fixed[3] or "")
        width = (value < 0) + len(fixed[2]) + (decimals and decimals + 1)
        return f"{value:0{width}{grouping}.{decimals}f}"
    return _UNKNOWN


def _lines(rows: list[list[str]]) -> Lines:
    for number, row in enumerate(rows, 1):
        line = io.StringIO()
        csv.writer(line, quoting=csv.QUOTE_ALL, lineterminator="").writerow(row)
        yield number, line.getvalue()
