"""Options that several commands share."""

import inspect
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from literatim.errors import OptionError
from literatim.options import OPTIONS, About, F, keyword, with_parameters

PHOTOS = "Whole photos"

Model = Annotated[
    str | None, Option(help="A folder, a file, parseq-mini, or a download such as ppocr.")
]
SecondModel = Annotated[str | None, Option(help="The same, for --effort best. Default: ppocr.")]
Device = Annotated[str, Option(help="Where ONNX Runtime runs the models, such as cuda.")]
Detect = Annotated[
    bool, Option("--detect", help="Take every input for a whole image.", rich_help_panel=PHOTOS)
]
_of_documents = partial(Option, rich_help_panel="PDFs and TIFFs")
Pages = Annotated[str | None, _of_documents(help="Which to read, such as 2-5 or 1,3,8-.")]
Dpi = Annotated[float | None, _of_documents(help="The resolution to draw a PDF at.")]
Password = Annotated[str | None, _of_documents(envvar="LITERATIM_PASSWORD", help="Of a PDF.")]
Paths = Annotated[list[str], Argument(help="Images, PDFs, folders, or - for standard input.")]
LabelsInNames = Annotated[
    bool, Option("--labels-in-names", help="Take labels from file names, as in 12_label_345.jpg.")
]
LeavesOut = Annotated[
    str | None,
    Option(
        metavar="LIST",
        help="What the labels leave out: case, punctuation, spaces, separators, trademarks, "
        "second-row.",
    ),
]
Fonts = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of fonts, in place of the installed ones.")
]
Backgrounds = Annotated[Path | None, Option(metavar="DIR", help="A folder of photos with no text.")]
RealData = Annotated[list[Path] | None, Argument(help="Labelled crops.", show_default=False)]


def with_reading_flags(*but: str) -> Callable[[F], F]:
    """Give a command a flag for each option of reading, which it takes as `**reading`."""
    flags = [_flag(name, about) for name, _, about in OPTIONS if name not in but]
    return lambda command: with_parameters(command, flags)


def with_only_flags(*names: str) -> Callable[[F], F]:
    return with_reading_flags(*(option.name for option in OPTIONS if option.name not in names))


def _flag(name: str, about: About) -> inspect.Parameter:
    kind, metavar, text = about.plain, about.metavar, about.help
    if about.is_word_list:
        kind, metavar, text = Path | None, "FILE", f"{text} One a line."
    flag = Option(f"--{name}", metavar=metavar, help=text, rich_help_panel=about.group)
    return keyword(name, Annotated[kind, flag], about.default)


def check_share(value: float | None) -> float | None:
    """Refuse a value outside 0 to 1, and NaN, which Click's ranges let through."""
    if value is not None and not 0 <= value <= 1:
        raise OptionError(f"expected a number from 0 to 1, not {value}")
    return value
