"""Opens the detector that a user names."""

import os
from functools import cached_property
from pathlib import Path

from PIL import Image

from literatim._util.threads import SERIAL, Executor
from literatim.detection.base import Detection, Detector
from literatim.detection.db import DbDetector
from literatim.detection.detector import CoreDetector
from literatim.errors import ModelError
from literatim.models.config import BUNDLED_DETECTOR
from literatim.models.hub import DETECTOR_DOWNLOAD, DETECTOR_NAME, PPOCR_GRAPH, PUBLISHED


def detector_path(detector: str | os.PathLike[str] | None) -> Path:
    """Find a detector's folder or file, downloading it if need be."""
    if detector == DETECTOR_NAME:
        return PUBLISHED[DETECTOR_DOWNLOAD].fetch("--detector")
    if not (path := Path(detector or BUNDLED_DETECTOR)).exists():
        raise ModelError(f"{path}: no such detector; expected a folder, an .onnx file, or ppocr")
    return path / PPOCR_GRAPH if (path / PPOCR_GRAPH).exists() else path


def open_detector(detector: str | os.PathLike[str] | None, threads: int, device: str) -> Detector:
    path = detector_path(detector)
    return CoreDetector(path, device) if path.is_dir() else DbDetector(path, threads, device)


class BundledDetector:
    """Opens the bundled detector at its first use, which most crops never come to."""

    def __init__(self, device: str) -> None:
        self._device = device

    @cached_property
    def _detector(self) -> CoreDetector:
        return CoreDetector(BUNDLED_DETECTOR, self._device)

    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]:
        return self._detector.find(image, executor)
