"""How far the bundled model's confidence can be trusted, at each effort."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import typer

from benchmarks.common import print_table
from benchmarks.rivals import PPOCR
from literatim import Reader
from literatim.data.layouts import find_datasets
from literatim.evaluation.scores import score_datasets
from literatim.metrics.calibration import calibration_error
from literatim.metrics.correctness import is_right
from literatim.text.omissions import parse_omissions
from literatim.text.protocol import Protocol

_CASES = (
    *(("test", effort, None) for effort in ("fast", "normal", "best")),
    *(("test", "normal", context) for context in (0, 1)),
    ("codes/test.parquet", "normal", None),
)


def main(data: Path, model: str | None = None) -> None:
    headings = ["set", "effort", "context", "charset 94", "calibration error", "accepted at 99%"]
    print_table(headings, _rows(data, Reader(model, second_model=PPOCR)))


def _rows(data: Path, reader: Reader) -> Iterator[list[object]]:
    for name, effort, context in (*_CASES, ("plates/test.parquet", "normal", None)):
        read_all = partial(reader.read_all, effort=effort, context=context, return_errors=True)
        scores = score_datasets(read_all, find_datasets(data / name), Protocol.PUNCTUATED)
        figures = scores.pooled.to_dict()
        dial = "default" if context is None else context
        keys = ("accuracy", "calibration_error", "accepted_at_99")
        yield [name.split("/")[0], effort, dial, *(figures[key] for key in keys)]
    # The plates' labels leave out the dashes that the images show.
    [plates] = map(list, find_datasets(data / "plates/test.parquet"))
    readings, loose = (
        list(reader.read_all(p.image for p in plates)),
        parse_omissions(["separators"]),
    )
    right = [
        is_right(p.label, r.text, omissions=loose) for p, r in zip(plates, readings, strict=True)
    ]
    error = calibration_error([reading.confidence for reading in readings], right)
    yield [
        "plates, separators aside",
        "normal",
        "default",
        100 * sum(right) / len(right),
        error,
        "",
    ]


if __name__ == "__main__":
    typer.run(main)
