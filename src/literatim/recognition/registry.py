"""Opens a model folder with the recogniser for its kind. A new kind is one line here."""

from pathlib import Path
from typing import Any

from literatim.errors import ModelError, OptionError
from literatim.models.config import ModelConfig
from literatim.models.hub import PPOCR_GRAPH
from literatim.recognition.base import Recogniser
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.recognition.ctc.recogniser import CtcRecogniser
from literatim.recognition.greedy import GREEDY_DECODERS, GreedyRecogniser
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.recognition.parseq.recogniser import ParseqRecogniser
from literatim.recognition.ppocr.recogniser import PpocrRecogniser


def open_recogniser(
    path: Path,
    name: str,
    threads: int = 1,
    device: str = "cpu",
    decode: str | None = None,
    refine: int | None = None,
) -> Recogniser[Any]:
    """Open what `model_folder` found."""
    is_ppocr = path.is_file() or (path / PPOCR_GRAPH).exists()
    config = None if is_ppocr else ModelConfig.load(path)
    if config and config.capabilities.detects:
        raise ModelError(f"{path}: this is a detector, which reads nothing; give it as --detector")
    if not (config and config.capabilities.modes) and (decode is not None or refine is not None):
        raise OptionError("decode and refine apply to PARSeq models only")
    if config is None:
        return PpocrRecogniser(path, name, device)
    method = config.decoding.method
    if method == "ctc":
        return CtcRecogniser(OnnxGraph(path, device), name)
    if method == "parseq":
        graphs = OnnxParseq(path, config, threads, device)
        return ParseqRecogniser(graphs, config, decode, refine, name)
    if method in GREEDY_DECODERS:
        return GreedyRecogniser(path, config, name, device)
    raise ModelError(f"{path}: decodes by {method!r}, which needs a later literatim")
