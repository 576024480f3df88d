"""`literatim calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.models import model_errors
from literatim.errors import DataError, OptionError
from literatim.models.config import ModelConfig


def command(
    model: Annotated[Path, typer.Argument(help="The model folder. Its config is rewritten.")],
    data: Annotated[list[Path], typer.Argument(help="Labelled crops. Held-out parts are used.")],
    pairs: Annotated[int, typer.Option(min=10, help="Matched sets to judge context by.")] = 6000,
    fonts: options.Fonts = None,
    leaves_out: options.LeavesOut = None,
) -> None:
    """Choose a model's context weights and fit its confidence, as `train` does at its end."""
    with extra("train"):
        from literatim.data.holdout import Part
        from literatim.training.calibration import (
            calibrate,
            has_enough,
            require_fitting_labels,
        )
        from literatim.training.confidence_fit import MIN_CROPS
        from literatim.training.recipe import Data, for_every_dataset
        from literatim.training.sources import load_sources

    with model_errors():
        config = ModelConfig.load(model)
    if not config.capabilities.context:
        raise OptionError("only a CTC model has a word prior, and a confidence to calibrate")
    sources = load_sources(
        Data(real=tuple(data), fonts=fonts, leaves_out=for_every_dataset(leaves_out or ())),
        config,
    )
    for line in sources.real.describe():
        say(line)
    if not has_enough(sources.real):
        raise DataError(f"too few crops: each held-out part needs {MIN_CROPS}, so about 500 in all")
    require_fitting_labels(model, sources.held_out(Part.CALIBRATION, Part.VALIDATION))
    print(calibrate(model, sources, pairs).describe())
