"""How commands print: as text, JSON lines or CSV."""

import csv
import json
import os
import re
import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from literatim.cli.console import printable
from literatim.errors import ImageError
from literatim.results import Photo, Reading

_INFERRED = "\x1b[4;33m{}\x1b[0m"  # underlined and yellow
_CSV_COLUMNS = ("path", "text", "confidence", "literal", "error")
_FORMULA = re.compile(r"\s*[=@+-]")
_CONTROL = re.compile(r"\r(?!\n)|[^\r\n\t\x20-\x7e\xa0-\U0010ffff]")
_JSON_ESCAPES = {code: f"\\u{code:04x}" for code in range(0x7F, 0xA0)}  # which json leaves raw
_HARMLESS = re.compile(r"[+-][\d.,]*")


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


class ReadFormat(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"
    MARKDOWN = "markdown"
    LAYOUT = "layout"
    HOCR = "hocr"
    PDF = "pdf"

    @classmethod
    def of_file(cls, path: Path | None) -> "ReadFormat":
        endings = {f".{each}": each for each in cls} | {".md": cls.MARKDOWN, ".json": cls.JSONL}
        return endings.get(path.suffix.lower(), cls.TEXT) if path else cls.TEXT

    @property
    def is_of_pages(self) -> bool:
        """Whether every image is taken for a whole one."""
        return self not in (ReadFormat.TEXT, ReadFormat.JSONL, ReadFormat.CSV)


def has_colour() -> bool:
    return sys.stdout.isatty() and not os.environ.get("NO_COLOR")


class Records:
    """Prints records as JSON lines, or these columns of them as CSV."""

    def __init__(self, as_csv: bool, columns: Sequence[str]) -> None:
        self._columns = columns
        self._csv = csv.writer(sys.stdout, lineterminator="\n") if as_csv else None
        if self._csv:
            self._csv.writerow(columns)

    def print(self, record: Mapping[str, object]) -> None:
        if self._csv:
            self._csv.writerow(_cell(record.get(column, "")) for column in self._columns)
        else:
            print(json.dumps(record, ensure_ascii=False).translate(_JSON_ESCAPES))


@dataclass
class Rows:
    """Prints a row for each result of `read`."""

    format: ReadFormat
    with_paths: bool
    with_pages: bool
    min_confidence: float | None

    def __post_init__(self) -> None:
        columns = (*_CSV_COLUMNS, "page") if self.with_pages else _CSV_COLUMNS
        self._records = Records(self.format is ReadFormat.CSV, columns)

    def print(self, path: str, result: Reading | Photo | ImageError) -> None:
        if self.format is not ReadFormat.TEXT:
            self._records.print(self._record(path, result))
        elif not isinstance(result, ImageError):
            page = f"#page={result.page}" if self.with_pages and isinstance(result, Photo) else ""
            name = [printable(path) + page] if self.with_paths else []
            print(*name, *self._texts(result), sep="\t")

    def _texts(self, result: Reading | Photo) -> list[str]:
        if isinstance(result, Photo):
            return [" ".join(marked(line.reading) for line in result.lines)]
        if result.confidence < (self.min_confidence or 0):
            return [""]
        return [marked(result), *(other.text for other in result.alternatives)]

    def _record(self, path: str, result: Reading | Photo | ImageError) -> dict[str, object]:
        if isinstance(result, ImageError):
            return {"path": path, "error": str(result)}
        return {"path": path} | result.to_dict(self.min_confidence, self.format is ReadFormat.JSONL)


def marked(reading: Reading) -> str:
    """Give the text, and on a terminal underline what was inferred."""
    if not has_colour():
        return reading.text
    return "".join(_INFERRED.format(c.text) if c.inferred else c.text for c in reading.chars)


def _cell(value: object) -> object:
    """Escape control characters, and put an apostrophe before what a spreadsheet would run."""
    if not isinstance(value, str):
        return value
    mark = "'" * bool(_FORMULA.match(value) and not _HARMLESS.fullmatch(value))
    return mark + _CONTROL.sub(lambda found: printable(found[0]), value)
