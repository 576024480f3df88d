"""Cuts a line into runs: words that follow each other on one baseline, and where each lies.

A line of prose is one run. A table's row has a run for each line of each cell.
"""

import math
import statistics
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from literatim.imaging.ribbons import Point
from literatim.results import WORD_MARGIN, Block, Word

_BASELINE = 0.74  # of a word's polygon, from its top
_SAME_BASELINE = 0.4  # heights
_SAME_DIRECTION = 0.97  # the cosine of the angle between two words
_WIDEST_SPACE = 1.5  # heights


@dataclass(frozen=True)
class Run:
    words: tuple[Word, ...]

    @cached_property
    def direction(self) -> Point:
        """The unit vector from the text's left to its right."""
        return direction_of(self.words)

    @cached_property
    def height(self) -> float:
        return max(statistics.median(map(_height, self.words)), 1)

    @cached_property
    def origin(self) -> Point:
        """A point of the baseline, under the leftmost word's edge."""
        word = min(self.words, key=lambda each: along(each.polygon[0], self.direction))
        return _on_baseline(word)

    @property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    def extent_of(self, word: Word) -> tuple[float, float]:
        """Where a word's ink starts and ends, along the baseline from `origin`."""
        start, end = ink_extent(word, self.direction)
        zero = along(self.origin, self.direction)
        return start - zero, end - zero


def runs_of(blocks: Sequence[Block]) -> list[Run]:
    """Cut at the edges of cells and at wide gaps too."""
    rows = (row for b in blocks for row in b.cells or [[line.words] for line in b.lines])
    return [run for row in rows for cell in row for run in _runs(cell, _WIDEST_SPACE)]


def rows_of(blocks: Sequence[Block]) -> list[Run]:
    """Cut only where the baseline changes."""
    return [run for b in blocks for line in b.lines for run in _runs(line.words, math.inf)]


def direction_of(words: Sequence[Word]) -> Point:
    """The mean direction of some words, in which long ones count for more."""
    x, y = (sum(w.polygon[1][axis] - w.polygon[0][axis] for w in words) for axis in (0, 1))
    return (x / length, y / length) if (length := math.hypot(x, y)) else (1.0, 0.0)


def ink_extent(word: Word, direction: Point) -> tuple[float, float]:
    """A word's two ends in a direction, less its polygon's margins."""
    a, b, c, d = (along(corner, direction) for corner in word.polygon)
    start, end = sorted(((a + d) / 2, (b + c) / 2))
    margin = min(WORD_MARGIN * _height(word), 0.45 * (end - start))
    return start + margin, end - margin


def ink_polygon(word: Word) -> list[Point]:
    """A word's polygon less the margins at its ends, which leaves a gap to the next word."""
    x, y = direction = direction_of([word])
    margin = ink_extent(word, direction)[0] - along(word.polygon[0], direction)
    moves = zip(word.polygon, (margin, -margin, -margin, margin), strict=True)
    return [(left + x * move, top + y * move) for (left, top), move in moves]


def along(point: Point, direction: Point) -> float:
    return point[0] * direction[0] + point[1] * direction[1]


def below(point: Point, direction: Point) -> float:
    """How far down a point is, for text that runs in this direction."""
    return point[1] * direction[0] - point[0] * direction[1]


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(each) in ("R", "AL") for each in text)


def _runs(words: Sequence[Word], widest_gap: float) -> list[Run]:
    runs: list[list[Word]] = []
    for word in words:
        if runs and _is_in_line(runs[-1][0], word) and _follows(runs[-1][-1], word, widest_gap):
            runs[-1].append(word)
        else:
            runs.append([word])
    return [Run(tuple(run)) for run in runs]


def _is_in_line(first: Word, word: Word) -> bool:
    direction, height = direction_of([first]), min(_height(first), _height(word))
    drop = below(_on_baseline(word), direction) - below(_on_baseline(first), direction)
    is_parallel = along(direction_of([word]), direction) > _SAME_DIRECTION
    return is_parallel and abs(drop) < _SAME_BASELINE * height


def _follows(word: Word, following: Word, widest_gap: float) -> bool:
    direction = direction_of([word])
    (start, end), (next_start, _) = (ink_extent(each, direction) for each in (word, following))
    is_next = start <= next_start < end + widest_gap * _height(word)
    return is_next or is_right_to_left(word.text + following.text)


def _height(word: Word) -> float:
    return math.dist(word.polygon[0], word.polygon[3])


def _on_baseline(word: Word) -> Point:
    (x, top), *_, (foot_x, foot) = word.polygon
    return x + _BASELINE * (foot_x - x), top + _BASELINE * (foot - top)
