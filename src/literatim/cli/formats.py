"""How `read` prints: as text, JSON lines or CSV."""

import csv
import json
import os
import re
import sys
from dataclasses import dataclass
from enum import StrEnum

from literatim.cli.console import printable
from literatim.errors import ImageError
from literatim.results import Photo, Reading

_INFERRED = "\x1b[4;33m{}\x1b[0m"  # underlined and yellow
_CSV_COLUMNS = ("path", "text", "confidence", "literal", "error")
_FORMULA = re.compile(r"\s*[=@+-]")
_HARMLESS = re.compile(r"[+-][\d.,]*")


class Format(StrEnum):
    TEXT = "text"
    JSONL = "jsonl"
    CSV = "csv"


@dataclass
class Printer:
    format: Format
    with_paths: bool
    min_confidence: float | None

    def __post_init__(self) -> None:
        self._marks = sys.stdout.isatty() and not os.environ.get("NO_COLOR")
        self._csv = csv.writer(sys.stdout, lineterminator="\n")
        if self.format is Format.CSV:
            self._csv.writerow(_CSV_COLUMNS)

    def print(self, path: str, result: Reading | Photo | ImageError) -> None:
        if self.format is Format.JSONL:
            print(json.dumps(self._record(path, result), ensure_ascii=False))
        elif self.format is Format.CSV:
            record = self._record(path, result)
            self._csv.writerow(_cell(record.get(column, "")) for column in _CSV_COLUMNS)
        elif not isinstance(result, ImageError):
            name = [printable(path)] if self.with_paths else []
            print(*name, *self._texts(result), sep="\t")

    def _texts(self, result: Reading | Photo) -> list[str]:
        if isinstance(result, Photo):
            return [" ".join(self._marked(line.reading) for line in result.lines)]
        if result.confidence < (self.min_confidence or 0):
            return [""]
        return [self._marked(result), *(other.text for other in result.alternatives)]

    def _marked(self, reading: Reading) -> str:
        return "".join(
            _INFERRED.format(c.text) if c.inferred and self._marks else c.text
            for c in reading.chars
        )

    def _record(self, path: str, result: Reading | Photo | ImageError) -> dict[str, object]:
        if isinstance(result, ImageError):
            return {"path": path, "error": str(result)}
        return {"path": path} | result.to_dict(self.min_confidence)


def _cell(value: object) -> object:
    """Put an apostrophe before a text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return "'" + value
    return value
