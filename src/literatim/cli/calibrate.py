"""`literatim calibrate`"""

from dataclasses import replace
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
    data: Annotated[list[Path], typer.Argument(help="Labelled crops.")],
    unseen: Annotated[
        bool,
        typer.Option(
            "--unseen",
            help="The model was trained on none of them, so none need be passed over.",
        ),
    ] = False,
    pairs: Annotated[int, typer.Option(min=10, help="Matched sets to judge context by.")] = 6000,
    fonts: options.Fonts = None,
    leaves_out: options.LeavesOut = None,
) -> None:
    """Choose a model's context weights and fit its confidence, as `train` does at its end."""
    with extra("train"):
        from literatim.data.holdout import Part
        from literatim.training.calibration.calibrate import (
            calibrate,
            has_enough,
            require_fitting_labels,
        )
        from literatim.training.calibration.confidence_fit import MIN_CROPS
        from literatim.training.recipe import Data, for_every_dataset
        from literatim.training.recognition.sources import load_sources

    with model_errors():
        config = ModelConfig.load(model)
    if not (config.capabilities.is_ctc or config.capabilities.modes):
        raise OptionError("only a CTC model or PARSeq has a confidence to calibrate")
    sources = load_sources(
        Data(real=tuple(data), fonts=fonts, leaves_out=for_every_dataset(leaves_out or ())),
        config,
    )
    if unseen:
        sources = replace(sources, real=sources.real.as_unseen())
    for line in sources.real.describe_unused():
        say(line)
    counts = {part: len(crops) for part, crops in sources.real.parts.items()}
    say(f"{counts[Part.CALIBRATION]:,} crops to fit on, and {counts[Part.VALIDATION]:,} to check")
    if counts[Part.TRAINING]:
        say(
            f"{counts[Part.TRAINING]:,} more are passed over, since the model may have been "
            "trained on them; if it was not, add --unseen"
        )
    if not has_enough(sources.real):
        raise DataError(f"too few crops: fitting and checking each need {MIN_CROPS}")
    require_fitting_labels(model, sources.held_out(Part.CALIBRATION, Part.VALIDATION))
    print(calibrate(model, sources, pairs).describe())
