"""`literatim download`"""

from typing import Annotated

import typer

from literatim.errors import OptionError
from literatim.models.hub import PUBLISHED, RECOGNISERS


def command(names: Annotated[list[str], typer.Argument(help=", ".join(PUBLISHED))]) -> None:
    """Fetch published models ahead of time, for a machine that will be offline."""
    for name in names:
        if name not in PUBLISHED:
            raise OptionError(f"{name}: no such published model; there are {', '.join(PUBLISHED)}")
    for name in names:
        print(PUBLISHED[name].fetch("--model" if name in RECOGNISERS else "--detector").parent)
