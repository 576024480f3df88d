"""The bundled model's accuracy and confidence on the test sets, in int8 and in float32."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

from benchmarks.common import print_table
from literatim import Reader
from literatim.conversion.export import write_model
from literatim.data.layouts import find_datasets
from literatim.evaluation.scores import score_datasets
from literatim.models.config import BUNDLED
from literatim.text.protocol import Protocol
from literatim.training.checkpoint import Checkpoint

_FIGURES = ("calibration_error", "accepted_at_99")


def main(data: Path) -> None:
    headings = ["set", "weights", "context", "charset 36", "charset 94"]
    with TemporaryDirectory() as scratch:
        source = Checkpoint.of_model(BUNDLED)
        write_model(Path(scratch), source.config, source.weights)
        readers = {"int8": Reader(), "float32": Reader(scratch)}
        print_table([*headings, "calibration error", "accepted at 99%"], _rows(data, readers))


def _rows(data: Path, readers: dict[str, Reader]) -> Iterator[list[object]]:
    cases = [("test", kind, context) for kind in readers for context in (0, None, 1)]
    cases += [(f"{name}/test.parquet", "int8", None) for name in ("codes", "plates")]
    for name, kind, context in cases:
        read_all = partial(readers[kind].read_all, context=context, return_errors=True)
        folded, strict = (
            score_datasets(read_all, find_datasets(data / name), protocol).pooled.to_dict()
            for protocol in (Protocol.FOLDED, Protocol.PUNCTUATED)
        )
        figures = folded["accuracy"], strict["accuracy"], *(strict[key] for key in _FIGURES)
        yield [name.split("/")[0], kind, "default" if context is None else context, *figures]


if __name__ == "__main__":
    typer.run(main)
