"""Morphology and connected components in NumPy, so that the base install needs no OpenCV."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

Mask: TypeAlias = NDArray[np.bool_]
Cells: TypeAlias = NDArray[np.intp]  # (count, 2): column and row
Array = TypeVar("Array", bound=NDArray[Any])


def dilated(array: Array, reach: int, axis: int) -> Array:
    """Each cell becomes the largest within `reach` of it along an axis."""
    return _swept(array, reach, axis, np.maximum)


def eroded(array: Array, reach: int, axis: int) -> Array:
    return _swept(array, reach, axis, np.minimum)


def closed(array: Array, reach: int) -> Array:
    """Fill every dark stroke that is narrower than twice `reach`."""
    return eroded(eroded(dilated(dilated(array, reach, 0), reach, 1), reach, 1), reach, 0)


def _swept(array: Array, reach: int, axis: int, pick: Callable[..., Any]) -> Array:
    """Double the window at each pass, so that its length costs only its logarithm."""
    padding = ((reach, reach), (0, 0))
    result = np.pad(array, padding[::-1] if axis else padding, "edge").swapaxes(0, axis)
    window = 1
    while (step := min(window, 2 * reach + 1 - window)) > 0:
        result, window = pick(result[:-step], result[step:]), window + step
    return result.swapaxes(0, axis)  # type: ignore[return-value]


def runs(profile: ArrayLike) -> NDArray[np.intp]:
    """The start and end of each stretch that is true: (count, 2)."""
    padded = np.zeros(np.size(profile) + 2, np.bool_)
    padded[1:-1] = profile
    return np.flatnonzero(padded[1:] != padded[:-1]).reshape(-1, 2)


def components(mask: Mask) -> list[Cells]:
    """Group the true cells that share a side."""
    starts, ends, labels = _labelled_runs(mask)
    if not len(starts):
        return []
    order = np.argsort(labels, kind="stable")
    rows, lefts = np.divmod(starts[order], mask.shape[1] + 2)
    lengths = (ends - starts)[order]
    before = lengths.cumsum() - lengths
    columns = np.repeat(lefts - 1 - before, lengths) + np.arange(lengths.sum())
    cells = np.stack((columns, np.repeat(rows, lengths))).T
    return np.split(cells, before[np.flatnonzero(np.diff(labels[order])) + 1])


def component_boxes(mask: Mask) -> NDArray[np.intp]:
    """Each component's left, top, right, bottom and area: (count, 5)."""
    starts, ends, labels = _labelled_runs(mask)
    if not len(starts):
        return np.zeros((0, 5), np.intp)
    order = np.argsort(labels, kind="stable")
    rows, lefts = np.divmod(starts[order], mask.shape[1] + 2)
    lengths, firsts = (ends - starts)[order], np.flatnonzero(np.diff(labels[order], prepend=-1))
    least = (np.minimum.reduceat(each, firsts) for each in (lefts - 1, rows))
    most = (np.maximum.reduceat(each, firsts) for each in (lefts - 1 + lengths, rows + 1))
    return np.stack((*least, *most, np.add.reduceat(lengths, firsts)), axis=1)


def _labelled_runs(mask: Mask) -> tuple[NDArray[np.intp], NDArray[np.intp], NDArray[np.intp]]:
    """The runs of each row, as places in the padded mask, and for each the first of its group."""
    pitch = mask.shape[1] + 2
    starts, ends = runs(np.pad(mask, ((0, 0), (1, 1))).ravel()).T
    firsts = np.searchsorted(ends, starts + pitch, "right")
    counts = np.maximum(np.searchsorted(starts, ends + pitch) - firsts, 0)
    labels = np.arange(len(starts))
    upper = np.repeat(labels, counts)  # with `lower`, each pair of runs that touch
    lower = np.arange(len(upper)) + np.repeat(firsts - (counts.cumsum() - counts), counts)
    while (apart := labels[upper] != labels[lower]).any():
        upper, lower = upper[apart], lower[apart]
        one, other = labels[upper], labels[lower]
        np.minimum.at(labels, np.maximum(one, other), np.minimum(one, other))
        while ((roots := labels[labels]) != labels).any():
            labels = roots
    return starts, ends, labels
