"""Looks at the flat scene from somewhere, and cuts the crop out of that view."""

import math
import random
from dataclasses import dataclass

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.scene import Scene
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.layout import Floats

HEIGHT = 40
_RISE, _STEEP_RISE = 1.7 * CAP, 2.5 * CAP  # the most by which a row climbs from end to end


@dataclass(frozen=True)
class CameraView:
    ink: Floats  # (height, width), coverage from 0 to 1
    ornament: Floats | None
    boxes: Floats  # (characters, 4): left, top, right, bottom
    cap: float  # pixels in a capital's height, or in its width where that limits legibility


def photograph(scene: Scene, rng: random.Random) -> CameraView:
    left, top, right, bottom = scene.box
    width = right - left
    stretch = min(max(math.exp(rng.gauss(-0.14, 0.2)), 0.48), 1.5)
    shear, turn, recede = 0.0, rng.gauss(0, 0.012), 0.0
    if rng.random() < 0.1:  # extended lettering, or a wall seen nearly edge on
        stretch = rng.choice((rng.uniform(0.36, 0.6), rng.uniform(1.2, 1.9)))
    kind = 0 if scene.steep else rng.random()
    if kind < 0.4:
        shear, turn, recede = rng.gauss(0, 0.14), rng.gauss(0, 0.05), rng.gauss(0, 0.15)
    if kind < 0.12:
        shear, turn, recede = rng.gauss(0, 0.25), rng.uniform(-0.6, 0.6), rng.gauss(0, 0.3)
    if scene.steep:
        turn *= rng.uniform(1, 1.6)
    # A long row turned far would leave letters too small for its crop.
    rise = _STEEP_RISE if scene.steep else _RISE
    steepest = math.asin(min(rise / (width * stretch), 1))
    turn = min(max(turn, -steepest), steepest)
    cos, sin = math.cos(turn), math.sin(turn)
    if rng.random() < 0.4:  # a wall seen from the side keeps its verticals upright
        linear = (stretch * cos, shear / 2, stretch * sin, 1.0)
    else:
        linear = (stretch * cos, shear * cos - sin, stretch * sin, shear * sin + cos)
    depth = min(max(recede, -0.6), 0.6) / max(width, 2 * CAP)
    view = np.array(((*linear[:2], 0), (*linear[2:], 0), (depth, 0, 1)))
    view = view @ _shift(-(left + right) / 2, -(top + bottom) / 2)

    corners = cv2.perspectiveTransform(scene.quads, view)
    boxes = np.concatenate((corners.min(axis=1), corners.max(axis=1)), axis=1)
    (x0, y0), (x1, y1) = boxes[:, :2].min(axis=0).tolist(), boxes[:, 2:].max(axis=0).tolist()
    x0, x1 = x0 - scene.margins[0] * stretch, x1 + scene.margins[2] * stretch
    y0, y1 = y0 - scene.margins[1], y1 + scene.margins[3]
    scale = HEIGHT / (y1 - y0)
    size = (max(round((x1 - x0) * scale), 4), HEIGHT)
    matrix = np.diag((scale, scale, 1)) @ _shift(-x0, -y0) @ view

    def project(mask: Pixels) -> Floats:
        smooth = cv2.blur(mask, (2, 2)) if scale * stretch < 0.6 else mask  # against aliasing
        warped = cv2.warpPerspective(smooth, matrix, size)
        return np.multiply(warped, 1 / 255, dtype=np.float32)

    boxes = (boxes - np.array((x0, y0, x0, y0), np.float32)) * np.float32(scale)
    ornament = None if scene.ornament is None else project(scene.ornament)
    return CameraView(project(scene.ink), ornament, boxes, CAP * scale * min(stretch + 0.15, 1))


def _shift(x: float, y: float) -> np.ndarray:
    return np.array(((1, 0, x), (0, 1, y), (0, 0, 1)))
