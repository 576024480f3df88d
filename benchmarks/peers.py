"""Accuracy and speed beside RapidOCR and Tesseract: the same files, cores and run."""

import statistics
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import typer

from benchmarks.common import (
    CORES,
    Crop,
    accuracies,
    as_files,
    print_machine,
    print_table,
    set_names,
)
from benchmarks.rivals import Rapid, tesseract
from literatim import Reader

_PASSES = 3  # literatim's take seconds, so its figure is their median


def main(data: Path) -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        crops = as_files(data, Path(scratch))
        headings = ["recogniser", *set_names(crops), "crops a second", "times RapidOCR"]
        print_table(headings, _rows(crops))


def _rows(crops: Sequence[Crop]) -> Iterator[list[object]]:
    paths = [crop.path for crop in crops]
    recognisers: dict[str, tuple[Callable[[list[str]], list[str]], int]] = {
        "RapidOCR": (Rapid().read, 1),
        "Tesseract": (tesseract, 1),
        "literatim, context 0": (partial(_literatim, context=0), _PASSES),
        "literatim, default": (partial(_literatim, context=None), _PASSES),
        "literatim, context 1": (partial(_literatim, context=1), _PASSES),
    }
    first = None
    for name, (read, passes) in recognisers.items():
        read(paths[:8])
        speeds = []
        for _ in range(passes):
            start = time.perf_counter()
            texts = read(paths)
            speeds.append(len(paths) / (time.perf_counter() - start))
        speed = statistics.median(speeds)
        first = first or speed
        yield [name, *accuracies(crops, texts), f"{speed:,.0f}", speed / first]


def _literatim(paths: list[str], context: float | None) -> list[str]:
    return [reading.text for reading in Reader(threads=CORES).read_all(paths, context=context)]


if __name__ == "__main__":
    typer.run(main)
