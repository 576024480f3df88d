"""Finds plain margins, so that text cut loosely fills the input like text cut tightly."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

_MIN_CONTRAST = 40
_PLAIN = 0.15  # a row or column is plain if it varies by less than this share of the contrast
_KEPT = 0.15  # the margin that stays, in heights of the content
_WORTH_IT = 0.75  # trim only if less than this share of a side remains


def content_box(thumbnail: Pixels, size: tuple[int, int]) -> Box | None:
    """The box to keep of an image of `size`, judged by its thumbnail, or None for all of it."""
    planes = np.ascontiguousarray(thumbnail.transpose(2, 0, 1))
    across = np.ptp(planes, axis=2).max(axis=0)
    down = np.ptp(planes, axis=1).max(axis=0)
    contrast = min(int(across.max()), int(down.max()))
    if contrast < _MIN_CONTRAST:
        return None
    top, bottom = _extent(across > _PLAIN * contrast)
    left, right = _extent(down > _PLAIN * contrast)
    x_scale, y_scale = size[0] / len(down), size[1] / len(across)
    margin = _KEPT * (bottom - top) * y_scale
    box = (
        max(left * x_scale - margin, 0),
        max(top * y_scale - margin, 0),
        min(right * x_scale + margin, size[0]),
        min(bottom * y_scale + margin, size[1]),
    )
    if min((box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1]) > _WORTH_IT:
        return None
    if _is_solid(planes[:, top:bottom, left:right], contrast):
        return None  # only its place in the crop tells a dash from an underscore or a dot
    return box


def _extent(busy: NDArray[np.bool_]) -> tuple[int, int]:
    return int(busy.argmax()), len(busy) - int(busy[::-1].argmax())


def _is_solid(planes: Pixels, contrast: int) -> bool:
    """Whether the content is one bar or dot: even along its middle row and its middle column."""
    _, height, width = planes.shape
    row = planes[:, height // 2, width // 4 : width - width // 4]
    column = planes[:, height // 3 : height - height // 3, width // 2]
    return max(np.ptp(row, axis=1).max(), np.ptp(column, axis=1).max()) < 0.4 * contrast
