"""Short runs from the bundled weights that differ in their data alone. No test set is read."""

import multiprocessing
import tomllib
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import typer

from benchmarks.common import CORES, print_table
from benchmarks.held_out import COLUMNS, HeldOut
from literatim.models.config import BUNDLED
from literatim.training.recipe import Recipe, Schedule, load_recipe
from literatim.training.run import run_recipe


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
        models = list(pool.map(_train, recipes, folders))
    crops = HeldOut.load(data)
    print_table(
        ["data", *COLUMNS],
        (
            [f"`{change}`", *crops.score(model, context=0)]
            for change, model in zip(changes, models, strict=True)
        ),
    )


def _train(recipe: Recipe, folder: Path) -> Path:
    run_recipe(recipe, folder, resume=True)
    return folder


if __name__ == "__main__":
    typer.run(main)
