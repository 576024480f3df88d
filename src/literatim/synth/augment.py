"""Varies a real crop, so that a few thousand of them can be shown many times."""

import math
import random

import cv2
import numpy as np
from cv2.typing import MatLike

from literatim.imaging.load import Pixels
from literatim.synth.degrade import degrade


def augment(pixels: Pixels, rng: random.Random, max_height: int = 48) -> Pixels:
    image: MatLike = pixels
    if image.shape[0] > max_height:
        width = max(round(image.shape[1] * max_height / image.shape[0]), 1)
        image = cv2.resize(image, (width, max_height), interpolation=cv2.INTER_AREA)
    cap = 0.5 * image.shape[0]
    if rng.random() < 0.8:
        image = _recut(image, rng)
    if rng.random() < 0.5:
        image = np.ascontiguousarray(image[:, :, rng.sample(range(3), 3)])
    if rng.random() < 0.6:
        curve = 255 * np.linspace(0, 1, 256) ** math.exp(rng.gauss(0, 0.35))
        image = cv2.LUT(image, (255 - curve if rng.random() < 0.45 else curve).astype(np.uint8))
    result = np.asarray(image, np.uint8)
    if rng.random() < 0.35:
        return degrade(result, cap, 2.5 * float(result[::2, ::2, 1].std()), rng)
    return result


def _recut(image: MatLike, rng: random.Random) -> MatLike:
    """The same text from another angle, on a slight arc, with other margins."""
    height, width = image.shape[:2]
    shear = rng.gauss(0, 0.1) * height
    slope = rng.gauss(0, 0.04) * min(width, 4 * height)
    arch = rng.gauss(0, 0.09) * min(width, 4 * height) if rng.random() < 0.15 else 0
    left, top, right, bottom = (rng.triangular(-0.05, 0.18, 0) * height for _ in range(4))
    left, right = left + abs(shear) / 2, right + abs(shear) / 2
    top, bottom = top + abs(slope) / 2 + max(arch, 0), bottom + abs(slope) / 2 + max(-arch, 0)
    zoom = max(32 / height, 1)  # resampling a small crop at its own size would blur it
    columns = round((left + width + right) * zoom * math.exp(rng.gauss(0, 0.15)))
    x = np.linspace(-left, width - 1 + right, max(columns, 2), dtype=np.float32)
    rows = round((top + height + bottom) * zoom)
    y = np.linspace(-top, height - 1 + bottom, max(rows, 2), dtype=np.float32)[:, None]
    across = x / width - 0.5
    source_x = x + shear * (y / height - 0.5)
    source_y = y + slope * across + arch * (1 - 4 * across**2)
    return cv2.remap(image, source_x, source_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
