"""Finds plain margins, so that text cut loosely fills the input like text cut tightly.

A margin is plain only if nothing in it stands out from the image's noise. The strongest contrast
says nothing of that: letters in shade, pale letters and letters beside a glint are ink too.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels

Box: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom

_MIN_CONTRAST = 40
_STEP = 2  # pixels between the two that are compared, so that blurred edges count too
_MIN_EDGE = 2  # grey levels; anything more is an edge, in an image with no noise
_NOISE_PEAK = 5.5  # the largest difference that noise makes, as a multiple of `_noise`
_QUIET = 0.1  # the share of columns that are taken to hold nothing but noise
_MAX_EDGE = 0.15  # of the contrast; anything more is an edge, however noisy the image
# In heights of the content:
_KEPT = 0.15  # the margin that stays
_WIDEST_STROKE = 0.5  # a plain strip that is narrower may be the stem of an I, or the bar of a T
_LONE_LETTER = 1.5  # wider content has no bar that runs its whole width
_WORTH_IT = 0.75  # trim only if less than this share of a side remains


class _Edges(NamedTuple):
    """The strongest difference between neighbours, in each row and in each column."""

    rows: NDArray[np.int16]
    columns: NDArray[np.int16]

    @classmethod
    def of(cls, planes: NDArray[np.int16]) -> "_Edges":
        sideways = np.abs(planes[:, :, _STEP:] - planes[:, :, :-_STEP]).max(axis=0)
        downwards = np.abs(planes[:, _STEP:] - planes[:, :-_STEP]).max(axis=0)
        rows, columns = sideways.max(axis=1), downwards.max(axis=0)
        # A stem that fills its column does not vary along it, but differs from the next column.
        middle = slice(_STEP // 2, -_STEP // 2)
        np.maximum(rows[middle], downwards.max(axis=1), out=rows[middle])
        np.maximum(columns[middle], sideways.max(axis=0), out=columns[middle])
        return cls(rows, columns)

    @property
    def contrast(self) -> int:
        return int(self.rows.max())

    def bounds(self, threshold: float) -> tuple[int, int, int, int]:
        """Left, top, right and bottom of all edges above the threshold."""
        top, bottom = _extent(self.rows > threshold)
        left, right = _extent(self.columns > threshold)
        return left, top, right, bottom


def content_box(thumbnail: Pixels, size: tuple[int, int]) -> Box | None:
    """The box to keep of an image of `size`, judged by its thumbnail, or None for all of it."""
    planes = _planes(thumbnail)
    edges = _Edges.of(planes)
    obvious = _MAX_EDGE * edges.contrast
    # Most crops are full of obvious edges, and need no estimate of their noise.
    if edges.contrast < _MIN_CONTRAST or not _box_around(edges, obvious, size):
        return None
    return _box_around(edges, min(obvious, _MIN_EDGE + _NOISE_PEAK * _noise(planes)), size)


def is_one_mark(thumbnail: Pixels) -> bool:
    """Whether the content is one bar or dot: its middle is all ink."""
    planes = _planes(thumbnail)
    contrast = int(np.ptp(planes, axis=(1, 2)).max())
    edges = _Edges.of(planes)
    left, top, right, bottom = edges.bounds(_MAX_EDGE * edges.contrast)
    width, height = right - left, bottom - top
    middle = planes[
        :, top + height // 3 : bottom - height // 3, left + width // 4 : right - width // 4
    ]
    from_ground = np.abs(middle.mean(axis=(1, 2)) - planes[:, 0, 0]).max()
    return bool(np.ptp(middle, axis=(1, 2)).max() < 0.4 * contrast < from_ground)


def _box_around(edges: _Edges, threshold: float, size: tuple[int, int]) -> Box | None:
    """The edges above `threshold` and a margin, or None if that is most of the image."""
    width, height = size
    scales = (width / len(edges.columns), height / len(edges.rows)) * 2
    left, top, right, bottom = (
        side * scale for side, scale in zip(edges.bounds(threshold), scales, strict=True)
    )
    margin, stroke = _KEPT * (bottom - top), _WIDEST_STROKE * (bottom - top)
    bar = stroke if width < _LONE_LETTER * height else margin
    box = (
        left - margin if left > stroke else 0,
        top - margin if top > bar else 0,
        right + margin if width - right > stroke else width,
        bottom + margin if height - bottom > bar else height,
    )
    remaining = min((box[2] - box[0]) / width, (box[3] - box[1]) / height)
    return None if remaining > _WORTH_IT else box


def _noise(planes: NDArray[np.int16]) -> float:
    """The mean diagonal detail of the quietest columns. Gradients and straight edges have none."""
    steps = planes[1, _STEP:] - planes[1, :-_STEP]
    detail = np.sort(np.abs(steps[:, _STEP:] - steps[:, :-_STEP]).mean(axis=0))
    return float(detail[int(_QUIET * len(detail))])


def _planes(thumbnail: Pixels) -> NDArray[np.int16]:
    return thumbnail.transpose(2, 0, 1).astype(np.int16, order="C")


def _extent(busy: NDArray[np.bool_]) -> tuple[int, int]:
    """The start and end of the ink. An edge marks the pixel outside it too."""
    start, end = int(busy.argmax()), len(busy) - int(busy[::-1].argmax())
    return (start + (start > 0), end - (end < len(busy))) if end - start > 2 else (start, end)
