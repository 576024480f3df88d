"""Connected components, in NumPy alone, so that the base install needs no OpenCV."""

import numpy as np
from numpy.typing import NDArray

Cells = NDArray[np.intp]  # (count, 2): column and row


def components(mask: NDArray[np.bool_]) -> list[Cells]:
    """Group the true cells that share a side."""
    pitch = mask.shape[1] + 2
    edges = np.flatnonzero(np.diff(np.pad(mask, ((0, 0), (1, 1))).ravel()))
    starts, ends = edges[::2], edges[1::2]  # of the runs in each row
    if not len(starts):
        return []
    firsts = np.searchsorted(ends, starts + pitch, "right").tolist()
    lasts = np.searchsorted(starts, ends + pitch).tolist()
    parents = list(range(len(starts)))

    def root(run: int) -> int:
        while parents[run] != run:
            parents[run] = run = parents[parents[run]]
        return run

    for run, (first, last) in enumerate(zip(firsts, lasts, strict=True)):
        for below in range(first, last):
            parents[root(below)] = root(run)
    labels = np.repeat(list(map(root, range(len(starts)))), ends - starts)
    order = np.argsort(labels, kind="stable")
    return np.split(np.argwhere(mask)[order, ::-1], np.flatnonzero(np.diff(labels[order])) + 1)
