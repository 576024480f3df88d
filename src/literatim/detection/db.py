"""Finds lines with a DB model (Liao et al., 2020), such as PP-OCR's, which marks shrunk cores."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.detection.base import MAX_REGIONS, Detection
from literatim.errors import ModelError
from literatim.imaging.morphology import components
from literatim.imaging.ribbons import Ribbon, main_direction
from literatim.models.hub import PPOCR_GRAPH, PPOCR_SETTINGS
from literatim.models.session import open_session

_SHORT_SIDE, _LONG_SIDE, _MAX_ZOOM, _GRID = 736, 1920, 2, 32  # of the network's input
_MIN_BOX_SIDE = 3


@dataclass(frozen=True)
class DbSettings:
    """The defaults, for a lone ONNX file, are those that RapidOCR runs its export with."""

    mean: tuple[float, ...] = (0.5, 0.5, 0.5)
    std: tuple[float, ...] = (0.5, 0.5, 0.5)
    thresh: float = 0.3
    box_thresh: float = 0.5  # for the mean probability inside a region
    unclip_ratio: float = 1.6

    @classmethod
    def load(cls, path: Path) -> "DbSettings":
        """Read an `inference.yml`."""
        import yaml

        try:
            settings = yaml.safe_load(path.read_bytes())
            steps = settings["PreProcess"]["transform_ops"]
            [scaling] = (step["NormalizeImage"] for step in steps if "NormalizeImage" in step)
            mean, std = (tuple(map(float, scaling[key])) for key in ("mean", "std"))
            keys = ("thresh", "box_thresh", "unclip_ratio")
            return cls(mean, std, *(float(settings["PostProcess"][key]) for key in keys))
        except (yaml.YAMLError, KeyError, TypeError, ValueError) as error:
            raise ModelError(f"{path}: not the settings of a DB detector ({error!r})") from None


class DbDetector:
    def __init__(self, graph: Path, threads: int, device: str) -> None:
        self._session = open_session(graph, threads, device)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or inputs[0].shape[1:2] != [3] or len(outputs[0].shape) != 4:
            raise ModelError(f"{graph}: not a DB text detector, which maps an image to one channel")
        own = graph.with_name(PPOCR_SETTINGS)
        has_own = graph.name == PPOCR_GRAPH and own.is_file()
        self._settings = DbSettings.load(own) if has_own else DbSettings()

    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]:
        zoom = min(max(_SHORT_SIDE / min(image.size), 1), _MAX_ZOOM, _LONG_SIDE / max(image.size))
        width, height = (max(int(side * zoom / _GRID + 0.5), 1) * _GRID for side in image.size)
        resized = image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2)
        rgb = np.asarray(resized.convert("RGB"))
        bgr = rgb.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 255
        mean, std = np.array((self._settings.mean, self._settings.std), np.float32)[..., None, None]
        given = {self._session.get_inputs()[0].name: (bgr - mean) / std}
        probs = self._session.run(None, given)[0][0, 0]
        across, down = np.divide(image.size, probs.shape[::-1])
        lines = lines_in(probs, self._settings)
        return [Detection(n.ribbon.mapped(((across, 0, 0), (0, down, 0))), n.score) for n in lines]


def lines_in(probs: NDArray[np.float32], settings: DbSettings) -> list[Detection]:
    """Turn DB's probability map into a rectangle around each line."""
    lines = []
    for cells in sorted(components(probs > settings.thresh), key=len, reverse=True)[:MAX_REGIONS]:
        points, score = cells + np.float64(0.5), float(probs[cells[:, 1], cells[:, 0]].mean())
        boxes = (Ribbon.around(points, way) for way in (np.array((1.0, 0)), main_direction(points)))
        box = min(boxes, key=lambda each: each.length * each.thickness)
        length, thickness = box.length + 1, box.thickness + 1
        if min(length, thickness) >= _MIN_BOX_SIDE and score >= settings.box_thresh:
            # Each side moves out by area over perimeter, as it was moved in for training.
            growth = (settings.unclip_ratio * length * thickness / (length + thickness) + 1) / 2
            box = box.grown(growth / box.thickness, growth / box.thickness)
            is_tall = box.thickness > 2 * box.length
            lines.append(Detection(box.turned(90) if is_tall else box, score))
    return lines
