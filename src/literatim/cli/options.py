"""Options that several commands share."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from literatim.errors import OptionError
from literatim.text.omissions import parse_omissions

PHOTOS = "Whole photos"
_WORDS = "Word knowledge and constraints"

Model = Annotated[
    str | None, Option(help="A model folder, parseq, parseq-tiny, or a PARSeq checkpoint file.")
]
Decode = Annotated[
    str | None,
    Option(metavar="ar|nar", help="Left to right, or all at once.", rich_help_panel="PARSeq"),
]
Refine = Annotated[
    int | None, Option(help="How often the text is read again.", rich_help_panel="PARSeq")
]
Detector = Annotated[
    str | None,
    Option(
        metavar="FILE", help="A DB model in ONNX, or ppocr, a download.", rich_help_panel=PHOTOS
    ),
]
LabelsInNames = Annotated[
    bool, Option("--labels-in-names", help="Take labels from file names, as in 12_label_345.jpg.")
]
LeavesOut = Annotated[
    str | None,
    Option(
        metavar="LIST",
        help="What the labels leave out: case, punctuation, spaces, separators, second-row.",
    ),
]
Threads = Annotated[int | None, Option(min=1, help="Threads to read on. Default: cores, up to 4.")]
Rotate = Annotated[bool, Option("--rotate", help="Also try upside down and on either side.")]
Context = Annotated[
    float | None,
    Option(help="From 0 (sight alone) to 1 (best on ordinary words).", rich_help_panel=_WORDS),
]
Language = Annotated[str, Option(help="Whose words context draws on.", rich_help_panel=_WORDS)]
Vocabulary = Annotated[
    Path | None,
    Option(metavar="FILE", help="Your own words to prefer, one a line.", rich_help_panel=_WORDS),
]
Lexicon = Annotated[
    Path | None,
    Option(metavar="FILE", help="The only texts allowed, one a line.", rich_help_panel=_WORDS),
]
Pattern = Annotated[
    str | None,
    Option(metavar="REGEX", help="What the whole text must match.", rich_help_panel=_WORDS),
]
Allow = Annotated[
    str | None,
    Option(
        metavar="CHARACTERS", help="The only ones allowed, such as A-Z0-9.", rich_help_panel=_WORDS
    ),
]
Fonts = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of fonts, in place of the installed ones.")
]
Backgrounds = Annotated[Path | None, Option(metavar="DIR", help="A folder of photos with no text.")]
RealData = Annotated[list[Path] | None, Argument(help="Labelled crops.", show_default=False)]


def for_every_dataset(leaves_out: str | None) -> dict[str, tuple[str, ...]] | None:
    """Turn `--leaves-out` into a recipe's `data.leaves_out`."""
    if not leaves_out:
        return None
    try:
        return {"*": tuple(parse_omissions(leaves_out.split(",")))}
    except ValueError as error:
        raise OptionError(str(error)) from None


def check_share(value: float | None) -> float | None:
    """Click's ranges let NaN through."""
    if value is not None and not 0 <= value <= 1:
        raise OptionError(f"expected a number from 0 to 1, not {value}")
    return value
