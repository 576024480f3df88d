"""`literatim calibrate`"""

from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.errors import DataError
from literatim.reading.config import ModelConfig
from literatim.text.charset import Charset


def command(
    model: Annotated[Path, typer.Argument(help="The model folder. Its config is rewritten.")],
    data: Annotated[list[Path], typer.Argument(help="Labelled crops. Held-out parts are used.")],
    pairs: Annotated[int, typer.Option(min=10, help="Matched sets to judge context by.")] = 3000,
    fonts: options.Fonts = None,
) -> None:
    """Choose a model's context weights and fit its confidence, as `train` does at its end."""
    with extra("train"):
        from literatim.synth.fonts import Fonts
        from literatim.synth.words import Words
        from literatim.training.calibration import MIN_CROPS, calibrate, has_enough
        from literatim.training.sources import load_real

    real = load_real(data, Charset(ModelConfig.load(model).charset))
    for line in real.describe():
        say(line)
    if not has_enough(real):
        raise DataError(f"too few crops: each held-out part needs {MIN_CROPS}, so about 500 in all")
    print(calibrate(model, real, Fonts.held_out(fonts), Words.western(), pairs).describe())
