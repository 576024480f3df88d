"""The time that one call takes in Python, and the renderer's speed."""

import itertools
import statistics
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import cv2
import typer

from benchmarks.common import as_files, print_machine, print_table
from literatim import Reader
from literatim.synth.crops.renderer import Materials, Renderer
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words


def main(data: Path, backgrounds: Path | None = None) -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        paths = [crop.path for crop in as_files(data, Path(scratch))]
        rows = (_latency(paths[::10]), _rendering(backgrounds))
        print_table(["measure", "figure"], itertools.chain(*rows))


def _latency(paths: list[str]) -> Iterator[tuple[str, str]]:
    reader = Reader()
    lexicon = tuple(w for w in Words.western().weights if w.isascii())[:100_000]
    cases = {
        "default context": {},
        "pattern `[A-Za-z0-9]{1,12}`": {"pattern": "[A-Za-z0-9]{1,12}"},
        f"lexicon of {len(lexicon):,} words": {"lexicon": lexicon},
    }
    for name, options in cases.items():
        reader.read(paths[0], **options)
        times = [1000 * s for s in _seconds(lambda p, o=options: reader.read(p, **o), paths)]
        figure = f"median {statistics.median(times):.1f} ms, mean {statistics.mean(times):.1f} ms"
        yield f"one file, warm reader, {name}", figure


def _rendering(backgrounds: Path | None) -> Iterator[tuple[str, str]]:
    cv2.setNumThreads(0)
    renderer = Renderer(Materials(Fonts.for_training(), Words.western(), Textures(backgrounds)), 0)
    times = _seconds(lambda _: renderer.draw(), range(20_000))
    for name, part in (("first 5,000 crops", times[:5000]), ("first 20,000 crops", times)):
        yield f"renderer, one core, {name}", f"{len(part) / sum(part):,.0f} a second"


def _seconds(job: Callable[..., object], inputs: Iterable[object]) -> list[float]:
    times = []
    for each in inputs:
        start = time.perf_counter()
        job(each)
        times.append(time.perf_counter() - start)
    return times


if __name__ == "__main__":
    typer.run(main)
