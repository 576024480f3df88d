"""Splits a page into its columns, in reading order.

A gutter is a strip that no word crosses, with lines starting in step on its right. The page is
split at its tallest one first: above, left, right, below.
"""

import itertools
import statistics
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim._util.deadline import check_deadline
from literatim.page.boxes import Box, box_of
from literatim.page.rows import Phrase, rows_of
from literatim.page.rules import Rules
from literatim.page.tables import Table
from literatim.page.words import WordBox, is_marker

Item: TypeAlias = WordBox | Table

# In ems:
_STRIP = 0.6  # the least width of a gutter
_IN_STEP = 0.4  # within which lines start at one x
_COLUMN_GAP = 2.6  # a wider gap ends a line of prose
_SECTION_GAP = 1.3  # across both columns; it may part a page's head or foot from them
_MIN_LINES = 3
_LONG_STRETCH = 7  # lines of prose, which make a column whatever stands beside them


class _Gutter(NamedTuple):
    x: float
    top: float
    bottom: float
    height: float  # over which lines stand on both its sides
    is_ruled: bool = False


def columns_of(items: Sequence[Item], rules: Rules, space: float) -> Iterator[list[Item]]:
    """Yield the parts of a page that have no gutter."""
    waiting = [list(items)]
    while waiting:
        check_deadline()
        part = waiting.pop()
        if parts := _split(part, rules, space):
            waiting += filter(None, reversed(parts))
        else:
            yield part


def _split(items: list[Item], rules: Rules, space: float) -> list[list[Item]] | None:
    words = [item for item in items if isinstance(item, WordBox)]
    if len(words) < 4 * _MIN_LINES:
        return None
    size = statistics.median(word.size for word in words)
    boxes = np.array([item.box for item in items])
    xs, ys = boxes[:, ::2].mean(axis=1), boxes[:, 1::2].mean(axis=1)
    gutters = [*_strips(items, boxes, rules, size), *_ruled(boxes, rules, size)]
    for gutter in sorted(gutters, key=lambda each: -each.height):
        sides = np.select((ys < gutter.top, ys > gutter.bottom, xs < gutter.x), (0, 3, 1), 2)
        parts = [list(itertools.compress(items, sides == side)) for side in range(4)]
        if _are_columns(parts[1], parts[2], gutter, size, space):
            return parts
    return None


def _strips(
    items: Sequence[Item], boxes: np.ndarray, rules: Rules, size: float
) -> Iterator[_Gutter]:
    """Yield each empty strip that several lines start at."""
    lefts, tops, rights, bottoms = boxes.T
    starts = _line_starts(items, size)
    walls = np.concatenate((boxes, np.reshape(rules.across, (-1, 4))))
    for x in _shared(lefts[starts], size):
        near, far = x - (_STRIP + 0.1) * size, x - 0.3 * size
        crossing = walls[(walls[:, 0] < far) & (walls[:, 2] > near)]
        middles = np.sort(crossing[:, 1::2].mean(axis=1))
        in_step = starts[np.abs(lefts[starts] - x) < _IN_STEP * size]
        stretches = np.searchsorted(middles, (tops[in_step] + bottoms[in_step]) / 2)
        counts = np.bincount(stretches, [_weight(items[at]) for at in in_step])
        for stretch in np.flatnonzero(counts >= _MIN_LINES):
            top = middles[stretch - 1] + 0.45 * size if stretch else -np.inf
            bottom = middles[stretch] - 0.45 * size if stretch < len(middles) else np.inf
            inside = (tops + bottoms > 2 * top) & (tops + bottoms < 2 * bottom)
            if (inside & (rights < far)).any():
                yield from _without_head_and_foot(boxes[inside], x, size)


def _ruled(boxes: np.ndarray, rules: Rules, size: float) -> Iterator[_Gutter]:
    """Yield each long upright rule with text on both sides. It may leave no room for a strip."""
    for rule in rules.down:
        if rule.height > _MIN_LINES * 1.2 * size:
            beside = boxes[(boxes[:, 3] > rule.top) & (boxes[:, 1] < rule.bottom)]
            for gutter in _between_sides(beside, rule.x):
                yield gutter._replace(is_ruled=True)


def _weight(item: Item) -> int:
    return _MIN_LINES if isinstance(item, Table) else 1


def _line_starts(items: Sequence[Item], size: float) -> np.ndarray:
    """The items that do not closely follow the one before them."""
    return np.flatnonzero(
        [True]
        + [
            not (0 <= one.box.right + _STRIP * size - other.box.left < 2 * size)
            or abs(one.box.y - other.box.y) > size / 2
            for one, other in itertools.pairwise(items)
        ]
    )


def _shared(lefts: np.ndarray, size: float) -> Iterator[float]:
    """Yield each x at which lines start, the commonest first."""
    lefts = np.sort(lefts)
    reach = _IN_STEP * size
    counts = np.searchsorted(lefts, lefts + reach) - np.arange(len(lefts))
    taken = np.zeros(len(lefts), np.bool_)
    for at in np.argsort(-counts, kind="stable").tolist():
        if not taken[at] and (counts[at] > 1 or len(lefts) < 400):
            taken |= np.abs(lefts - lefts[at]) < reach
            if lefts[at] > lefts[0] + 3 * size:
                yield float(lefts[at])


def _without_head_and_foot(boxes: np.ndarray, x: float, size: float) -> Iterator[_Gutter]:
    """Leave out what a gap across both sides sets apart, if it is a line or two, or out of step."""
    boxes = boxes[np.argsort(boxes[:, 1])]
    reached = np.maximum.accumulate(boxes[:, 3])
    gaps = boxes[1:, 1] - reached[:-1]
    bands = np.split(boxes, np.flatnonzero(gaps > _SECTION_GAP * size) + 1)

    def is_apart(band: np.ndarray) -> bool:
        starts = band[:, 0][band[:, 0] > x - _IN_STEP * size]
        is_out_of_step = len(starts) > 0 and starts.min() > x + 2.5 * size
        is_heading = np.median(band[:, 3] - band[:, 1]) > 1.15 * size and len(starts) > 0
        return is_out_of_step or (np.ptp(band[:, 1::2]) < 2.9 * size and not is_heading)

    while len(bands) > 1 and is_apart(bands[-1]):
        bands.pop()
    while len(bands) > 1 and is_apart(bands[0]):
        bands.pop(0)
    yield from _between_sides(np.concatenate(bands), x - 0.3 * size)


def _between_sides(boxes: np.ndarray, x: float) -> Iterator[_Gutter]:
    is_left = boxes[:, ::2].mean(axis=1) < x
    left, right = boxes[is_left], boxes[~is_left]
    if len(left) and len(right):
        height = min(left[:, 3].max(), right[:, 3].max()) - max(left[:, 1].min(), right[:, 1].min())
        if height > 0:
            top, bottom = boxes[:, 1].min(), boxes[:, 3].max()
            yield _Gutter(x, top, bottom, height + (bottom - top))


class _Side(NamedTuple):
    """What stands on one side of a strip."""

    lines: list[Phrase]  # of each row, the part that is nearest to the strip
    tables: list[Box]

    @property
    def prose(self) -> int:
        return sum(line.is_prose for line in self.lines)

    @property
    def is_column(self) -> bool:
        return bool(self.tables) or self.prose >= max(0.45 * len(self.lines), 2)

    @property
    def flows(self) -> bool:
        """Whether it has a long stretch in which sentences run on from line to line."""
        going_on = sum(line.is_prose and line.text[0].islower() for line in self.lines)
        return going_on >= max(0.3 * self.prose, 0.5 * _LONG_STRETCH)

    def openings(self, size: float) -> list[Phrase]:
        """The lines that start a paragraph or a cell: after a gap, or after a short line."""
        width = box_of(self.lines).right
        pitch = min((b.y - a.y for a, b in itertools.pairwise(self.lines)), default=size)
        return self.lines[:1] + [
            line
            for above, line in itertools.pairwise(self.lines)
            if line.y - above.y > max(pitch, size) + 0.3 * size
            or (
                width - above.box.right > line.words[0].box.width + size
                and not line.text[0].islower()
            )
        ]


def _are_columns(
    left: list[Item], right: list[Item], gutter: _Gutter, size: float, space: float
) -> bool:
    one, other = _side(left, -1), _side(right, 0)
    if not (one.is_column or other.is_column):
        return False
    if one.tables or other.tables:
        return all(side.tables or len(side.lines) >= 2 for side in (one, other))
    if not (one.lines and other.lines):
        return False
    if sum(is_marker(line.text) or line.text.isdigit() for line in one.lines) > 0.6 * len(
        one.lines
    ):
        return False
    if _is_a_river(one, other, gutter, size, space) or _start_together(one, other, size):
        return False
    if one.is_column and other.is_column:
        return one.prose + other.prose >= 2 * _MIN_LINES - 1
    column, beside = (one, other) if one.is_column else (other, one)
    ys = np.array([line.y for line in column.lines])
    in_step = sum(np.abs(ys - line.y).min() < 0.2 * size for line in beside.lines)
    is_wide = box_of(left if beside is one else right).width > 5 * size
    if len(beside.lines) < 2 or not is_wide or column.prose < _MIN_LINES:
        return False
    return column.flows and (column.prose >= _LONG_STRETCH or in_step < 0.7 * len(beside.lines))


def _side(items: list[Item], nearest: int) -> _Side:
    rows = rows_of([item for item in items if isinstance(item, WordBox) and item.is_level])
    lines = [row.cut_at(_COLUMN_GAP)[nearest] for row in rows]
    return _Side(lines, [item.box for item in items if isinstance(item, Table)])


def _is_a_river(one: _Side, other: _Side, gutter: _Gutter, size: float, space: float) -> bool:
    """Whether a short strip is only spaces that happen to stand below each other."""
    if gutter.is_ruled or min(len(one.lines), len(other.lines)) > _LONG_STRETCH + 2:
        return False
    width = box_of(other.lines).left - box_of(one.lines).right
    pairs = (pair for line in one.lines + other.lines for pair in itertools.pairwise(line.words))
    spaces = [b.box.left - a.box.right for a, b in pairs]
    return width < 1.7 * max(statistics.median(spaces or [0]), space * size)


def _start_together(one: _Side, other: _Side, size: float) -> bool:
    """Whether the paragraphs on the left start level with those on the right, as in a table."""
    openings, ys = one.openings(size), np.array([line.y for line in other.openings(size)])
    together = sum(np.abs(ys - line.y).min() < 0.3 * size for line in openings)
    return together >= max(0.75 * len(openings), _MIN_LINES)
