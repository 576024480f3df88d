"""Varies a real crop, so that a few thousand of them can be shown many times."""

import math
import random

import cv2
import numpy as np
from cv2.typing import MatLike

from literatim.imaging.load import Pixels
from literatim.synth.effects.degrade import degrade, recede
from literatim.synth.effects.occlusions import occlude, shade_part
from literatim.synth.effects.shapes import clouds

_SHARP = 0.3  # of a crop's deviation, lost to a slight blur
_SHADED = 0.16  # of the hard crops


def augment(pixels: Pixels, rng: random.Random, max_height: int = 48, hard: bool = False) -> Pixels:
    """Vary a real crop at random.

    A `hard` one is bent further, and if it is sharp enough to bear it, blurred or hindered.
    """
    image: MatLike = pixels
    if image.shape[0] > max_height:
        width = max(round(image.shape[1] * max_height / image.shape[0]), 1)
        image = cv2.resize(image, (width, max_height), interpolation=cv2.INTER_AREA)
    cap = 0.5 * image.shape[0]
    # In a squat crop the letters may be far smaller than its height suggests.
    clear = hard and image.shape[1] > 3 * cap and _is_sharp(image)
    if hard or rng.random() < 0.8:
        image = _recut(image, rng, hard)
    if rng.random() < 0.5:
        image = np.ascontiguousarray(image[:, :, rng.sample(range(3), 3)])
    if rng.random() < 0.6:
        curve = 255 * np.linspace(0, 1, 256) ** math.exp(rng.gauss(0, 0.35))
        image = cv2.LUT(image, (255 - curve if rng.random() < 0.45 else curve).astype(np.uint8))
    result = np.asarray(image, np.uint8)
    if hard and rng.random() < _SHADED:
        return shade_part(result, rng)
    if clear and (kind := rng.random()) < 0.6:
        cap = max(cap, 16)
        return recede(result, cap, rng) if kind < 0.3 else occlude(result, cap, rng)
    if rng.random() < 0.35:
        return degrade(result, cap, 2.5 * float(result[::2, ::2, 1].std()), rng)
    return result


def _is_sharp(image: MatLike) -> bool:
    grey = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    detail = grey - cv2.GaussianBlur(grey, (0, 0), len(grey) / 20)
    return len(grey) >= 20 and grey.std() > 20 and detail.std() > _SHARP * grey.std()


def _recut(image: MatLike, rng: random.Random, hard: bool) -> MatLike:
    """Show the same text from another angle, on a slight arc, with other margins."""
    height, width = image.shape[:2]
    shear = rng.gauss(0, 0.16 if hard else 0.1) * height
    steep = hard and rng.random() < 0.25
    slope = rng.gauss(0, 0.2 if steep else 0.04) * min(width, 4 * height)
    arched = not steep and rng.random() < (0.25 if hard else 0.15)
    arch = rng.gauss(0, 0.13 if hard else 0.09) * min(width, 4 * height) if arched else 0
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
    if hard:  # each letter in other proportions
        grain, reach = height * rng.uniform(0.25, 0.6), rng.uniform(0.02, 0.07)
        for source in (source_x, source_y):
            source += clouds(len(source), source.shape[1], grain * zoom, rng) * grain * reach
    return cv2.remap(image, source_x, source_y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
