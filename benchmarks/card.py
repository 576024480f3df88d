"""The model card's figures: accuracy set by set."""

import warnings
from pathlib import Path

import typer

from benchmarks.common import print_table
from literatim import PhotoWarning, Reader
from literatim.data.layouts import find_datasets
from literatim.metrics.accuracy import Score
from literatim.text.protocol import Protocol

_CHARSETS = (Protocol.FOLDED, Protocol.PUNCTUATED)

Pairs = list[tuple[str, str]]  # label and answer


def main(data: Path) -> None:
    warnings.simplefilter("ignore", PhotoWarning)
    reader = Reader()
    sets = {dataset.path.stem: dataset for dataset in find_datasets(data / "test")}
    four = list(sets)
    sets |= {name: find_datasets(data / name / "test.parquet")[0] for name in ("codes", "plates")}
    pairs = {
        name: [
            (sample.label, reading.text)
            for sample, reading in zip(
                dataset, reader.read_all(sample.image for sample in dataset), strict=True
            )
        ]
        for name, dataset in sets.items()
    }
    pairs["the four sets"] = [pair for name in four for pair in pairs[name]]
    print_table(
        ["set", "charset 36", "charset 94"],
        (
            [name, *(_accuracy(each, protocol) for protocol in _CHARSETS)]
            for name, each in pairs.items()
        ),
    )


def _accuracy(pairs: Pairs, protocol: Protocol) -> float | None:
    score = Score(protocol)
    for label, text in pairs:
        score.add(label, text)
    return score.accuracy


if __name__ == "__main__":
    typer.run(main)
