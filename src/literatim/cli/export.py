"""`literatim export`"""

from pathlib import Path
from typing import Annotated

import typer

from literatim._util.output import require_free
from literatim.cli.console import extra, say
from literatim.cli.models import model_errors


def command(
    model: Annotated[
        str,
        typer.Argument(
            help="Any model, or a run's checkpoint.safetensors. The bundled one is literatim."
        ),
    ],
    out: Annotated[Path, typer.Argument(help="The new model folder.")],
    int8: Annotated[bool, typer.Option("--int8", help="Quantise. Otherwise float32.")] = False,
    data: Annotated[
        list[Path] | None,
        typer.Option(help="Crops, labelled or not, to compare int8 with float32 on."),
    ] = None,
) -> None:
    """Write a model folder."""
    with extra("train"):
        from literatim.training.exporting import agreement, export, images_in

    require_free(out)
    images = images_in(data or ())
    with model_errors():
        export(model, out, int8, images)
    if int8 and images:
        say(agreement(out, images).describe())
    elif int8:
        say("to see how often int8 agrees with float32, give some of your crops with --data")
    print(out)
