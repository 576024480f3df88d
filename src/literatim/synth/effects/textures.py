"""Patches of photos and of generated patterns, to paint behind and inside the letters."""

import random
from pathlib import Path

import cv2
import numpy as np

from literatim.errors import DataError
from literatim.imaging.files import find_images
from literatim.imaging.load import Pixels, load_image
from literatim.synth.fonts.layout import Floats

_SIDE = 256
_MAX_PHOTO_SIDE = 512


class Textures:
    def __init__(self, photos: Path | None = None) -> None:
        generator = np.random.default_rng(0)
        self._tiles = [_pattern(generator) for _ in range(48)]
        if photos:
            paths = list(find_images(photos)) if photos.is_dir() else []
            if not paths:
                raise DataError(f"{photos}: expected a folder of background photos")
            self._tiles += [_photo(path) for path in paths]

    def patch(self, rng: random.Random, height: int, width: int) -> Floats:
        """(3, height, width), from 0 to 255."""
        tile = rng.choice(self._tiles)
        zoom = min(rng.uniform(0.3, 2), tile.shape[0] / height, tile.shape[1] / width)
        rows, columns = max(int(height * zoom), 1), max(int(width * zoom), 1)
        y, x = rng.randint(0, tile.shape[0] - rows), rng.randint(0, tile.shape[1] - columns)
        patch = cv2.resize(tile[y : y + rows, x : x + columns], (width, height))
        return patch.transpose(2, 0, 1).astype(np.float32, order="C")


def _photo(path: str) -> Pixels:
    image = load_image(path)
    image.thumbnail((_MAX_PHOTO_SIDE, _MAX_PHOTO_SIDE))
    return np.asarray(image)


def _pattern(generator: np.random.Generator) -> Pixels:
    """Clouds, grain, stripes, checks or bricks, between two colours."""
    y, x = np.mgrid[:_SIDE, :_SIDE]
    period = generator.integers(4, 28)
    kind = generator.integers(7)
    if kind == 0:
        angle = generator.choice((0, np.pi / 2, generator.uniform(0, np.pi)))
        field = np.sin((x * np.cos(angle) + y * np.sin(angle)) * 2 * np.pi / period)
    elif kind == 1:
        field = (x // period + y // period) % 2
    elif kind == 2:
        field = (y % period < 2) | ((x + y // period * period) % (2 * period) < 2)
    else:
        cells = np.exp(generator.uniform(2, 5.5) + generator.normal(0, 0.5, 2)).astype(int) + 2
        field = cv2.resize(generator.normal(size=cells), (_SIDE, _SIDE), interpolation=2)
    field = field + generator.normal(0, generator.uniform(0, 0.15), field.shape)
    share = ((field - field.min()) / np.ptp(field))[:, :, None]
    dark, light = generator.uniform(0, 140, 3), generator.uniform(110, 255, 3)
    return (dark + (light - dark) * share).astype(np.uint8)
