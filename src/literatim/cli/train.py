"""`literatim train`"""

from pathlib import Path
from typing import Annotated

import typer

import literatim
from literatim.cli import options
from literatim.cli.models import config_of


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
        Path | None,
        typer.Option(help="Take the fonts and data from this file of `literatim pack`."),
    ] = None,
    labels_in_names: options.LabelsInNames = False,
    leaves_out: options.LeavesOut = None,
) -> None:
    """Train a model: the bundled one further, unless a recipe says otherwise."""
    if start and not start.lower().endswith(".safetensors"):
        config_of(start)  # a model that won't open is a wrong call
    result = literatim.train(
        data or (),
        out=out,
        minutes=minutes,
        recipe=recipe,
        resume=resume,
        from_=start,
        pattern=pattern,
        words=words,
        fonts=fonts,
        backgrounds=backgrounds,
        bundle=bundle,
        labels_in_names=labels_in_names,
        leaves_out=leaves_out or (),
    )
    if result.wrote_model:
        print(out)
