"""A PARSeq model's accuracy in each mode of decoding."""

import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer

from benchmarks.common import Crop, accuracies, as_files, print_table, set_names
from literatim import Reader

_MODES = (("nar", 0), ("nar", 2), ("ar", 0), ("ar", 1))


def main(data: Path, model: str) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        crops = as_files(data, Path(scratch))
        print_table(["decode", "refine", *set_names(crops)], _rows(model, crops))


def _rows(model: str, crops: Sequence[Crop]) -> Iterator[list[object]]:
    for decode, refine in _MODES:
        readings = Reader(model, decode=decode, refine=refine).read_all(c.path for c in crops)
        yield [decode, refine, *accuracies(crops, [reading.text for reading in readings])]


if __name__ == "__main__":
    typer.run(main)
