"""`literatim train`"""

import os
from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, progress, say
from literatim.cli.models import model_errors
from literatim.errors import OptionError


def command(
    out: Annotated[Path, typer.Option(help="The folder for checkpoints, and at last the model.")],
    data: options.RealData = None,
    recipe: Annotated[
        str | None, typer.Option(help="A TOML file, or a built-in recipe such as default-cpu.")
    ] = None,
    minutes: Annotated[float | None, typer.Option(help="The length of the whole run.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Go on with the run in --out.")] = False,
    start: Annotated[
        str | None,
        typer.Option("--from", metavar="MODEL", help="Start from a model or a checkpoint."),
    ] = None,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="Also render texts that match this.")
    ] = None,
    words: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also render these words, one a line.")
    ] = None,
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
    bundle: Annotated[
        Path | None, typer.Option(help="Take all data from this file of `literatim pack`.")
    ] = None,
    labels_in_names: options.LabelsInNames = False,
    leaves_out: options.LeavesOut = None,
) -> None:
    """Train a model: the bundled one further, unless a recipe says otherwise."""
    with extra("train"):
        from literatim.training.recipe import Recipe, load_recipe
        from literatim.training.run import train
        from literatim.training.start import load_start
        from literatim.training.trainer import Status

    if bundle and (data or fonts or backgrounds):
        raise OptionError("a bundle holds all of a run's data: give no DATA, fonts or backgrounds")
    saved = Recipe.saved_in(out) if resume else None
    if not (recipe or saved or data or bundle or fonts or pattern or words):
        raise OptionError("nothing to learn from: give DATA, --pattern, --words or --recipe")
    with model_errors():
        is_parseq = start and load_start(start).config.decoding.method == "parseq"
    usual = "fine-tune-parseq" if is_parseq else "fine-tune"
    plan = (load_recipe(recipe) if recipe else saved or load_recipe(usual)).with_data(
        real=tuple(data) if data else None,
        fonts=fonts,
        backgrounds=backgrounds,
        bundle=bundle,
        pattern=pattern,
        words=words,
        labels_in_names=labels_in_names or None,
        leaves_out=options.for_every_dataset(leaves_out),
    )
    if start:
        plan = plan.starting_from(start)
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

        wrote = train(plan, out, resume, watch, say)
    if wrote:
        print(out)
