"""Opens the model that a command names, with the options that it was given."""

import contextlib
from collections.abc import Iterator
from typing import Any, Literal, cast

from literatim.errors import ModelError, OptionError
from literatim.models.config import ModelConfig
from literatim.models.locate import model_folder
from literatim.reader.reader import Reader


@contextlib.contextmanager
def model_errors() -> Iterator[None]:
    """Report a model that won't open as a wrong call, since it is no input."""
    try:
        yield
    except ModelError as error:
        raise OptionError(str(error)) from None


def config_of(model: str | None) -> ModelConfig:
    with model_errors():
        return ModelConfig.load(model_folder(model))


def open_reader(model: str | None, decode: str | None = None, **keywords: Any) -> Reader:
    """Open a `Reader` with its keywords. A model that won't open is a wrong call."""
    mode = cast(Literal["ar", "nar"] | None, decode and decode.lower())  # Reader checks it
    with model_errors():
        return Reader(model, decode=mode, **keywords)
