"""Finds the direction in which a page's rows run."""

from collections.abc import Sequence

import numpy as np

from literatim.imaging.ribbons import Points, Ribbon, axes_of
from literatim.page.vertical import is_vertical

_LINED_UP = 0.12  # thicknesses between the middles of two regions of one row
_SEARCHED = 0.11  # radians, to each side of the direction that most regions have
_LEVEL = 0.001  # radians; a smaller skew is noise


def page_axes(regions: Sequence[Ribbon]) -> Points:
    """The direction that most of the text has, and the one down from it."""
    if not regions:
        return _turned_by(0)
    level = [region for region in regions if not is_vertical(region)]
    regions = level if 2 * len(level) > len(regions) else regions
    directions = np.array([region.direction for region in regions])
    lengths = np.array([region.length / region.thickness for region in regions])
    across, down = directions[(directions @ (lengths @ directions)).argmax()]
    angles = np.arctan2(directions @ (-down, across), directions @ (across, down))
    order = np.argsort(angles)
    shares = np.cumsum(lengths[order] ** 2)
    angle = np.arctan2(down, across) + angles[order[np.searchsorted(shares, shares[-1] / 2)]]
    # Short regions tell the angle only roughly, and a table's rows are long. So line those up.
    centres = np.array([region.centre.mean(axis=0) for region in regions])
    size = np.median([region.thickness for region in regions])

    # Long lines tell it so well that the search could only be misled, by columns out of step.
    reach = min(_SEARCHED, 2 / shares[-1] ** 0.75)
    turns = np.append(np.linspace(-reach, reach, 21 if reach < 0.04 else 75), -angle)
    downs = np.stack((-np.sin(angle + turns), np.cos(angle + turns)), axis=1)
    gaps = np.diff(np.sort(downs @ centres.T)) / size
    alignments = np.exp(-((gaps / _LINED_UP) ** 2)).sum(axis=1) - (2 * turns / _SEARCHED) ** 2
    best = alignments[:-1].argmax()
    is_level = abs(angle) < reach and alignments[-1] > 0.93 * alignments[best]
    angle += turns[best]
    return _turned_by(0 if is_level or abs(angle) < _LEVEL else angle)


def _turned_by(angle: float) -> Points:
    return axes_of(np.array((np.cos(angle), np.sin(angle))))
