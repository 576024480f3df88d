"""The model card's figures: accuracy set by set, and the commonest confusions."""

import warnings
from functools import partial
from itertools import starmap
from pathlib import Path

import typer

from benchmarks.common import commonest_confusions, print_table
from literatim import PhotoWarning, Reader
from literatim.data.layouts import find_datasets
from literatim.metrics.accuracy import Score
from literatim.text.protocol import Protocol

_STRICT = Protocol.PUNCTUATED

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
            [name, *(_accuracy(each, protocol) for protocol in (Protocol.FOLDED, _STRICT))]
            for name, each in pairs.items()
        ),
    )
    _print_errors(
        {
            "the four sets and codes": _misread(pairs["the four sets"] + pairs["codes"], _STRICT),
            "plates": _misread(pairs["plates"], Protocol.CASED),  # their labels have no separators
        }
    )


def _misread(pairs: Pairs, protocol: Protocol) -> Pairs:
    plain = ((protocol.normalise(label), protocol.normalise(text)) for label, text in pairs)
    return [(label, text) for label, text in plain if label != text]


def _print_errors(groups: dict[str, Pairs]) -> None:
    kinds = {
        "All": lambda label, text: True,
        "Too short": lambda label, text: len(text) < len(label),
        "Too long": lambda label, text: len(text) > len(label),
        "Only the case": lambda label, text: label.lower() == text.lower(),
        "Only `O` and `0`": partial(_differ_only_in, "O0"),
        "Only `I`, `l` and `1`": partial(_differ_only_in, "Il1"),
    }
    rows = [
        [kind, *(sum(starmap(is_of_it, wrong)) for wrong in groups.values())]
        for kind, is_of_it in kinds.items()
    ]
    same_length = ([(a, b) for a, b in wrong if len(a) == len(b)] for wrong in groups.values())
    rows.append(["Commonest swaps", *(commonest_confusions(each, 5) for each in same_length)])
    print_table(["misread crops", *groups], rows)


def _differ_only_in(group: str, label: str, text: str) -> bool:
    merged = str.maketrans(group, group[0] * len(group))
    return label.translate(merged) == text.translate(merged)


def _accuracy(pairs: Pairs, protocol: Protocol) -> float | None:
    score = Score(protocol)
    for label, text in pairs:
        score.add(label, text)
    return score.accuracy


if __name__ == "__main__":
    typer.run(main)
