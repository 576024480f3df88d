"""A CTC network as reading sees it: a config, and a function from pixels to probabilities."""

from pathlib import Path
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels
from literatim.models.config import GRAPH, ModelConfig
from literatim.models.session import open_session, require_classes


class Graph(Protocol):
    @property
    def config(self) -> ModelConfig: ...

    def run(self, pixels: Pixels) -> NDArray[np.float32]:
        """(batch, height, width, 3) to probabilities (batch, rows, frames, classes)."""


class OnnxGraph:
    """A model folder's graph. It runs on its caller's thread, since crops are small."""

    def __init__(self, folder: Path, device: str = "cpu") -> None:
        self.config = ModelConfig.load(folder)
        self._session = open_session(folder / GRAPH, device=device)
        require_classes(self._session, len(self.config.charset) + 1, folder)

    def run(self, pixels: Pixels) -> NDArray[np.float32]:
        return self._session.run(None, {"pixels": pixels})[0]
