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
from literatim.reading.results import Reading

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

    def print(self, path: str, result: Reading | ImageError) -> None:
        if self.format is Format.JSONL:
            print(json.dumps(self._record(path, result), ensure_ascii=False))
        elif self.format is Format.CSV:
            record = self._record(path, result)
            self._csv.writerow(_cell(record.get(column, "")) for column in _CSV_COLUMNS)
        elif isinstance(result, Reading):
            print(*[printable(path)] * self.with_paths, *self._words(result), sep="\t")

    def _accepts(self, reading: Reading) -> bool:
        return reading.confidence >= (self.min_confidence or 0)

    def _words(self, reading: Reading) -> list[str]:
        if not self._accepts(reading):
            return [""]
        marked = (
            _INFERRED.format(c.text) if c.inferred and self._marks else c.text
            for c in reading.chars
        )
        return ["".join(marked), *(alternative.text for alternative in reading.alternatives)]

    def _record(self, path: str, result: Reading | ImageError) -> dict[str, object]:
        if isinstance(result, ImageError):
            return {"path": path, "error": str(result)}
        record: dict[str, object] = {
            "path": path,
            "text": result.text if self._accepts(result) else "",
            "confidence": round(result.confidence, 4),
            "literal": result.literal,
            "rotation": result.rotation,
            "chars": [
                {
                    "text": char.text,
                    "confidence": round(char.confidence, 4),
                    "inferred": char.inferred,
                    "span": char.span,
                    "row": char.row,
                }
                for char in result.chars
            ],
        }
        if self.min_confidence is not None:
            record["accepted"] = self._accepts(result)
        if result.warning:
            record["warning"] = result.warning
        if result.alternatives:
            record["alternatives"] = [
                {"text": other.text, "confidence": float(f"{other.confidence:.4g}")}
                for other in result.alternatives
            ]
        return record


def _cell(value: object) -> object:
    """A spreadsheet would run =1+1. With an apostrophe in front, it stays text."""
    if isinstance(value, str) and _FORMULA.match(value) and not _HARMLESS.fullmatch(value):
        return "'" + value
    return value
