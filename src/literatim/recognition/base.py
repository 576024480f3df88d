"""Opens a model folder with the engine for its kind. A new kind is one line in `open_engine`."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Protocol

from literatim.errors import ModelError, OptionError
from literatim.imaging.preprocessing import Fitted
from literatim.models.config import ModelConfig
from literatim.options import Options
from literatim.recognition.ctc.graph import OnnxModel
from literatim.recognition.ctc.recogniser import CtcEngine
from literatim.recognition.greedy import SPELLERS, GreedyEngine
from literatim.recognition.parseq.graphs import OnnxSteps
from literatim.recognition.parseq.recogniser import ParseqEngine
from literatim.results import Reading


class Recogniser(Protocol):
    """A model with one set of options."""

    def read(self, crops: Sequence[Fitted], interpreting: Lock) -> list[Reading]:
        """Where threads take crops of their own, hold `interpreting` for work in Python."""

    def by_sight(self) -> "Recogniser":
        """The same model with no context and no constraint."""


class Engine(Protocol):
    config: ModelConfig
    threads_share_a_crop: bool  # otherwise each thread takes crops of its own

    def recogniser(self, options: Options) -> Recogniser:
        """Raises `OptionError` for an option that can't apply to this model."""


def open_engine(folder: Path, threads: int, decode: str | None, refine: int | None) -> Engine:
    config = ModelConfig.load(folder)
    method = config.decoding.method
    if method == "parseq":
        return ParseqEngine(OnnxSteps(folder, config, threads), config, decode, refine)
    if decode is not None or refine is not None:
        raise OptionError("decode and refine apply to PARSeq models only")
    if method == "ctc":
        return CtcEngine(OnnxModel(folder))
    if method in SPELLERS:
        return GreedyEngine(folder, config)
    raise ModelError(f"{folder}: decodes by {method!r}, which needs a later literatim")
