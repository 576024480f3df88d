"""The flags that choose a command's models, and the `Reader` that they open."""

import contextlib
import functools
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, fields, replace
from typing import Annotated, Any

from typer import Option

from literatim._util.processes import usable_cores
from literatim.cli.options import PHOTOS, Device, Model, SecondModel
from literatim.errors import ModelError, OptionError
from literatim.models.config import ModelConfig
from literatim.models.locate import model_folder
from literatim.options import keyword, with_parameters
from literatim.reader.reader import Reader

_Command = Callable[..., None]

_MAX_PROCESSES = 8


@dataclass(frozen=True)
class Models:
    """The keywords of `Reader`, each with its flag."""

    model: Model = None
    second_model: SecondModel = None
    device: Device = "cpu"
    threads: Annotated[
        int | None, Option(min=1, help="Threads to read on. Default: cores, up to 4.")
    ] = None
    processes: Annotated[
        int | None, Option(min=1, help="Processes for much work. Default: cores, up to 8.")
    ] = None
    decode: Annotated[
        str | None,
        Option(metavar="ar|nar", help="Left to right, or all at once.", rich_help_panel="PARSeq"),
    ] = None
    refine: Annotated[
        int | None, Option(help="How often the text is read again.", rich_help_panel="PARSeq")
    ] = None
    detector: Annotated[
        str | None,
        Option(
            help="In place of the bundled one: a folder, a DB model in ONNX, or ppocr, a download.",
            rich_help_panel=PHOTOS,
        ),
    ] = None

    def open(self, may_fork: bool = True) -> Reader:
        """A program that runs threads of its own, as a server does, must not fork."""
        is_free = not self.threads and self.device.lower() == "cpu"
        processes = self.processes or (min(usable_cores(), _MAX_PROCESSES) if is_free else 1)
        chosen = replace(self, processes=processes, decode=self.decode and self.decode.lower())
        with model_errors():
            reader = Reader(**asdict(chosen))
        if may_fork and self.device.lower() == "cpu":
            reader.engine.fork_workers()
        return reader


def with_model_flags(*but: str) -> Callable[[_Command], _Command]:
    """Give a command a flag for each field of `Models`, which it takes as `models`."""
    flags = [keyword(f.name, f.type, f.default) for f in fields(Models) if f.name not in but]

    def decorate(command: _Command) -> _Command:
        @functools.wraps(command)
        def gathering(**given: Any) -> None:
            models = Models(**{flag.name: given.pop(flag.name) for flag in flags})
            command(models=models, **given)

        return with_parameters(gathering, flags, without="models")

    return decorate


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
