"""`literatim pack`"""

from pathlib import Path
from typing import Annotated

import typer

from literatim._util.output import require_free
from literatim._util.progress import progress
from literatim.cli import options
from literatim.cli.console import extra, say


def command(
    out: Annotated[Path, typer.Option(dir_okay=False, help="The bundle to write.")],
    data: options.RealData = None,
    recipe: Annotated[str, typer.Option(help="The recipe that it is for.")] = "default-gpu",
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
) -> None:
    """Pack fonts, words, backgrounds and real crops into one file, for `train --bundle`."""
    with extra("train"):
        from literatim.training.bundle import pack
        from literatim.training.recipe import load_recipe
        from literatim.training.start import starting_point

    require_free(out)
    plan = load_recipe(recipe).with_data(
        real=tuple(data) if data else None, fonts=fonts, backgrounds=backgrounds
    )
    with progress("packing fonts", None) as update:
        lines = pack(plan.data, starting_point(plan).config, out, update)
    for line in lines:
        say(line)
    print(f"{out}: {out.stat().st_size / 1e6:.1f} MB")
