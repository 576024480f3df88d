"""Bootstrap intervals. Figures made on the same draws can be subtracted, and stay paired."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

Draws: TypeAlias = NDArray[np.float64]  # the measured value, and then its value in each draw
DRAWS = 1000


class Resampling:
    """Bootstrap draws of a set of items.

    Items are drawn within their stratum, so each stratum keeps its size. Those of one cluster
    and stratum are drawn together.
    """

    def __init__(self, strata: NDArray[np.int_], clusters: NDArray[np.int_] | None = None) -> None:
        self._units = np.arange(len(strata))
        if clusters is not None:
            (strata, _), self._units = np.unique((strata, clusters), return_inverse=True, axis=1)
        rng = np.random.default_rng(0)
        self._counts = np.ones((1 + DRAWS, len(strata)), np.float32)
        for stratum in np.unique(strata):
            size = int((members := strata == stratum).sum())
            self._counts[1:, members] = rng.multinomial(size, np.full(size, 1 / size), DRAWS)

    def percent(self, marks: NDArray[np.bool_], among: NDArray[np.bool_]) -> Draws:
        return self.ratio(marks & among, among)

    def ratio(self, part: NDArray[np.generic], whole: NDArray[np.generic]) -> Draws:
        """The ratio of two counts for each item, in percent, in every draw."""
        above, below = (
            self._counts @ np.bincount(self._units, counts.astype(float)).astype(np.float32)
            for counts in (part, whole)
        )
        return 100 * above.astype(np.float64) / np.maximum(below, 1)


def interval(draws: Draws) -> list[float]:
    """The 95% percentile interval."""
    return np.percentile(draws[1:], (2.5, 97.5)).round(2).tolist()


def value(draws: Draws) -> float:
    return round(float(draws[0]), 2)
