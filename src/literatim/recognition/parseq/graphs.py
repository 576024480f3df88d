"""PARSeq in ONNX Runtime: one graph encodes an image, and one takes any step of decoding."""

from pathlib import Path

import numpy as np

from literatim.imaging.load import Pixels
from literatim.models.config import DECODER_GRAPH, GRAPH, ModelConfig
from literatim.models.session import open_session, require_classes
from literatim.recognition.parseq.modes import DecoderInputs, DecoderOutputs, Floats

_INPUT_NAMES = ("tokens", "slots", "asked", "query_sees", "context_sees")  # of `DecoderInputs`
_AT_ONCE = 4  # crops in one run of the encoder; more would fall out of the processor's cache


def cache_names(kind: str, layers: int) -> list[str]:
    return [f"{kind}_{part}_{layer}" for layer in range(layers) for part in ("keys", "values")]


def is_large(config: ModelConfig) -> bool:
    """Whether one crop is work enough for all of the threads, as it is for a ViT."""
    return not config.capabilities.static_int8


class OnnxParseq:
    """PARSeq's two graphs."""

    def __init__(
        self, folder: Path, config: ModelConfig, threads: int, device: str = "cpu"
    ) -> None:
        self.classes, self.max_length = len(config.charset) + 1, config.decoding.max_length
        threads = threads if is_large(config) else 1
        self._encoder = open_session(folder / GRAPH, threads, device)
        self._decoder = open_session(folder / DECODER_GRAPH, threads, device)
        require_classes(self._decoder, self.classes, folder)
        # An int8 ViT takes one crop at a time: it scales activations by what it is given.
        self._at_once = 1 if self._encoder.get_inputs()[0].shape[0] == 1 else _AT_ONCE
        layers = len(self._encoder.get_outputs()) // 2
        self._names = [*cache_names("image", layers), *_INPUT_NAMES]
        self._names += cache_names("past", layers)
        self._used = {each.name for each in self._decoder.get_inputs()}

    def encode(self, pixels: Pixels) -> list[Floats]:
        runs = [
            self._encoder.run(None, {"pixels": pixels[start : start + self._at_once]})
            for start in range(0, len(pixels), self._at_once)
        ]
        return [np.concatenate(parts) for parts in zip(*runs, strict=True)]

    def decode_step(
        self, image: list[Floats], inputs: DecoderInputs, past: list[Floats] | None = None
    ) -> DecoderOutputs:
        if past is None:  # shaped like the image's keys and values, with no tokens
            past = [a[:, :, :0] if n % 2 else a[..., :0] for n, a in enumerate(image)]
        given = zip(self._names, (*image, *inputs, *past), strict=True)
        feed = {name: array for name, array in given if name in self._used}
        logits, x_positions, *context = self._decoder.run(None, feed)
        return DecoderOutputs(logits, x_positions, context)
