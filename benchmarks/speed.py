"""Whole images beside the peers: the words read and the speed, on the same files in one run."""

import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import typer
from faster_paddle import OcrEngine

from benchmarks.common import CORES, print_machine, print_table, texts_by_command
from benchmarks.documents import ALL_BLOCKS, load_pages
from benchmarks.page_scores import TextScore
from benchmarks.rivals import Rapid, tesseract
from literatim import Reader
from literatim.data.layouts import find_all
from literatim.imaging.pages import one_image
from literatim.metrics.words import WordScore
from literatim.options import resolve
from literatim.reader.pipeline import Mode

Read = Callable[[list[str]], list[str]]

_PEER = "faster-paddle, tiny"
_PEER_SCRIPT = """
import pathlib, sys
from faster_paddle import OcrEngine
files = [pathlib.Path(name).read_bytes() for name in sys.argv[1:]]
for result in OcrEngine(model_size="tiny").ocr_batch(files):
    print(" ".join(result["text"].split()))
"""
_SETS = {
    "photos": "photos",
    "Total-Text": "pages/test/totaltext.parquet",
    "receipts": "pages/test/receipts.parquet",
}
_SLOW = ("RapidOCR", "Tesseract")  # these take one turn
_SCATTERED = 11  # Tesseract's mode for text that has no layout


def main(data: Path, turns: int = 2) -> None:
    """The quick engines take so many turns on the photos and receipts."""
    print_machine()
    sets = {"documents": [(p["image"]["bytes"], p["text"]) for p in load_pages(data, "test")]}
    for name, path in _SETS.items():
        sets[name] = [(p.content(), p.transcript) for p in find_all([data / path])[0].pages()]
    headings = ["set", "engine", "timed", "words read", "images a second", "times faster-paddle"]
    with tempfile.TemporaryDirectory() as folder, Reader(processes=CORES) as reader:
        rows = (
            [f"{len(own)} {name}", *row]
            for name, own in sets.items()
            for row in _compared(name, own, reader, Path(folder), turns)
        )
        print_table(headings, rows)


def _compared(
    name: str, images: list[tuple[bytes, str]], reader: Reader, folder: Path, turns: int
) -> Iterator[list[object]]:
    paths = [str(folder / f"{name}-{number}.image") for number in range(len(images))]
    for path, (content, _) in zip(paths, images, strict=True):
        Path(path).write_bytes(content)
    peer, rapid = OcrEngine(model_size="tiny"), Rapid()
    warm: dict[str, Read] = {
        "literatim": partial(_in_python, reader),
        _PEER: lambda own: [r["text"] for r in peer.ocr_batch([Path(p).read_bytes() for p in own])],
        "RapidOCR": lambda own: [rapid.read_photo(Path(path).read_bytes()) for path in own],
    }
    cold: dict[str, Read] = {
        "literatim": lambda own: texts_by_command(own, "--detect"),
        _PEER: _peer_as_a_script,
        "Tesseract": partial(tesseract, mode=_SCATTERED if name == "photos" else ALL_BLOCKS),
    }
    if name == "Total-Text":
        cold = {}
    for engine, read in warm.items():
        read(paths[: 1 if engine in _SLOW else 14])
    for label, engines in (("running", warm), ("start to exit", cold)):
        seconds, texts = defaultdict(list), {}
        for turn in range(1 if name == "documents" else turns):
            for engine, read in engines.items():
                if not (turn and engine in _SLOW):
                    time.sleep(0.3)  # until the last one's threads have stopped spinning
                    start, texts[engine] = time.perf_counter(), read(paths)
                    seconds[engine].append(time.perf_counter() - start)
        for engine, spent in seconds.items():
            found = _words_read(name, [truth for _, truth in images], texts[engine])
            ratio = fmean(seconds[_PEER]) / fmean(spent)
            yield [engine, label, found, len(paths) / fmean(spent), f"{ratio:.2f}"]


def _in_python(reader: Reader, paths: list[str]) -> list[str]:
    photos = reader.engine.photos(map(one_image, paths), resolve(), Mode.PAGE)
    return [photo.text for _, photo in photos]


def _peer_as_a_script(paths: list[str]) -> list[str]:
    done = subprocess.run(
        [sys.executable, "-c", _PEER_SCRIPT, *paths], capture_output=True, check=True
    )
    return done.stdout.decode().split("\n")[:-1]


def _words_read(name: str, truths: list[str], texts: list[str]) -> float:
    """One row of text hides which hyphens ended a line, so on documents all such are joined."""
    score = TextScore() if name == "documents" else WordScore()
    for truth, text in zip(truths, texts, strict=True):
        score.add(truth, text.replace("- ", "-\n") if name == "documents" else text)
    return 100 - score.percent(score.missed) if isinstance(score, TextScore) else score.recall


if __name__ == "__main__":
    typer.run(main)
