"""Puts the pieces of a page in reading order: rows are joined, and columns of prose kept apart."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from literatim.imaging.ribbons import axes_of
from literatim.page.pieces import Block, Piece

# In thicknesses, margins included:
_SPACE = 0.6  # the widest gap within a run of words
_SAME_ROW, _LINED_UP = 0.38, 0.12
_PROSE = 7.0  # the least length of a line of prose
_SECTION_GAP = 2.0
_UNLIKE = 1.9  # the ratio of thicknesses from which two pieces share no line
_ASKEW = 0.9  # the cosine of the angle to the page, from which a piece stands alone
_DRIFT = 0.008  # by which a row may stray from the page's slant
_SEARCHED = 0.04  # radians, to each side of that slant
_MIN_PROSE_LINES = 3


@dataclass(eq=False)
class _Run:
    """Pieces of one row, on the page once it is turned upright."""

    pieces: list[Piece]
    left: float
    right: float
    start_y: float
    end_y: float
    size: float
    is_level: bool

    @property
    def y(self) -> float:
        return (self.start_y + self.end_y) / 2

    @property
    def is_prose(self) -> bool:
        text = " ".join(piece.reading.text for piece in self.pieces)
        is_long = self.right - self.left > _PROSE * self.size and text.count(" ") >= 2
        return is_long and sum(map(str.isalpha, text)) > 0.6 * len(text)

    def misfit(self, following: "_Run") -> float:
        """How far another run is from carrying this one on. Below 1, it does."""
        small, large = sorted((self.size, following.size))
        gap = following.left - self.right
        if not (self.is_level and following.is_level) or large > _UNLIKE * small or gap < -small:
            return np.inf
        return abs(following.start_y - self.end_y) / (_SAME_ROW * large + _DRIFT * abs(gap))


def arrange(pieces: Sequence[Piece], join: bool = True) -> tuple[Block, ...]:
    """Group pieces into blocks of lines, in reading order. Without `join`, each is a line."""
    if not pieces:
        return ()
    axes = _axes(pieces)
    runs = _joined([_run(piece, axes) for piece in pieces], _SPACE)
    blocks = []
    for block in filter(None, _blocks(runs)):
        rows = [tuple(run.pieces) for run in _by_rows(_joined(block, np.inf))]
        blocks.append(Block(tuple(rows if join else ((p,) for row in rows for p in row))))
    return tuple(blocks)


def _axes(pieces: Sequence[Piece]) -> np.ndarray:
    """The direction that most of the text has, and the one down from it."""
    regions = [piece.region for piece in pieces if not piece.is_stacked]
    directions = np.array([region.direction for region in regions] or [np.array((1.0, 0.0))])
    weights = [(region.length / region.thickness) ** 2 for region in regions] or [1]
    across, down = directions[((directions @ directions.T) @ np.sqrt(weights)).argmax()]
    angles = np.arctan2(directions @ (-down, across), directions @ (across, down))
    order = np.argsort(angles)
    shares = np.cumsum(np.take(weights, order))
    angle = np.arctan2(down, across) + angles[order[np.searchsorted(shares, shares[-1] / 2)]]
    # Short pieces tell the angle only roughly, and a table's rows are long. So line those up.
    centres = np.array([piece.region.centre.mean(axis=0) for piece in pieces])
    size = np.median([piece.region.thickness for piece in pieces])

    def alignment(turn: float) -> float:
        gaps = np.diff(np.sort(centres @ _turned_by(angle + turn)[1])) / size
        return float(np.exp(-((gaps / _LINED_UP) ** 2)).sum() - (turn / _SEARCHED) ** 2)

    return _turned_by(angle + max(np.linspace(-_SEARCHED, _SEARCHED, 21), key=alignment))


def _turned_by(angle: float) -> np.ndarray:
    return axes_of(np.array((np.cos(angle), np.sin(angle))))


def _run(piece: Piece, axes: np.ndarray) -> _Run:
    region = piece.region
    (xs, _), (_, ys) = axes @ region.outline.T, axes @ region.centre.T
    is_level = bool(region.direction @ axes[0] > _ASKEW) and not piece.is_stacked
    start_y, end_y = (ys[0], ys[-1]) if is_level else (ys.min(), ys.min())
    return _Run([piece], xs.min(), xs.max(), start_y, end_y, region.thickness, is_level)


def _joined(runs: Sequence[_Run], widest_gap: float) -> list[_Run]:
    rows: list[_Run] = []
    ends = np.empty(len(runs))  # each row's `end_y`
    for run in sorted(runs, key=lambda each: each.left):
        near = np.flatnonzero(np.abs(ends[: len(rows)] - run.start_y) < 2 * run.size).tolist()
        fitting = (n for n in near if run.left - rows[n].right < widest_gap * run.size)
        misfit, at = min(((rows[n].misfit(run), n) for n in fitting), default=(np.inf, 0))
        if misfit < 1:
            row = rows[at]
            row.pieces, row.right, row.end_y = row.pieces + run.pieces, run.right, run.end_y
        else:
            at = len(rows)
            rows.append(run)
        ends[at] = run.end_y
    return rows


def _by_rows(runs: Sequence[_Run]) -> list[_Run]:
    rows: list[list[_Run]] = []
    for run in sorted(runs, key=lambda each: each.y):
        if rows and run.y - rows[-1][0].y < _SAME_ROW * min(run.size, rows[-1][0].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [run for row in rows for run in sorted(row, key=lambda each: each.left)]


def _blocks(runs: list[_Run]) -> Iterator[list[_Run]]:
    """Cut the page at each gutter that has prose on both sides. Tables stay whole."""
    prose = {run for run in runs if run.is_prose}
    if len(prose) >= 2 * _MIN_PROSE_LINES:
        size = float(np.median([run.size for run in prose]))
        for x in sorted({round(2 * run.left / size + 0.5) * size / 2 for run in prose}):
            for band in _bands(runs, x, size):
                right = [run for run in band if run.right > x]
                left = [run for run in band if run.right <= x]
                starting = [run for run in right if run.left < x + 2 * size]
                if all(_is_column(side, prose) for side in (left, starting)):
                    inside, top = set(band), band[0].y
                    above = [run for run in runs if run.y < top and run not in inside]
                    below = [run for run in runs if run.y >= top and run not in inside]
                    for part in (above, left, right, below):
                        yield from _blocks(part)
                    return
    yield runs


def _bands(runs: list[_Run], x: float, size: float) -> list[list[_Run]]:
    """The stretches of the page in which nothing crosses a gutter just left of `x`."""
    bands: list[list[_Run]] = [[]]
    for run in sorted(runs, key=lambda each: each.y):
        crosses = run.left < x - size and run.right > x
        if crosses or (bands[-1] and run.y - bands[-1][-1].y > (1 + _SECTION_GAP) * size):
            bands.append([])
        if not crosses:
            bands[-1].append(run)
    return bands


def _is_column(runs: list[_Run], prose: set[_Run]) -> bool:
    return len(prose.intersection(runs)) >= max(_MIN_PROSE_LINES, 0.55 * len(runs))
