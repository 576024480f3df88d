"""Finds which words of a page make tables: by their rules, or by gaps that line up."""

import itertools
import re
import statistics
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from literatim.page.boxes import Box, box_of
from literatim.page.rows import Phrase, rows_of
from literatim.page.rules import Rules
from literatim.page.tables import Table, as_table
from literatim.page.words import WordBox, is_marker

_NO_RULES = Rules()
_MAX_RULES = 600  # more are a picture's, or graph paper
_MAX_ROW_GAP = 2.4  # ems between two rows of a table with no rules
_MAX_OUTER_GAP = 1.6  # and between a ruled table and a row outside its rules
_CAPTION = re.compile(
    r"(tab(le|\.|elle|la)|fig(ure|\.)|exhibit) *[A-Z]?[\d.-]+|(source|note)s? ?:", re.I
)
_MAX_PLAIN_ROWS = 4  # in a row, that have no wide gap


def ruled_tables(
    words: Sequence[WordBox], rules: Rules, space: float
) -> tuple[list[Table], list[WordBox]]:
    """Find the tables that rules enclose. Returns them, and the words that are left."""
    tables, rest = [], list(words)
    if not words or len(rules.across) + len(rules.down) > _MAX_RULES:
        return [], rest
    size = statistics.median(word.size for word in words)
    for frame in _grids(rules, size):
        rows = _without_captions(rows_of(_inside(rest, frame)), rules, space)
        rows = _with_outer_rows(rows, rest, frame, space)
        if len(rows) > 1 and _is_a_grid(
            table := as_table(rows, rules, space), rows, rules.within(frame)
        ):
            tables.append(table)
            rest = _less(rest, rows)
    for stack in _stacks(rules, size):
        for rows in _tabular_bands(rest, stack, space, size):
            rows = _with_outer_rows(rows, rest, stack[0], space)
            if _is_a_table(table := as_table(rows, rules, space)) and not _is_a_part(rows, rest):
                tables.append(table)
                rest = _less(rest, rows)
    return tables, rest


def with_tables(rows: Sequence[Phrase], rules: Rules, space: float) -> Iterator[Phrase | Table]:
    """Yield the rows of a column, with each run of them whose gaps line up as a table."""
    gaps, at = [_gaps(row, space) for row in rows], 0
    while at < len(rows):
        end = _table_end(rows, gaps, at) if gaps[at] else at
        count = sum(map(bool, gaps[at:end]))
        if count > 2 or (count == 2 and min(len(gaps[at]), len(gaps[end - 1])) > 1):
            table = as_table(rows[at:end], rules, space)
            if _is_a_table(table):
                yield table
            else:
                yield from rows[at:end]
            at = end
        else:
            yield rows[at]
            at += 1


def _inside(words: Sequence[WordBox], box: Box) -> list[WordBox]:
    return [word for word in words if box.holds(word.box.x, word.box.y)]


def _less(words: Sequence[WordBox], rows: Sequence[Phrase]) -> list[WordBox]:
    taken = {word for row in rows for word in row.words}
    return [word for word in words if word not in taken]


def _grids(rules: Rules, size: float) -> Iterator[Box]:
    """Yield the outline of each set of rules that cross each other, the largest first."""
    if not (rules.across and rules.down):
        return
    across, down = np.array(rules.across)[:, None], np.array(rules.down)[None]
    low, high = np.maximum(across, down)[..., :2], np.minimum(across, down)[..., 2:]
    meet = (high - low > -0.4 * size).all(axis=2)
    frames, is_left = [], meet.any(axis=1)
    while is_left.any():
        own = np.arange(len(meet)) == is_left.argmax()
        while (more := meet[:, meet[own].any(axis=0)].any(axis=1)).sum() > own.sum():
            own = more
        is_left &= ~own
        upright = list(itertools.compress(rules.down, meet[own].any(axis=0)))
        frame = Box.union([*itertools.compress(rules.across, own), *upright])
        inner = sum(r.height for r in upright if frame.left + size < r.x < frame.right - size)
        if own.sum() > 1 and inner > 0.4 * frame.height:
            frames.append(frame)
    yield from sorted(frames, key=lambda frame: -frame.width * frame.height)


def _without_captions(rows: list[Phrase], rules: Rules, space: float) -> list[Phrase]:
    """Leave out the rows at the top and the bottom that run across all the columns."""
    if not rows:
        return rows
    whole = box_of(rows)
    inner = [rule for rule in rules.down if whole.left < rule.x < whole.right]
    ruled = [
        at for at, row in enumerate(rows) if any(rule.top < row.y < rule.bottom for rule in inner)
    ]
    parted = ruled + [at for at, row in enumerate(rows) if len(_gaps(row, space)) > 1]
    return rows[min(parted) : max(parted) + 1] if ruled else []


def _with_outer_rows(
    rows: list[Phrase], words: Sequence[WordBox], frame: Box, space: float
) -> list[Phrase]:
    """Add the rows of cells just above and below, such as a head with no rule over it."""
    if not rows:
        return rows
    whole, size = box_of(rows), rows[0].size
    area = Box(frame.left, whole.top, frame.right, whole.bottom).grown(size, 40 * size)
    outside = rows_of(_less(_inside(words, area), rows))

    def leading(others: Iterable[Phrase], edge: Box) -> Iterator[Phrase]:
        for row in others:
            parts = row.cut_at(_wide(space))
            is_far = -row.box.overlap_down(edge) > _MAX_OUTER_GAP * size
            is_cells = _gaps(row, space) and max(p.box.width for p in parts) < 0.45 * frame.width
            if is_far or not is_cells or _is_a_caption(row):
                return
            yield row
            edge = row.box

    above = list(leading((row for row in reversed(outside) if row.y < whole.top), whole))
    return [*above[::-1], *rows, *leading((row for row in outside if row.y > whole.bottom), whole)]


def _is_a_part(rows: Sequence[Phrase], words: Sequence[WordBox]) -> bool:
    """Whether rows of figures go on to the left, as in accounts that rule only some columns."""
    left = box_of(rows).left
    ys = np.array([word.box.y for word in words if word.box.right < left])
    figures = [row for row in rows if not re.search(r"[^\W\d]{2}", row.text)]
    continued = sum(bool((np.abs(ys - row.y) < 0.25 * row.size).any()) for row in figures)
    return continued > 0.5 * len(rows) and continued > 0.8 * len(figures)


def _is_a_caption(row: Phrase) -> bool:
    return bool(_CAPTION.match(row.text))


def _is_a_grid(table: Table, rows: Sequence[Phrase], rules: Rules) -> bool:
    """Whether ruled cells are a table, and not a page's columns or the labels of a chart."""
    filled = [[cell for cell in row if cell] for row in table.cells]
    whole = box_of(rows)
    long_rules = sum(
        whole.top < r.y < whole.bottom and r.width > 0.7 * whole.width for r in rules.across
    )
    # The more rows there are to a rule, the less prose it takes.
    in_a_band, prose = len(rows) / (long_rules + 1), _prose_in_columns(rows, rules) / len(rows)
    is_prose = prose > (0.15 if in_a_band > 15 else 0.35) and in_a_band > 6
    return len(filled) > 1 and max(map(len, filled)) > 1 and not is_prose


def _prose_in_columns(rows: Sequence[Phrase], rules: Rules = _NO_RULES) -> int:
    """Count the rows that hold several lines of prose, and nothing else."""
    parts = (
        row.cut(lambda a, b: b.box.left - a.box.right > 1.2 * a.size or rules.beside(a.box, b.box))
        for row in rows
    )
    return sum(len(own) > 1 and all(part.is_prose for part in own) for own in parts)


def _stacks(rules: Rules, size: float) -> Iterator[list[Box]]:
    """Yield each set of level rules that start and end together, from the top."""
    left = sorted((rule for rule in rules.across if rule.width > 8 * size), key=lambda r: r.y)
    while left:
        first = left[0]
        stack = [
            r for r in left if max(abs(r.left - first.left), abs(r.right - first.right)) < size
        ]
        left = [rule for rule in left if rule not in stack]
        if len(stack) > 1:
            yield stack


def _tabular_bands(
    words: Sequence[WordBox], stack: list[Box], space: float, size: float
) -> Iterator[list[Phrase]]:
    """Yield the rows of each run of bands, between a stack's rules, that hold no prose."""
    whole = Box.union(stack)
    words = _inside(words, whole)
    run: list[list[Phrase]] = []
    for upper, lower in itertools.pairwise([*stack, None]):
        rows = (
            rows_of(_inside(words, whole._replace(top=upper.y, bottom=lower.y)))
            if upper and lower
            else []
        )
        if lower and _fits_in_a_table(rows, whole, space, size):
            run += [rows] * bool(rows)
            continue
        parted = [at for at, band in enumerate(run) if any(_gaps(row, space) for row in band)]
        if parted:
            own = [row for band in run[parted[0] : parted[-1] + 1] for row in band]
            if sum(bool(_gaps(row, space)) for row in own) > 1:
                yield own
        run = []


def _fits_in_a_table(rows: list[Phrase], frame: Box, space: float, size: float) -> bool:
    if any(b.y - a.y > 2.5 * _MAX_ROW_GAP * size for a, b in itertools.pairwise(rows)):
        return False
    if rows and min(box_of(rows).left - frame.left, frame.right - box_of(rows).right) < -size:
        return False
    parts = [row.cut_at(_wide(space)) for row in rows]
    prose = sum(max(p.box.width for p in own) > 0.75 * frame.width for own in parts)
    parted = sum(len(own) > 1 for own in parts)
    is_plain = prose > 0.1 * len(rows) or (len(rows) > 3 and parted < 0.3 * len(rows))
    return not (
        is_plain
        or any(map(_is_a_caption, rows))
        or _prose_in_columns(rows) > max(0.3 * len(rows), 2)
    )


def _wide(space: float) -> float:
    """The ems from which a gap is more than a space, even a stretched one."""
    return max(0.85, 1.9 * space)


def _gaps(row: Phrase, space: float) -> list[tuple[float, float]]:
    """A row's wide gaps, but for the one after a bullet or an item's number."""
    parts = row.cut_at(_wide(space))
    if len(parts) > 1 and is_marker(parts[0].text):
        parts = parts[1:]
    gaps = [(a.box.right, b.box.left) for a, b in itertools.pairwise(parts)]
    if gaps and row.is_prose:  # a loose line of justified text has many gaps that are alike
        widths = [b.box.left - a.box.right for a, b in itertools.pairwise(row.words)]
        usual = min(statistics.median(widths), 1.1 * row.size)
        gaps = [gap for gap in gaps if gap[1] - gap[0] > 2.2 * usual]
    return gaps


def _table_end(rows: Sequence[Phrase], gaps: list[list[tuple[float, float]]], start: int) -> int:
    """Go down from a row with gaps, for as long as the rows leave those open."""
    end, channels = start + 1, gaps[start]
    for at in range(start + 1, len(rows)):
        row, above = rows[at], rows[at - 1]
        if (
            row.box.top - above.box.bottom > _MAX_ROW_GAP * above.size
            or at - end >= _MAX_PLAIN_ROWS
        ):
            break
        edges = [-np.inf, *(x for word in row.words for x in word.box[::2]), np.inf]
        free = list(zip(edges[::2], edges[1::2], strict=True))
        still_open = [
            (max(a, c), min(b, d))
            for (a, b), (c, d) in itertools.product(channels, free)
            if min(b, d) - max(a, c) > 0.5 * row.size
        ]
        kept = sum(any(a <= c and d <= b for c, d in still_open) for a, b in channels)
        if kept < (0.5 if gaps[at] else 0.6) * len(channels) and not (kept and len(gaps[at]) > 1):
            break
        is_close = at == end and row.box.top - above.box.bottom < 0.5 * row.size
        if gaps[at]:
            end, channels = at + 1, max(gaps[at], still_open, key=len)
        elif is_close and (row.box.left > channels[0][0] or row.text[0].islower()):
            end = at + 1
    return end


def _is_a_table(table: Table) -> bool:
    """Whether it has several rows of several cells, and is no numbered list or listing."""
    rows = [row for row in table.cells if sum(map(bool, row)) > 1]
    if len(rows) < 2:
        return False
    firsts = [" ".join(word.text for word in row[0]) for row in rows]
    is_numbered = sum((text.isdigit() and len(text) < 4) or is_marker(text) for text in firsts)
    return len(rows[0]) > 2 or is_numbered < 0.7 * len(rows)
