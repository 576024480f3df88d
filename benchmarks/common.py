"""What the benchmarks share: crops as files, and tables as Markdown."""

import json
import os
import platform
import re
import subprocess
import sys
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from literatim.data.layouts import find_datasets
from literatim.metrics.accuracy import Score
from literatim.metrics.correctness import is_right
from literatim.text.protocol import Protocol

FIGURES = Path(__file__).parent.parent / "docs" / "figures"
LITERATIM = [sys.executable, "-m", "literatim"]
CORES = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Crop:
    set: str
    path: str
    label: str


def as_files(data: Path, folder: Path) -> list[Crop]:
    """Every crop of `data`, with its original bytes in a file of its own."""
    crops = []
    for dataset in find_datasets(data):
        for number, sample in enumerate(dataset):
            path = sample.image
            if isinstance(path, bytes):
                suffix = "png" if path.startswith(b"\x89PNG") else "jpg"
                path = folder / f"{dataset.path.stem}-{number:05}.{suffix}"
                path.write_bytes(sample.image)
            crops.append(Crop(dataset.path.stem, str(path), sample.label))
    return crops


def read_by_command(folder: Path, *flags: str) -> dict[str, dict]:
    """The JSON of `literatim read`, by path."""
    command = [*LITERATIM, "read", folder, "--format", "jsonl", *flags]
    lines = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines()
    return {record.pop("path"): record for record in map(json.loads, lines)}


def texts_by_command(paths: Sequence[str], *flags: str) -> list[str]:
    """The text that `literatim read` prints for each of several files."""
    done = subprocess.run([*LITERATIM, "read", *paths, *flags], capture_output=True, check=True)
    return [row.partition("\t")[2] for row in done.stdout.decode().split("\n")[:-1]]


def accuracies(
    crops: Sequence[Crop], texts: Sequence[str], protocol: Protocol = Protocol.FOLDED
) -> list[float]:
    """For each set, and last for all of them pooled."""
    scores = {crop.set: Score(protocol) for crop in crops} | {"": Score(protocol)}
    for crop, text in zip(crops, texts, strict=True):
        scores[crop.set].add(crop.label, text)
        scores[""].add(crop.label, text)
    return [score.accuracy for score in scores.values()]


def folded_right(label: str, text: str) -> bool:
    """Whether the text is right at charset 36."""
    return is_right(label, text, Protocol.FOLDED)


def commonest_confusions(pairs: Iterable[tuple[str, str]], count: int) -> str:
    """Of (label, answer) pairs: the edits that lead from one to the other, with their counts."""
    edits = Counter(
        (label[at] if kind != "insert" else "", answer[to] if kind != "delete" else "")
        for label, answer in pairs
        for kind, at, to in Levenshtein.editops(label, answer)
    )

    def describe(written: str, read: str) -> str:
        one, other = ("space" if each == " " else f"`{each}`" for each in (written, read))
        return f"{other} added" if not written else f"{one} as {other}" if read else f"{one} lost"

    return ", ".join(f"{describe(*edit)} ({times})" for edit, times in edits.most_common(count))


def set_names(crops: Sequence[Crop]) -> list[str]:
    return [*dict.fromkeys(crop.set for crop in crops), "pooled"]


def print_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Each row is printed as soon as it is measured."""
    for row in (headings, ["---", *["---:"] * (len(headings) - 1)]):
        print("|", " | ".join(row), "|")
    for row in rows:
        cells = (f"{cell:.1f}" if isinstance(cell, float) else str(cell) for cell in row)
        print("|", " | ".join(cells), "|", flush=True)
    print()


def print_machine() -> None:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    flags = [flag for flag in ("avx2", "avx512_vnni", "avx_vnni", "avx512_bf16") if flag in info]
    print(f"{CORES} cores of {name[1] if name else platform.machine()}; {', '.join(flags)}\n")
