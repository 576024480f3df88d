"""Opens a model folder with the recogniser for its kind. A new kind is one line here."""

from pathlib import Path
from typing import Any

from literatim.errors import ModelError, OptionError
from literatim.models.config import ModelConfig
from literatim.recognition.base import Recogniser
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.recognition.ctc.recogniser import CtcRecogniser
from literatim.recognition.greedy import GREEDY_DECODERS, GreedyRecogniser
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.recognition.parseq.recogniser import ParseqRecogniser


def open_recogniser(
    folder: Path, threads: int = 1, decode: str | None = None, refine: int | None = None
) -> Recogniser[Any]:
    config = ModelConfig.load(folder)
    if not config.capabilities.modes and (decode is not None or refine is not None):
        raise OptionError("decode and refine apply to PARSeq models only")
    method = config.decoding.method
    if method == "ctc":
        return CtcRecogniser(OnnxGraph(folder))
    if method == "parseq":
        return ParseqRecogniser(OnnxParseq(folder, config, threads), config, decode, refine)
    if method in GREEDY_DECODERS:
        return GreedyRecogniser(folder, config)
    raise ModelError(f"{folder}: decodes by {method!r}, which needs a later literatim")
