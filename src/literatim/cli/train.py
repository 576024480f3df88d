"""`literatim train`"""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, progress, say
from literatim.errors import OptionError


def command(
    out: Annotated[Path, typer.Option(help="The folder for checkpoints, and at last the model.")],
    data: options.RealData = None,
    recipe: Annotated[
        str | None, typer.Option(help="A TOML file, or default-cpu, default-gpu or fine-tune.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="The length of the whole run.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    start: Annotated[
        Path | None, typer.Option("--from", metavar="DIR", help="Start from this model's weights.")
    ] = None,
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
    bundle: Annotated[
        Path | None, typer.Option(help="Take all data from this file of `literatim pack`.")
    ] = None,
) -> None:
    """Train a model: the bundled one further, unless a recipe says otherwise."""
    with extra("train"):
        from literatim.training.recipe import Recipe, load_recipe
        from literatim.training.run import train
        from literatim.training.trainer import Status

    if bundle and (data or fonts or backgrounds):
        raise OptionError("a bundle holds all of a run's data: give no DATA, fonts or backgrounds")
    saved = Recipe.saved_in(out) if resume else None
    plan = load_recipe(recipe) if recipe else saved or load_recipe("fine-tune")
    plan = plan.reading_from(data, fonts, backgrounds, bundle)
    plan = replace(plan, start=start or plan.start)
    if minutes is not None:
        plan = plan.lasting(minutes)

    with progress("training", 1, wanted=os.environ.get("RANK", "0") == "0") as update:

        def watch(status: Status) -> None:
            at = status.position
            speed = at.samples / at.seconds
            note = f"{at.samples:,} crops, {speed:.0f} a second, loss {status.loss:.2f}"
            update(status.progress, note)
            if status.scores:
                scores = ", ".join(f"{name} {value:.1f}" for name, value in status.scores.items())
                say(f"{at.seconds / 60:.1f} min: {note}; {scores}")

        result = train(plan, out, resume, watch, say)
    if result:
        say(result.describe())
        print(out)
