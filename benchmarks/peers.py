"""Accuracy and speed beside RapidOCR and Tesseract: the same files, cores and run."""

import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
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

_SHARES = 4  # the recognisers take turns on each, so that the machine's drift is shared

Read = Callable[[list[str]], list[str]]


def main(data: Path) -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        crops = as_files(data, Path(scratch))
        headings = ["recogniser", *set_names(crops), "crops a second", "times RapidOCR"]
        print_table(headings, _rows(crops))


def _rows(crops: Sequence[Crop]) -> Iterator[list[object]]:
    paths = [crop.path for crop in crops]
    recognisers: dict[str, Read] = {
        "RapidOCR": Rapid().read,
        "Tesseract": tesseract,
        "literatim, context 0": _literatim(0),
        "literatim, default": _literatim(None),
        "literatim, context 1": _literatim(1),
    }
    texts = {name: [""] * len(paths) for name in recognisers}
    seconds = dict.fromkeys(recognisers, 0.0)
    for read in recognisers.values():
        read(paths[:8])
    for share in range(_SHARES):
        for name, read in recognisers.items():
            time.sleep(0.5)  # until the last recogniser's threads have stopped spinning
            start = time.perf_counter()
            texts[name][share::_SHARES] = read(paths[share::_SHARES])
            seconds[name] += time.perf_counter() - start
    for name, spent in seconds.items():
        speed, ratio = f"{len(paths) / spent:,.0f}", seconds["RapidOCR"] / spent
        yield [name, *accuracies(crops, texts[name]), speed, ratio]


def _literatim(context: float | None) -> Read:
    reader = Reader(threads=CORES)
    return lambda paths: [reading.text for reading in reader.read_all(paths, context=context)]


if __name__ == "__main__":
    typer.run(main)
