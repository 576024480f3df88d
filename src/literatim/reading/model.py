"""A model as reading sees it: a config, and a function from pixels to class scores."""

from pathlib import Path
from typing import Protocol

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from literatim.errors import ModelError
from literatim.imaging.load import Pixels
from literatim.reading.config import GRAPH, ModelConfig


class Model(Protocol):
    @property
    def config(self) -> ModelConfig: ...

    def run(self, pixels: Pixels) -> NDArray[np.float32]:
        """(batch, height, width, 3) to probabilities (batch, rows, frames, classes)."""


class OnnxModel:
    """Each call runs on its caller's thread. Crops are small, so threads do best on one each."""

    def __init__(self, folder: Path) -> None:
        self.config = ModelConfig.load(folder)
        try:
            self._session = open_session((folder / GRAPH).read_bytes())
        except Exception as error:  # ONNX Runtime's errors share no other base
            raise ModelError(f"{folder / GRAPH}: can't be opened ({error})") from None
        classes = self._session.get_outputs()[0].shape[-1]
        if classes != len(self.config.charset) + 1:
            raise ModelError(f"{folder}: the charset in its config does not fit {GRAPH}")

    def run(self, pixels: Pixels) -> NDArray[np.float32]:
        return self._session.run(None, {"pixels": pixels})[0]


def open_session(graph: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
