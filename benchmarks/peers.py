"""Accuracy and speed at each effort, beside the peers: the same files, cores and run."""

import shutil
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
    texts_by_command,
)
from benchmarks.rivals import PPOCR, Rapid, tesseract
from literatim import Reader
from literatim.metrics.accuracy import Score
from literatim.text.protocol import Protocol

_SHARES = 4  # the recognisers take turns on each, so that the machine's drift is shared
_OTHERS = ("codes/test.parquet", "plates/test.parquet", "field")
_PARSEQ_MODES = (("nar", 0), ("nar", 2), ("ar", 0), ("ar", 1))
_DISPLAYS = "seven_segment"  # on which the decimal point counts

Read = Callable[[list[str]], list[str]]


def main(data: Path, model: str | None = None) -> None:
    print_machine()
    ours, ppocr = Reader(model, second_model=PPOCR, threads=CORES), Reader(PPOCR, threads=CORES)
    recognisers: dict[str, Read] = {
        "RapidOCR": Rapid().read,
        "`fast`, context 0": _with(ours, effort="fast", context=0),
        "`fast`": _with(ours, effort="fast"),
        "`normal`, the default": _with(ours),
        "`normal`, context 0": _with(ours, context=0),
        "`normal`, context 1": _with(ours, context=1),
        "`best`": _with(ours, effort="best"),
        "`best`, context 1": _with(ours, effort="best", context=1),
    }
    more = {
        "`fast`, the command": _by_command("--effort", "fast"),
        "`normal`, the command": _by_command(),
        "`best`, the command": _by_command("--effort", "best", "--second-model", str(PPOCR)),
    }
    for decode, refine in _PARSEQ_MODES:
        parseq = Reader("parseq-mini", decode=decode, refine=refine, threads=CORES)
        more[f"`parseq-mini`, `{decode}`, refine {refine}"] = _with(parseq, effort="fast")
    more |= {"PP-OCR as the model, context 0": _with(ppocr, context=0)}
    if shutil.which("tesseract"):
        more["Tesseract"] = tesseract
    with tempfile.TemporaryDirectory() as scratch:
        crops = as_files(data / "test", Path(scratch))
        headings = ["recogniser", *set_names(crops), "crops a second", "times RapidOCR"]
        print_table(headings, _timed(crops, recognisers | more))
        sets: dict[str, list[Crop]] = {}
        for name in _OTHERS:
            (folder := Path(scratch, kind := name.split("/")[0])).mkdir()
            for crop in as_files(data / name, folder):
                sets.setdefault(kind if crop.set == "test" else crop.set, []).append(crop)
        rows = (
            [n, *(_accuracy(*each, read) for each in sets.items())]
            for n, read in recognisers.items()
        )
        print_table(["recogniser", *sets], rows)


def _timed(crops: Sequence[Crop], recognisers: dict[str, Read]) -> Iterator[list[object]]:
    paths = [crop.path for crop in crops]
    texts = {name: [""] * len(paths) for name in recognisers}
    seconds = dict.fromkeys(recognisers, 0.0)
    for read in recognisers.values():
        read(paths[:8])
    for share in range(_SHARES):
        for name, read in recognisers.items():
            # A command starts once, so it takes all the crops in one turn.
            if name.endswith("command") and share != _SHARES // 2:
                continue
            own = slice(None) if name.endswith("command") else slice(share, None, _SHARES)
            time.sleep(0.3)  # until the last recogniser's threads have stopped spinning
            start = time.perf_counter()
            texts[name][own] = read(paths[own])
            seconds[name] += time.perf_counter() - start
    for name, spent in seconds.items():
        speed, ratio = f"{len(paths) / spent:,.0f}", seconds["RapidOCR"] / spent
        yield [name, *accuracies(crops, texts[name]), speed, ratio]


def _accuracy(name: str, crops: Sequence[Crop], read: Read) -> float:
    score = Score(Protocol.PUNCTUATED if name == _DISPLAYS else Protocol.FOLDED)
    for crop, text in zip(crops, read([crop.path for crop in crops]), strict=True):
        score.add(crop.label, text)
    return score.accuracy


def _by_command(*flags: str) -> Read:
    """From its start to its exit, with its worker processes."""
    return lambda paths: texts_by_command(paths, *flags)


def _with(reader: Reader, **options: object) -> Read:
    return lambda paths: [reading.text for reading in reader.read_all(paths, **options)]


if __name__ == "__main__":
    typer.run(main)
