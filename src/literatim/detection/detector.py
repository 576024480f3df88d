"""Finds lines of text with our own detector, at every size and in an image of any extent."""

import itertools
from pathlib import Path

import numpy as np
from PIL import Image

from literatim.deadline import check_deadline
from literatim.detection.base import Detection
from literatim.detection.cores import GRID, STRIDE, THICKEST, UNIT_THICKNESS
from literatim.detection.tracing import CoreMaps, Plane
from literatim.errors import ModelError
from literatim.models.config import GRAPH, ModelConfig
from literatim.models.session import open_session

_TILE, _OVERLAP = 1280, 64  # pixels
_STEP = 3  # from one level of the pyramid to the next
_HANDOVER = (9.0, 12.0)  # thicknesses in a coarser level's pixels, over which it takes over
_PLAIN = 6  # grey levels, within which a tile is blank


class CoreDetector:
    """Tiles and levels are joined as maps, so no line is lost or doubled between them."""

    def __init__(self, folder: Path, threads: int, device: str) -> None:
        if not ModelConfig.load(folder).capabilities.detects:
            raise ModelError(f"{folder}: this is a recogniser, and no detector; give it as --model")
        self._session = open_session(folder / GRAPH, threads, device)

    def find(self, image: Image.Image) -> list[Detection]:
        return self._maps(image).lines()

    def _maps(self, image: Image.Image) -> CoreMaps:
        """Run the network on each level of a pyramid. Each adds the text too large for the last."""
        maps, scale = CoreMaps(*self._tiled(image)), 1
        while min(image.size) >= 0.8 * THICKEST:
            image, scale = image.reduce(_STEP), scale * _STEP
            cores, thickness = self._tiled(image)
            cores *= ((thickness - _HANDOVER[0]) / (_HANDOVER[1] - _HANDOVER[0])).clip(0, 1)
            maps.add_coarser(CoreMaps(cores, scale * thickness), scale)
        return maps

    def _tiled(self, image: Image.Image) -> tuple[Plane, Plane]:
        width, height = (-(-side // GRID) * GRID for side in image.size)
        cores, thickness = np.zeros((2, height // STRIDE, width // STRIDE), np.float32)
        for top, left in itertools.product(range(0, height, _TILE), range(0, width, _TILE)):
            check_deadline()
            x, y = max(left - _OVERLAP, 0), max(top - _OVERLAP, 0)
            right, bottom = np.minimum(np.add((left, top), _TILE + _OVERLAP), image.size).tolist()
            tile = np.asarray(image.crop((x, y, right, bottom)))
            if tile.max() - tile.min() < _PLAIN:
                continue
            padded = np.pad(tile, (*((0, -side % GRID) for side in tile.shape[:2]), (0, 0)), "edge")
            maps = self._session.run(None, {"pixels": padded[None]})[0][0]
            size = _TILE // STRIDE
            logits, logs = maps[:, (top - y) // STRIDE :, (left - x) // STRIDE :][:, :size, :size]
            place = np.s_[
                top // STRIDE : (top + _TILE) // STRIDE, left // STRIDE : (left + _TILE) // STRIDE
            ]
            cores[place] = 0.5 + 0.5 * np.tanh(logits / 2)
            thickness[place] = UNIT_THICKNESS * np.exp(logs.clip(-2, 2))
        cores *= ((1.25 * THICKEST - thickness) / (0.25 * THICKEST)).clip(0, 1)
        inside = np.s_[: -(-image.height // STRIDE), : -(-image.width // STRIDE)]
        return cores[inside], np.maximum(thickness[inside], 1)
