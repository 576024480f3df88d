"""Random shapes that are no letters."""

import random

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.fonts.layout import Floats

_SIDE = 256
_NOISE = np.random.default_rng(1).standard_normal((_SIDE, _SIDE), np.float32)


def clouds(height: int, width: int, grain: float, rng: random.Random) -> Floats:
    """Smooth noise with a deviation of about 1, whose features are `grain` pixels across."""
    rows, columns = (min(int(side / grain) + 2, _SIDE) for side in (height, width))
    y, x = rng.randint(0, _SIDE - rows), rng.randint(0, _SIDE - columns)
    cells = _NOISE[y : y + rows, x : x + columns]
    return np.asarray(cv2.resize(cells, (width, height), interpolation=cv2.INTER_CUBIC), np.float32)


def emblem(height: int, width: int, rng: random.Random) -> Pixels:
    """A figure, a badge or a flag, with some detail inside it."""
    y, x = np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)
    kind = rng.random()
    outside = np.maximum(abs(x), abs(y)) if kind < 0.2 else np.hypot(x, y)
    if kind > 0.4:
        outside = outside + 0.3 * clouds(height, width, rng.uniform(4, 9), rng) + 0.15
    detail = clouds(height, width, rng.uniform(2, 6), rng) * rng.uniform(20, 170)
    return ((outside < 0.95) * (detail + rng.uniform(150, 300)).clip(0, 255)).astype(np.uint8)
