"""Finds lines of text with a DB model (Liao et al., 2020), which marks each line's shrunk core."""

import os
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.errors import ModelError
from literatim.imaging.quads import Quad
from literatim.models.hub import DETECTOR_DOWNLOAD, DETECTOR_NAME, PPOCR_GRAPH, PUBLISHED
from literatim.models.session import open_session

# These, and the input's scale of -1 to 1, are the settings that RapidOCR runs this model with.
PIXEL_THRESHOLD = 0.3
BOX_THRESHOLD = 0.5  # for the mean probability inside a region
UNCLIP_RATIO = 1.6
_SHORT_SIDE, _LONG_SIDE, _MAX_ZOOM, _GRID = 736, 1920, 2, 32  # of the network's input
_MIN_BOX_SIDE, _MAX_LINES = 3, 1000


class Detector:
    def __init__(self, file: str | os.PathLike[str] | None, threads: int, device: str) -> None:
        is_published = file is None or file == DETECTOR_NAME
        path = (
            PUBLISHED[DETECTOR_DOWNLOAD].fetch("--detector") if is_published else Path(file or "")
        )
        self._session = open_session(path / PPOCR_GRAPH if path.is_dir() else path, threads, device)
        inputs, outputs = self._session.get_inputs(), self._session.get_outputs()
        if len(inputs) != 1 or inputs[0].shape[1:2] != [3] or len(outputs[0].shape) != 4:
            raise ModelError(f"{path}: not a DB text detector, which maps an image to one channel")

    def find(self, image: Image.Image) -> list[Quad]:
        zoom = min(max(_SHORT_SIDE / min(image.size), 1), _MAX_ZOOM, _LONG_SIDE / max(image.size))
        width, height = (max(int(side * zoom / _GRID + 0.5), 1) * _GRID for side in image.size)
        rgb = np.asarray(image.resize((width, height), Image.Resampling.BILINEAR, reducing_gap=2))
        bgr = rgb.transpose(2, 0, 1)[None, ::-1].astype(np.float32, order="C") / 127.5 - 1
        probs = self._session.run(None, {self._session.get_inputs()[0].name: bgr})[0][0, 0]
        scale = np.divide(image.size, probs.shape[::-1])
        return [_clockwise((corners * scale).clip(0, image.size)) for corners in lines_in(probs)]


def lines_in(probs: NDArray[np.float32]) -> list[NDArray[np.float32]]:
    """Turn DB's probability map into the corners (4, 2) of a rectangle around each line."""
    cores = cv2.dilate((probs > PIXEL_THRESHOLD).astype(np.uint8), np.ones((2, 2), np.uint8))
    contours, _ = cv2.findContours(cores, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    lines = []
    for contour in sorted(contours, key=cv2.contourArea, reverse=True)[:_MAX_LINES]:
        centre, (width, height), angle = cv2.minAreaRect(contour)
        left, top, across, down = cv2.boundingRect(contour)
        inside = np.zeros((down, across), np.uint8)
        cv2.fillPoly(inside, [contour], 1, offset=(-left, -top))
        mean = probs[top : top + down, left : left + across][inside > 0].mean()
        if min(width, height) >= _MIN_BOX_SIDE and mean >= BOX_THRESHOLD:
            # Each side moves out by area over perimeter, as it was moved in for training.
            growth = UNCLIP_RATIO * width * height / (width + height)
            corners = cv2.boxPoints((centre, (width + growth, height + growth), angle))
            lines.append(np.asarray(corners, np.float32))
    return lines


def _clockwise(corners: NDArray[np.float64]) -> Quad:
    """Order corners clockwise, from the one whose next edge points most to the right."""
    outward = corners - corners.mean(0)
    corners = corners[np.argsort(np.arctan2(outward[:, 1], outward[:, 0]))]
    edges = np.roll(corners, -1, 0) - corners
    first = int((edges[:, 0] / np.maximum(np.hypot(*edges.T), 1e-6)).argmax())
    a, b, c, d = ((x, y) for x, y in np.roll(corners, -first, 0).round(1).tolist())
    return a, b, c, d
