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
    if not (content := _content(_planes(thumbnail))):
        return None
    left, top, right, bottom, _ = content
    x_scale, y_scale = size[0] / thumbnail.shape[1], size[1] / thumbnail.shape[0]
    margin = _KEPT * (bottom - top) * y_scale
    box = (
        max(left * x_scale - margin, 0),
        max(top * y_scale - margin, 0),
        min(right * x_scale + margin, size[0]),
        min(bottom * y_scale + margin, size[1]),
    )
    if min((box[2] - box[0]) / size[0], (box[3] - box[1]) / size[1]) > _WORTH_IT:
        return None
    return box


def is_one_mark(thumbnail: Pixels) -> bool:
    """Whether the content is one bar or dot: its middle is all ink."""
    if not (content := _content(planes := _planes(thumbnail))):
        return False
    left, top, right, bottom, contrast = content
    width, height = right - left, bottom - top
    middle = planes[
        :, top + height // 3 : bottom - height // 3, left + width // 4 : right - width // 4
    ]
    from_ground = np.abs(middle.mean(axis=(1, 2)) - planes[:, 0, 0]).max()
    return bool(np.ptp(middle, axis=(1, 2)).max() < 0.4 * contrast < from_ground)


def _planes(thumbnail: Pixels) -> Pixels:
    return np.ascontiguousarray(thumbnail.transpose(2, 0, 1))


def _content(planes: Pixels) -> tuple[int, int, int, int, int] | None:
    """Its left, top, right and bottom edge, and its contrast."""
    across = np.ptp(planes, axis=2).max(axis=0)
    down = np.ptp(planes, axis=1).max(axis=0)
    contrast = min(int(across.max()), int(down.max()))
    if contrast < _MIN_CONTRAST:
        return None
    top, bottom = _extent(across > _PLAIN * contrast)
    left, right = _extent(down > _PLAIN * contrast)
    return left, top, right, bottom, contrast


def _extent(busy: NDArray[np.bool_]) -> tuple[int, int]:
    return int(busy.argmax()), len(busy) - int(busy[::-1].argmax())
