"""`literatim export`"""

from pathlib import Path
from typing import Annotated

import typer

from literatim.cli.console import extra
from literatim.files import require_free
from literatim.text.charset import Charset


def command(
    model: Annotated[Path, typer.Argument(help="A model folder, or a run's checkpoint file.")],
    out: Annotated[Path, typer.Argument(help="The new model folder.")],
    int8: Annotated[bool, typer.Option("--int8", help="Quantise. Otherwise float32.")] = False,
    data: Annotated[
        list[Path] | None, typer.Option(help="Labelled crops to set int8's ranges by as well.")
    ] = None,
) -> None:
    """Write a model folder."""
    with extra("train"):
        from literatim.training.checkpoint import Checkpoint
        from literatim.training.export import int8_crops, write_model
        from literatim.training.recipe import Data
        from literatim.training.sources import load_sources

    require_free(out)
    source = Checkpoint.load(model) if model.is_file() else Checkpoint.of_model(model)
    crops = None
    if int8:
        sources = load_sources(Data(real=tuple(data or ())), Charset(source.config.charset))
        crops = int8_crops(sources, source.config)
    write_model(out, source.model_config, source.weights, crops)
    print(out)
