"""Traces the lines of text in the detector's maps."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.detection.base import MAX_REGIONS, Detection
from literatim.detection.cores import END_INSET, STRIDE
from literatim.detection.fitting import fit_core
from literatim.imaging.morphology import Cells, components
from literatim.imaging.ribbons import Ribbon

Plane = NDArray[np.float32]

THRESHOLD = 0.35  # of a core's cells
_MIN_PEAK, _MIN_COARSE_PEAK, _MIN_CELLS = 0.42, 0.6, 2
_BLUR = 0.01  # the share of a core that lies over finer lines, if it is only their blur
_STRICTER = 0.15  # by which the threshold rises, to part two lines whose cores touch
# In thicknesses:
END_MARGIN, SIDE_MARGIN = 0.3, 0.15
JOINING = 0.9  # a gap between two cores, below which they are one line
_TANGLED = 0.24  # a core whose cells spread so far from its middle is two
_FINER = 0.6  # lines thinner than this are other text, and not the same at a finer level
_UNLIKE = 1.5  # the ratio of thicknesses from which two cores stay apart


class _Core(NamedTuple):
    cells: Cells
    line: Ribbon
    spread: float
    score: float


@dataclass(frozen=True)
class CoreMaps:
    cores: Plane  # probabilities
    thickness: Plane  # pixels

    def add_coarser(self, coarse: "CoreMaps", scale: int) -> None:
        """Take in the cores of a coarser level, less those that are a blur of smaller lines."""
        for cells in components(coarse.cores > THRESHOLD):
            if (peak := self._at(coarse.cores, cells).max()) < _MIN_COARSE_PEAK:
                continue
            (left, top), (right, bottom) = (cells.min(axis=0) - 1).clip(0), cells.max(axis=0) + 2
            place = np.s_[scale * top : scale * bottom, scale * left : scale * right]
            cores, thickness = self.cores[place], self.thickness[place]
            own = np.zeros_like(coarse.cores[top:bottom, left:right])
            own[*(cells - (left, top)).T[::-1]] = 1
            parts = (
                own,
                *(plane[top:bottom, left:right] for plane in (coarse.cores, coarse.thickness)),
            )
            near, new, sizes = (_enlarged(p, scale)[: len(cores), : cores.shape[1]] for p in parts)
            size = np.median(self._at(coarse.thickness, cells))
            finer = (cores * (thickness < _FINER * size))[near > 0]
            if (finer > THRESHOLD).mean() > _BLUR and finer.max() > peak:
                continue
            is_better = (near > 0) & (new > cores)
            cores[is_better], thickness[is_better] = new[is_better], sizes[is_better]

    def lines(self) -> list[Detection]:
        parts = sorted(components(self.cores > THRESHOLD), key=len, reverse=True)[:MAX_REGIONS]
        cores = self._joined(
            [core for cells in parts for core in self._untangled(cells, THRESHOLD)]
        )
        return [
            Detection(core.line.grown(END_INSET + END_MARGIN, SIDE_MARGIN), core.score)
            for core in cores
        ]

    def _untangled(self, cells: Cells, threshold: float) -> Iterator[_Core]:
        weights = self._at(self.cores, cells)
        if len(cells) < _MIN_CELLS or weights.max() < _MIN_PEAK:
            return
        core, stricter = self._fitted(cells), threshold + _STRICTER
        if core.spread < _TANGLED or stricter >= weights.max():
            yield core
            return
        corner, mask = cells.min(axis=0), np.zeros(np.ptp(cells, axis=0)[::-1] + 1, np.bool_)
        mask[*(cells - corner).T[::-1]] = weights > stricter
        for part in components(mask):
            yield from self._untangled(part + corner, stricter)

    def _joined(self, cores: list[_Core]) -> list[_Core]:
        """Join cores that almost meet end to end. Cut apart, each would get the other's letter."""
        cores = sorted(cores, key=lambda core: core.line.centre[0, 0])
        ends, sizes = np.full((len(cores), 2), np.inf), np.ones(len(cores))
        joined: list[_Core] = []
        for core in cores:
            size = core.line.thickness
            gaps = np.hypot(*(ends - core.line.centre[0]).T) / np.maximum(sizes, size)
            at = int(gaps.argmin())
            is_near = gaps[at] < JOINING and 1 / _UNLIKE < sizes[at] / size < _UNLIKE
            both = self._fitted(np.concatenate((joined[at].cells, core.cells))) if is_near else None
            if both and both.spread < _TANGLED * 0.7:
                joined[at] = core = both
            else:
                at = len(joined)
                joined.append(core)
            ends[at], sizes[at] = core.line.centre[-1], core.line.thickness
        return joined

    def _fitted(self, cells: Cells) -> _Core:
        weights, sizes = self._at(self.cores, cells), self._at(self.thickness, cells)
        points = np.asfortranarray((cells + 0.5) * STRIDE)  # each axis is then worked on at once
        line, spread = fit_core(points, weights, sizes, STRIDE)
        return _Core(cells, line, spread, float(weights @ weights / weights.sum()))

    @staticmethod
    def _at(plane: Plane, cells: Cells) -> NDArray[np.float64]:
        return plane[cells[:, 1], cells[:, 0]].astype(np.float64)


def _enlarged(plane: Plane, scale: int) -> Plane:
    size = (scale * plane.shape[1], scale * plane.shape[0])
    return np.asarray(Image.fromarray(plane).resize(size, Image.Resampling.BILINEAR))
