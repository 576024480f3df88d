"""Opens the model that a command names, with the options that it was given."""

import contextlib
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any, Literal, cast

from literatim.errors import ModelError, OptionError
from literatim.models.config import ModelConfig
from literatim.models.locate import model_folder
from literatim.reader.reader import ReadAll, Reader
from literatim.text.word_lists import gather_words


@contextlib.contextmanager
def model_errors() -> Iterator[None]:
    """The model is an argument and not an input, so one that won't open is a wrong call."""
    try:
        yield
    except ModelError as error:
        raise OptionError(str(error)) from None


def config_of(model: str | None) -> ModelConfig:
    with model_errors():
        return ModelConfig.load(model_folder(model))


def open_reader(
    model: str | None,
    threads: int | None = None,
    decode: str | None = None,
    refine: int | None = None,
    detector: str | Path | None = None,
) -> Reader:
    mode = cast(Literal["ar", "nar"] | None, decode and decode.lower())  # Reader checks it
    with model_errors():
        return Reader(model, threads=threads, decode=mode, refine=refine, detector=detector)


def reading_keywords(
    context: float | None,
    language: str,
    vocabulary: Path | None,
    lexicon: Path | None,
    pattern: str | None,
    allow: str | None,
    rotate: bool,
) -> dict[str, Any]:
    """Word lists are read now and once: one may be a pipe, or be needed on another machine."""
    return {
        "context": context,
        "language": language,
        "vocabulary": vocabulary and gather_words(vocabulary, "vocabulary"),
        "lexicon": lexicon and gather_words(lexicon, "lexicon"),
        "pattern": pattern,
        "allow": allow,
        "rotate": rotate,
    }


def reading_with(reader: Reader, keywords: Mapping[str, Any]) -> ReadAll:
    """A wrong keyword is refused here, before the command prints or starts anything."""
    read_all = partial(reader.read_all, return_errors=True, **keywords)
    read_all(())
    return read_all
