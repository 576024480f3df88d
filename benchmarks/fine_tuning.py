"""Fine-tuning on licence plates: briefly, and by the number of crops."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.common import Crop, accuracies, as_files, print_machine, print_table
from benchmarks.rivals import Rapid
from literatim import Reader
from literatim.data.layouts import samples_in
from literatim.data.sample import Record
from literatim.data.writers import write_dataset
from literatim.text.protocol import Protocol

_RUNS = ((150, 0.4), (745, 10), (200, 10), (50, 10))  # crops and minutes


def main(data: Path, runs: int = len(_RUNS)) -> None:
    """--runs takes only the first few."""
    print_machine()
    headings = ["recogniser", "plates, exact", "plates, charset 36", "four sets"]
    headings += ["spare plates, before and after", "wall time"]
    with TemporaryDirectory() as scratch:
        print_table(headings, _rows(data, Path(scratch), _RUNS[:runs]))


def _rows(data: Path, scratch: Path, runs: Sequence[tuple[int, float]]) -> Iterator[list[object]]:
    plates, words = (as_files(data / name, scratch) for name in ("plates/test.parquet", "test"))

    def scores(model: Path | None) -> list[float]:
        read = [
            [r.text for r in Reader(model).read_all(c.path for c in s)] for s in (plates, words)
        ]
        return [*_on_plates(plates, read[0]), accuracies(words, read[1])[-1]]

    yield ["RapidOCR", *_on_plates(plates, Rapid().read([c.path for c in plates])), "", "", ""]
    yield ["bundled model", *scores(None), "", ""]
    records = [Record(s.content(), s.label) for s in samples_in([data / "plates/train.parquet"])]
    random.Random(0).shuffle(records)
    for number, (count, minutes) in enumerate(runs):
        write_dataset(crops := scratch / f"{number}.parquet", records[:count])
        out = scratch / f"model-{number}"
        command = ["train", crops, "--out", out, "--minutes", str(minutes)]
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "literatim", *command], stdout=sys.stderr, check=True)
        wall = f"{time.perf_counter() - start:.0f} s"
        name = f"{count} crops, {minutes} minutes"
        spare = " to ".join(
            _exactly(model, records[count:]) for model in (None, out) if records[count:]
        )
        yield [name, *scores(out), spare, wall]


def _exactly(model: Path | None, records: Sequence[Record]) -> str:
    readings = Reader(model).read_all(record.content for record in records)
    right = sum(a.label == b.text for a, b in zip(records, readings, strict=True))
    return f"{100 * right / len(records):.1f}"


def _on_plates(crops: Sequence[Crop], texts: Sequence[str]) -> list[float]:
    return [accuracies(crops, texts, each)[-1] for each in (Protocol.EXACT, Protocol.FOLDED)]


if __name__ == "__main__":
    typer.run(main)
