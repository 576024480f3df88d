"""Options that several commands share."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from literatim.errors import ModelError, OptionError
from literatim.reading.reader import Reader
from literatim.text.word_lists import gather_words

if TYPE_CHECKING:
    from literatim.measure.evaluation import ReadAll

_WORDS = "Word knowledge and constraints"

Model = Annotated[
    Path | None, Option(metavar="DIR", help="A model folder, in place of the bundled model.")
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
    Option(metavar="CHARACTERS", help="The only characters allowed.", rich_help_panel=_WORDS),
]
Fonts = Annotated[
    Path | None, Option(metavar="DIR", help="A folder of fonts, in place of the installed ones.")
]
Backgrounds = Annotated[Path | None, Option(metavar="DIR", help="A folder of photos with no text.")]
RealData = Annotated[
    list[Path] | None, Argument(metavar="[DATA]...", help="Labelled crops.", show_default=False)
]


def open_reader(
    model: Path | None,
    threads: int | None,
    *,
    context: float | None,
    language: str,
    vocabulary: Path | None,
    lexicon: Path | None,
    pattern: str | None,
    allow: str | None,
    rotate: bool,
    alternatives: int = 0,
) -> "ReadAll":
    try:
        reader = Reader(model, threads=threads)
    except ModelError as error:
        raise OptionError(str(error)) from None
    return partial(
        reader.read_all,
        context=context,
        language=language,
        vocabulary=vocabulary and gather_words(vocabulary, "vocabulary"),
        lexicon=lexicon and gather_words(lexicon, "lexicon"),
        pattern=pattern,
        allow=allow,
        rotate=rotate,
        alternatives=alternatives,
        return_errors=True,
    )


def check_share(value: float | None) -> float | None:
    """Click's ranges let NaN through."""
    if value is not None and not 0 <= value <= 1:
        raise OptionError(f"expected a number from 0 to 1, not {value}")
    return value
