"""Words found and read in whole photos, and the time, beside RapidOCR's whole pipeline."""

import json
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import cv2
import numpy as np
import typer

from benchmarks.common import CORES, print_machine, print_table
from benchmarks.rivals import DETECTOR, Rapid
from literatim import Reader
from literatim.metrics.correctness import is_right
from literatim.text.protocol import Protocol

Lines = list[tuple[str, object]]  # each text with its polygon


def main(data: Path) -> None:
    print_machine()
    headings = ["pipeline", "words found", "found and read", "of RapidOCR's", "seconds a photo"]
    print_table(headings, _rows(data))


def _rows(data: Path) -> Iterator[list[object]]:
    photos = [json.loads(line) for line in (data / "gt.jsonl").read_text().splitlines()]
    reader = Reader(detector=DETECTOR, threads=CORES)

    def ours(context: float | None) -> Callable[[str], Lines]:
        return lambda path: [
            (line.reading.text, line.polygon)
            for line in reader.read_photo(path, context=context).lines
        ]

    pipelines = {
        "RapidOCR": Rapid().read_photo,
        "literatim, default": ours(None),
        "literatim, context 1": ours(1),
    }
    totals = {name: np.zeros(4) for name in pipelines}  # words, found, read, seconds
    for read in pipelines.values():
        read(str(data / photos[0]["image"]))
    for photo in photos:
        words = [word for word in photo["words"] if not word["ignore"]]
        for name, read in pipelines.items():
            time.sleep(0.2)  # until the last one's threads have stopped spinning
            start = time.perf_counter()
            lines = read(str(data / photo["image"]))
            seconds = time.perf_counter() - start
            totals[name] += (len(words), *_matches(words, lines), seconds)
    for name, (words, found, right, seconds) in totals.items():
        counts = (f"{n:.0f} of {words:.0f} ({100 * n / words:.1f})" for n in (found, right))
        yield [name, *counts, 100 * right / totals["RapidOCR"][2], f"{seconds / len(photos):.2f}"]


def _matches(words: list[dict], lines: Lines) -> tuple[int, int]:
    """A word is found if a line covers its centre, and read if it is one of that line's words."""
    found = right = 0
    for word in words:
        centre = np.mean(word["polygon"], axis=0).tolist()
        over = [t for t, p in lines if cv2.pointPolygonTest(np.float32(p), centre, False) >= 0]
        found += bool(over)
        parts = (part for text in over for part in (text, *text.split()))
        right += any(is_right(word["text"], part, Protocol.FOLDED) for part in parts)
    return found, right


if __name__ == "__main__":
    typer.run(main)
