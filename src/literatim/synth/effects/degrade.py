"""What lens, sensor and codec do to a crop, in amounts that leave its text legible."""

import math
import random

import cv2
import numpy as np
from cv2.typing import MatLike

from literatim.imaging.load import Pixels

FAINT = 25  # grey levels of contrast, at which the text lives in hue alone
_MIN_CAP = 6.5  # pixels; smaller capitals can't be told apart
_NOISE = np.random.default_rng(0).standard_normal(1 << 18, np.float32)


def degrade(pixels: Pixels, cap: float, contrast: float, rng: random.Random) -> Pixels:
    """Blur, shrink, add noise and compress, at random.

    `cap` is the height of a capital in pixels. The result may be smaller than the input.
    """
    if rng.random() < 0.15:
        return pixels
    image: MatLike = pixels
    worst_quality = 25
    if contrast <= FAINT:  # JPEG keeps hue at half the resolution, and coarsely
        cap, worst_quality = cap / 3, 85
    kind = rng.random()
    if kind < 0.42:
        sigma = max(cap * rng.triangular(0.01, 0.125, 0.03), 0.3)
        side = 2 * math.ceil(2 * sigma) + 1
        image = cv2.GaussianBlur(image, (side, side), sigma)
    elif kind < 0.52:
        image = shake(image, cap * rng.uniform(0.08, 0.27), rng)
    if cap > _MIN_CAP and rng.random() < 0.45:
        scale = rng.triangular(_MIN_CAP, cap, min(10, cap)) / cap
        size = [max(round(side * scale), 2) for side in image.shape[1::-1]]
        if scale < 0.55:
            image = cv2.blur(image, (2, 2) if scale > 0.36 else (3, 3))
        image = cv2.resize(image, size)
    if rng.random() < 0.1:
        image = _sharpen(image, rng.uniform(0.5, 2))
    if rng.random() < 0.55:
        image = add_noise(image, contrast * rng.triangular(0, 0.11, 0.01), rng)
    if rng.random() < 0.4:
        image = compress(image, rng.randint(worst_quality, 92))
    return np.asarray(image, np.uint8)


def recede(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    """Make text look far off, shaken or out of focus, at the edge of what can be read."""
    image: MatLike = pixels
    sigma = cap * rng.triangular(0.06, 0.155, 0.1)
    if rng.random() < 0.25:
        image, sigma = shake(image, 3 * sigma, rng), 0.55 * sigma
    sigma = max(sigma, 0.3)
    image = cv2.GaussianBlur(image, (0, 0), sigma, sigmaY=sigma * rng.uniform(0.75, 1.2))
    scale = min(rng.triangular(5.5, 16, 7.5) / cap, 1)
    image = cv2.resize(image, [max(round(side * scale), 2) for side in image.shape[1::-1]])
    if rng.random() < 0.25:
        image = _sharpen(image, rng.uniform(0.5, 2.5))
    image = add_noise(image, float(cv2.meanStdDev(image)[1].mean()) * rng.uniform(0, 0.2), rng)
    return np.asarray(compress(image, rng.randint(45, 95)), np.uint8)


def _sharpen(image: MatLike, amount: float) -> MatLike:
    """Sharpen as cameras do, which leaves halos."""
    return cv2.addWeighted(image, 1 + amount, cv2.blur(image, (3, 3)), -amount, 0)


def add_noise(image: MatLike, deviation: float, rng: random.Random) -> MatLike:
    start = rng.randrange(len(_NOISE) // 2)
    source = _NOISE[start:] if image.size <= len(_NOISE) // 2 else np.resize(_NOISE, image.size)
    noise = source[: image.size].reshape(image.shape)
    if rng.random() < 0.5:
        noise = cv2.merge([source[: image.size // 3].reshape(image.shape[:2])] * 3)  # type: ignore[assignment]
    return cv2.addWeighted(image, 1, noise, deviation, 0, dtype=cv2.CV_8U)


def compress(image: MatLike, quality: int) -> MatLike:
    _, encoded = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, quality))
    decoded = cv2.imdecode(encoded, cv2.IMREAD_COLOR)
    assert decoded is not None
    return decoded


def shake(image: MatLike, length: float, rng: random.Random) -> MatLike:
    """Blur along a straight movement of `length` pixels."""
    reach = max(round(length / 2), 1)
    angle = rng.gauss(0, 0.8)
    x, y = round(reach * math.cos(angle)), round(reach * math.sin(angle))
    kernel = np.zeros((2 * reach + 1, 2 * reach + 1), np.float32)
    cv2.line(kernel, (reach - x, reach - y), (reach + x, reach + y), 1)
    return cv2.filter2D(image, -1, kernel / kernel.sum())
