"""Finds the columns, cells and rows of a table, among words that are known to be one."""

import bisect
import itertools
import re
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from literatim.imaging.morphology import runs
from literatim.page.boxes import Box, box_of
from literatim.page.rows import Phrase
from literatim.page.rules import Rules
from literatim.page.words import WordBox, is_marker, is_number

_STEP = 0.1  # ems, in which the columns' edges are looked for
_CROSSED = 0.34  # the share of a column's cells that may run on into the next
_THOUSANDS = re.compile(r"\d{3}(?![\d,.]\d{3}|\d)")  # as in 1 250
_SIGNS = frozenset("$€£¥%*•·")  # a column of nothing else belongs to its neighbour


@dataclass(frozen=True, eq=False)
class Table:
    cells: list[list[list[WordBox]]]  # by row and column; a spanning cell stands at its top left

    @cached_property
    def box(self) -> Box:
        return box_of(word for row in self.cells for cell in row for word in cell)


@dataclass(eq=False)
class _Cell:
    lines: list[Phrase]
    first: int  # its columns
    last: int

    @property
    def box(self) -> Box:
        return box_of(self.lines)


def as_table(rows: Sequence[Phrase], rules: Rules, space: float) -> Table:
    """`space` is the width of a space on the page, in ems."""
    size = statistics.median(row.size for row in rows)
    rules = rules.within(box_of(rows).grown(size, size))
    phrases = [_phrases(row, rules, space) for row in rows]
    edges = _column_edges(phrases, rules, size)
    lines = [_in_columns(own, edges, space) for own in phrases]
    for line in lines:
        _widen_spanning(line, edges, rules, size)
    cells = _stacked(lines, rules, size, edges)
    return Table(_in_rows(cells, len(edges) + 1, rules, size))


def _phrases(row: Phrase, rules: Rules, space: float) -> list[Phrase]:
    """Cut a row wherever a cell may end."""

    def may_end(one: WordBox, other: WordBox) -> bool:
        gap = (other.box.left - one.box.right) / row.size
        are_figures = is_number(one.text) and is_number(other.text)
        is_a_group = _THOUSANDS.match(other.text) and one.text[-1].isdigit()
        least = min(1.5 * space, 0.55) if are_figures and not is_a_group else 2 * space
        return gap > least or rules.beside(one.box, other.box)

    return row.cut(may_end)


def _column_edges(rows: Sequence[list[Phrase]], rules: Rules, size: float) -> list[float]:
    """Find the x between each two columns: at the rules, and where few phrases run across."""
    phrases = [phrase for row in rows for phrase in row]
    whole = box_of(phrases)
    ruled = _distinct(
        [rule.x for rule in rules.down if whole.left < rule.x < whole.right], 0.6 * size
    )
    xs = np.arange(whole.left, whole.right, _STEP * size)
    covered, parted = np.zeros((2, len(xs) + 1), np.intp)
    for row in (row for row in rows if len(row) > 1):
        starts, ends = np.searchsorted(xs, [phrase.box[::2] for phrase in row]).T
        for start, end in zip(starts, ends, strict=True):
            covered[start:end] += 1
        for start, end in zip(ends, starts[1:], strict=False):
            parted[start:end] += 1
    edges = []
    is_grid = len(ruled) > 0 and max(rule.height for rule in rules.down) > 0.6 * whole.height
    for low, high in itertools.pairwise([whole.left, *ruled, whole.right]):
        start, end = np.searchsorted(xs, (low, high))
        found = [float(xs[at]) for at in _valleys(covered, parted, start, end)]
        edges += [x for x in found if _parts_cells(rows, low, x, high, size, is_grid)]
    return _without_sign_columns(sorted(ruled + edges), phrases)


def _distinct(xs: list[float], least: float) -> list[float]:
    xs = sorted(xs)
    return xs[:1] + [x for before, x in itertools.pairwise(xs) if x - before > least]


def _valleys(covered: np.ndarray, parted: np.ndarray, start: int, end: int) -> list[int]:
    """Split a stretch where it is least covered, as long as that is far less than on both sides."""
    own = covered[start:end]
    if len(own) < 3:
        return []
    peaks = np.minimum(np.maximum.accumulate(own), np.maximum.accumulate(own[::-1])[::-1])
    is_valley = (own <= _CROSSED * peaks) & (own < peaks) & (parted[start:end] > own)
    if not is_valley.any():
        return []
    lowest = runs(is_valley & (own == own[is_valley].min()))
    left, right = start + lowest[np.diff(lowest)[:, 0].argmax()]
    middle = int(left + right) // 2
    return [*_valleys(covered, parted, start, left), middle, *_valleys(covered, parted, right, end)]


def _parts_cells(
    rows: Sequence[list[Phrase]], low: float, x: float, high: float, size: float, is_grid: bool
) -> bool:
    """Whether enough rows have something on both sides of an edge that has no rule."""
    pairs = [
        (one, other)
        for row in rows
        for one, other in itertools.pairwise(row)
        if low < one.box.x < x < other.box.x < high
    ]
    if not is_grid:
        return len(pairs) >= 2 or any(b.box.left - a.box.right > 1.5 * size for a, b in pairs)
    figures = sum(is_number(b.text) and b.box.left - a.box.right > 0.8 * size for a, b in pairs)
    return figures >= max(3, len(rows) / 3)


def _without_sign_columns(edges: list[float], phrases: Sequence[Phrase]) -> list[float]:
    """Join each column that is empty, or holds only signs or bullets, to its neighbour."""
    texts: list[list[str]] = [[] for _ in range(len(edges) + 1)]
    for phrase in phrases:
        texts[bisect.bisect(edges, phrase.box.x)].append(phrase.text)
    dropped = {
        at - 1 if at == len(edges) or "%" in own else at
        for at, own in enumerate(texts)
        if sum(text not in _SIGNS for text in own) <= len(own) // 5
    }
    return [x for at, x in enumerate(edges) if at not in dropped]


def _in_columns(phrases: Sequence[Phrase], edges: list[float], space: float) -> list[_Cell]:
    """Give each phrase of a row its columns, and join those that share one."""

    def is_at_an_edge(one: WordBox, other: WordBox) -> bool:
        slack = 0.25 * one.size
        at_edge = any(one.box.right - slack < x < other.box.left + slack for x in edges)
        is_wide = other.box.left - one.box.right > 1.5 * space * one.size
        are_figures = is_number(one.text) and is_number(other.text)
        return (at_edge and is_wide) or (
            are_figures
            and any(one.box.x < x < other.box.x for x in edges)
            and (at_edge or len(other.text) > 4)
        )

    cells: list[_Cell] = []
    for phrase in (part for whole in phrases for part in whole.cut(is_at_an_edge)):
        inset = min(0.6 * phrase.size, phrase.box.width / 2)
        first, last = (bisect.bisect(edges, x) for x in phrase.box.grown(-inset, 0)[::2])
        if cells and cells[-1].last >= first > cells[-1].first:  # that one only reached into it
            cells[-1].last = first - 1
        if cells and cells[-1].last >= first:
            cells[-1].lines = [Phrase(cells[-1].lines[0].words + phrase.words)]
            cells[-1].last = last
        else:
            cells.append(_Cell([phrase], first, last))
    return cells


def _widen_spanning(line: list[_Cell], edges: list[float], rules: Rules, size: float) -> None:
    """Give a cell all the columns between the rules beside it, or over the short rule below it."""
    for at, cell in enumerate(line):
        box = cell.box
        beside = [rule.x for rule in rules.down if rule.top < box.y < rule.bottom]
        left = max((x for x in beside if x < box.x), default=-np.inf)
        right = min((x for x in beside if x > box.x), default=np.inf)
        for rule in rules.across:
            if 0 < rule.y - box.y < 1.3 * size and rule.left < box.x < rule.right:
                is_centred = abs(rule.x - box.x) < 0.15 * rule.width
                if is_centred and edges and rule.left > edges[0] - 3 * size:
                    left, right = max(left, rule.left), min(right, rule.right)
        if np.isfinite(left) and sum(left < other.box.x < right for other in line) == 1:
            first, last = bisect.bisect(edges, left + size), bisect.bisect(edges, right - size)
            cell.first = min(cell.first, max(first, line[at - 1].last + 1 if at else 0))
            cell.last = max(
                cell.last, last if at + 1 == len(line) else min(last, line[at + 1].first - 1)
            )


def _stacked(
    lines: Sequence[list[_Cell]], rules: Rules, size: float, edges: list[float]
) -> list[_Cell]:
    """Join each line of a cell to the one above it."""
    cells: list[_Cell] = []
    latest: dict[int, _Cell] = {}
    for line, is_one_row in zip(lines, _are_in_ruled_rows(lines, rules, size), strict=True):
        pairs = [(latest.get(cell.first), cell) for cell in line]
        goes_on = is_one_row or _carries_on(pairs, size, len(edges) + 1)
        for above, cell in pairs:
            if (
                above
                and _may_join(above, cell, line, rules, size)
                and (goes_on or _wraps(above, cell, pairs))
            ):
                above.lines += cell.lines
                cell = above
            else:
                cells.append(cell)
            latest |= dict.fromkeys(range(cell.first, cell.last + 1), cell)
    return cells


def _are_in_ruled_rows(lines: Sequence[list[_Cell]], rules: Rules, size: float) -> list[bool]:
    """Say for each line whether the rules around it enclose one row, and not several."""
    whole = box_of(cell for line in lines for cell in line)
    ys = [rule.y for rule in rules.across if rule.overlap_across(whole) > 0.45 * whole.width]
    ys = _distinct([y for y in ys if whole.top < y < whole.bottom], 0.5 * size)
    bands = [
        list(band)
        for _, band in itertools.groupby(lines, lambda line: bisect.bisect(ys, line[0].box.y))
    ]

    def holds_one_row(number: int, band: list[list[_Cell]]) -> bool:
        is_head = (
            number == 0 and len(bands) > 1 and len(band) <= 8 and 2 * len(band) <= len(lines) + 2
        )
        figures = [{c.first for c in line if is_number(c.lines[0].text)} for line in band]
        repeats = sum(bool(a & b) for a, b in itertools.pairwise(filter(None, figures)))
        if is_head:
            return repeats < 2 or sum(map(len, figures)) < 0.4 * sum(map(len, band))
        labelled = sum(
            len(line) > 1 and line[0].first == 0 and not line[0].lines[0].text[0].islower()
            for line in band
        )
        return len(bands) > 2 and not repeats and (labelled <= 2 or len(band) < 0.3 * len(lines))

    return [
        is_one for at, band in enumerate(bands) for is_one in [holds_one_row(at, band)] * len(band)
    ]


def _may_join(above: _Cell, cell: _Cell, line: list[_Cell], rules: Rules, size: float) -> bool:
    upper, lower = above.lines[-1].box, cell.box
    is_shared = any(above.first <= c.first <= above.last for c in line if c is not cell)
    return (
        lower.top - upper.bottom < 1.6 * size and not is_shared and not rules.between(upper, lower)
    )


def _carries_on(pairs: Sequence[tuple[_Cell | None, _Cell]], size: float, columns: int) -> bool:
    """Whether a line holds only the next lines of cells, where no rule says so."""
    if not all(above and cell.box.top - above.box.bottom < 0.6 * size for above, cell in pairs):
        return False
    texts = [cell.lines[0].text for _, cell in pairs]
    if any(map(is_number, texts)) and not all(text[0] == "(" for text in texts):
        return False
    if any(is_marker(text.split()[0]) for text in texts):
        return pairs[0][1].first > 0
    is_partial = len(pairs) < columns
    return is_partial and (pairs[0][1].first > 0 or texts[0][0].islower() or texts[0][0] == "(")


def _wraps(above: _Cell, cell: _Cell, pairs: Sequence[tuple[_Cell | None, _Cell]]) -> bool:
    """Whether a cell goes on from the line above, in a line that also starts other cells."""
    text, before = cell.lines[0].text, above.lines[-1]
    is_close = cell.box.top - before.box.bottom < 0.6 * before.size
    others = [upper for upper, each in pairs if each is not cell and upper]
    was_alone = all(upper.lines[-1].y < before.y - 0.3 * before.size for upper in others)
    return is_close and text[0].islower() and not is_number(before.text) and was_alone


def _in_rows(
    cells: Sequence[_Cell], columns: int, rules: Rules, size: float
) -> list[list[list[WordBox]]]:
    """Put cells that stand side by side into a row. One that spans several takes the first."""
    rows: list[list[_Cell]] = []
    for cell in sorted(cells, key=lambda each: each.box.bottom):
        box = cell.box
        for row in rows[-12:]:
            is_free = not any(other.first == cell.first for other in row)
            if is_free and any(box.overlap_down(other.box) > 0.3 * size for other in row[:2]):
                row.append(cell)
                break
        else:
            rows.append([cell])
    grid: list[list[list[WordBox]]] = [[[] for _ in range(columns)] for _ in rows]
    for own, row in zip(grid, rows, strict=True):
        for cell in row:
            own[cell.first] = [word for line in cell.lines for word in line.words]
    _raise_spanning(grid, rows, rules, size)
    grid = [row for row in grid if any(row)]
    used = [at for at in range(columns) if any(row[at] for row in grid)]
    return [[row[at] for at in used] for row in grid]


def _raise_spanning(
    grid: list[list[list[WordBox]]], rows: Sequence[list[_Cell]], rules: Rules, size: float
) -> None:
    """Move each cell that stands in the middle of several rows, between two rules, to the first."""
    ys = [statistics.median(cell.box.y for cell in row) for row in rows]
    for at, row in enumerate(rows):
        for cell in (cell for cell in row if at and not grid[at - 1][cell.first]):
            box = cell.box
            over = [rule.y for rule in rules.across if rule.left < box.x < rule.right]
            top = max((y for y in over if y < box.y), default=-np.inf)
            bottom = min((y for y in over if y > box.y), default=np.inf)
            first, end = bisect.bisect(ys, top), bisect.bisect(ys, bottom)
            is_alone = sum(c.first <= cell.first <= c.last for r in rows[first:end] for c in r) == 1
            if first < at and is_alone and abs(top - box.y + (bottom - top) / 2) < size:
                grid[first][cell.first], grid[at][cell.first] = grid[at][cell.first], []
