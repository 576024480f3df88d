"""Short runs from the bundled weights that differ in their data alone. No test set is read."""

import multiprocessing
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path

import typer

from benchmarks.common import CORES, print_table
from literatim import Reader
from literatim.data.holdout import Part
from literatim.data.layouts import samples_in
from literatim.reading.config import BUNDLED, ModelConfig
from literatim.synth.fonts import Fonts
from literatim.synth.hard import MixedRenderer
from literatim.synth.pairs import matched_sets
from literatim.synth.renderer import Materials
from literatim.synth.textures import Textures
from literatim.synth.words import Words
from literatim.text.protocol import Protocol
from literatim.text.reliance import measure_reliance
from literatim.training.real import load_real
from literatim.training.recipe import Recipe, Schedule, load_recipe
from literatim.training.run import train

_SETS, _SEED, _SEVERITY = 1500, 3, 1.2
_RENDERED = 10_000
_COLUMNS = ("held out", "training plates", "rendered", "words", "near misses", "random strings")


def main(data: Path, out: Path, changes: list[str], samples: int = 100_000) -> None:
    """Each change is TOML for the data of default-cpu, such as 'random_ratio = 0.75'."""
    usual = load_recipe("default-cpu").with_data(
        real=(data / "train",), backgrounds=data / "backgrounds"
    )
    schedule = Schedule(samples=samples, batch=128, rate=1e-3, warmup_steps=20, decay=1)
    short = Recipe(schedule, start=str(BUNDLED), int8=False, pairs=0, calibration_pairs=0)
    recipes = [
        replace(short, data=replace(usual.data, **tomllib.loads(f"data = {{{change}}}")["data"]))
        for change in changes
    ]
    folders = [out / change.replace(" ", "") for change in changes]
    with ProcessPoolExecutor(CORES, multiprocessing.get_context("spawn")) as pool:
        rows = pool.map(partial(_score, data), pool.map(_train, recipes, folders))
        print_table(
            ["data", *_COLUMNS],
            ([f"`{change}`", *row] for change, row in zip(changes, rows, strict=True)),
        )


def _train(recipe: Recipe, folder: Path) -> Path:
    train(recipe, folder, True, lambda _: None, lambda _: None)
    return folder


def _score(data: Path, model: Path) -> list[float]:
    read = partial(Reader(model, threads=1).read_all, context=0)

    def accuracy(crops: list[tuple[object, str]]) -> float:
        images, labels = zip(*crops, strict=True)
        texts = (reading.text for reading in read(images))
        return 100 * sum(map(Protocol.FOLDED.matches, labels, texts)) / len(crops)

    parts = load_real(samples_in([data / "train"]), ModelConfig.load(model)).parts
    held_out = [(c.pixels, c.label) for c in (*parts[Part.VALIDATION], *parts[Part.CALIBRATION])]
    plates = [(s.image, s.label) for s in samples_in([data / "plates" / "train.parquet"])]
    fonts, words = Fonts.held_out(), Words.western()
    renderer = MixedRenderer(Materials(fonts, words, Textures()), _SEED, 0.5, 0.6)
    rendered = [(crop.pixels, crop.text) for crop in (renderer.draw() for _ in range(_RENDERED))]
    sets = list(matched_sets(fonts, words, _SETS, _SEED, _SEVERITY))
    texts = [reading.text for reading in read(image for each in sets for image in each.images)]
    matched = measure_reliance([each.strings for each in sets], texts)
    accuracies = map(accuracy, (held_out, plates, rendered))
    return [*accuracies, matched.words, matched.near_misses, matched.random]


if __name__ == "__main__":
    typer.run(main)
