"""A table is a whole: each cell stands in its row and under its column, and no row is missing."""

import itertools
import math
import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from literatim.matching.claims import Claim, ClaimLine, ClaimWord
from literatim.matching.comparing import Comparer, by_clarity
from literatim.matching.document import SeenWord
from literatim.matching.findings import Finding, Mend, difference_at, escaped, text_of
from literatim.matching.locating import Index, Locator, Stretch
from literatim.page.boxes import Box, box_of
from literatim.page.words import is_number

_MAX_ROW = 100  # words
_DELIMITERS = re.compile(r"[ \t|:]*-[ \t|:-]*\r?\n")  # the line under a Markdown table's head
_MOST_ROWS = 0.65  # of a table, from which lines of plain text are taken to claim all of it


class Located(NamedTuple):
    line: ClaimLine
    stretches: list[Stretch]

    @property
    def seen(self) -> list[int]:
        return [at for stretch in self.stretches for at in stretch.seen]


def cell_by_cell(line: ClaimLine, keys: Sequence[str], locator: Locator) -> list[Stretch] | None:
    """Locate a row whose cells the page's layout has in another order, as when they wrap.

    Each cell must be there exactly, to the right of the last, and level with the row.
    """
    cells = [
        list(own) for _, own in itertools.groupby(range(len(keys)), lambda n: line.words[n].column)
    ]
    words, options = locator.index.words, []
    for cell in cells:
        part = range(cell[0], cell[-1] + 1)
        exact = (s for s in locator.candidates(keys, part) if s.is_equal and s.claimed == part)
        options.append(
            [
                (s, box_of(words[at] for at in s.seen))
                for s in exact
                if locator.taken.isdisjoint(s.seen)
            ]
        )
        if not options[-1]:
            return None
    for anchor, band in min(options, key=len):
        chosen: list[tuple[Stretch, Box]] = []
        for own in options:
            page, left = words[anchor.seen[0]].page, chosen[-1][1].right if chosen else -1e9
            fitting = [
                (s, box)
                for s, box in own
                if words[s.seen[0]].page == page
                and box.x > left
                and box.overlap_down(band) > 0.3 * min(box.height, band.height)
            ]
            if not fitting:
                break
            chosen.append(min(fitting, key=lambda each: each[1].left))
        else:
            return [stretch for stretch, _ in chosen]
    return None


def check_tables(
    located: Sequence[Located], comparer: Comparer, taken: set[int]
) -> Iterator[Finding]:
    index = comparer.index
    for _, own in itertools.groupby(located, lambda each: each.line.table):
        rows = list(own)
        if rows[0].line.table is not None:
            yield from _misplaced(rows, comparer)
            yield from _misheaded(rows, comparer)
            yield from _out_of_order(rows[1:], comparer)
            yield from _missing_cells(rows, comparer, taken)
    rows_of: dict[tuple[int, int], dict[int, list[int]]] = defaultdict(lambda: defaultdict(list))
    for at, word in enumerate(index.words):
        if word.cell:
            rows_of[word.cell.table][word.cell.row].append(at)
    claimed: dict[tuple[int, int], dict[int, ClaimLine]] = defaultdict(dict)
    for each in located:
        cells = [cell for at in each.seen if (cell := index.words[at].cell)]
        if len({cell.column for cell in cells}) > 1:
            claimed[cells[0].table].setdefault(cells[0].row, each.line)
    sizes = Counter(each.line.table for each in located)
    for table, lines in claimed.items():
        # A heading by itself may have been found in another table that has the same one.
        number = next(iter(lines.values())).table
        if len(lines) <= 2 and number is not None and sizes[number] > 2 * len(lines):
            continue
        yield from _missing_rows(comparer.claim, index, rows_of[table], lines, taken)


def _misplaced(rows: Sequence[Located], comparer: Comparer) -> Iterator[Finding]:
    """Find the cells that stand under another column, or that are two of the page's."""
    # A row with fewer tabs than others does not say which columns its cells are in.
    tabs = max(row.line.tabs for row in rows)
    cells = [(row.line, *cell) for row in rows for cell in _cells(row, comparer.index)]
    boxes: dict[tuple[int, int], list[Box]] = defaultdict(list)
    for line, claimed, seen in cells:
        if line.tabs >= tabs:
            boxes[seen[0].page, claimed[0].column].append(box_of(seen))
    usual = {key: Box(*np.median(own, axis=0).tolist()) for key, own in boxes.items()}
    longest = max(len(row.line.words) for row in rows[:9])
    for line, claimed, seen in cells:
        box, own = box_of(seen), (seen[0].page, claimed[0].column)
        under = [key for key in usual if key[0] == own[0] and usual[key].overlap_across(box) > 0]
        count = len(boxes.get(own, ()))
        is_under_another = any(key != own and len(boxes[key]) >= count / 2 for key in under)
        is_a_heading = line is rows[0].line or (
            not is_number(text_of(seen)) and len(line.words) < 0.7 * longest
        )
        is_shifted = line.tabs >= tabs and not is_a_heading and (own not in under or count == 1)
        is_two = len(seen[0].text) > 1 and any(
            one.cell != other.cell and 1 < one.gap_to(other) < math.inf
            for one, other in itertools.pairwise(seen)
        )
        is_two &= line.tabs >= tabs
        if is_under_another and (is_shifted or is_two) and any(map(str.isalnum, text_of(seen))):
            yield _out_of_place(comparer.claim, claimed, seen)


def _misheaded(rows: Sequence[Located], comparer: Comparer) -> Iterator[Finding]:
    """Find the headings that the claim has over other cells than the page does."""
    (head, *body), tabs = rows, max(row.line.tabs for row in rows)
    if any(row.line.tabs < tabs for row in rows):
        return
    votes: dict[tuple[tuple[int, int], int], Counter[int]] = defaultdict(Counter)
    for row in body:
        for claimed, seen in _cells(row, comparer.index):
            if cell := seen[0].cell:
                votes[cell.table, cell.column][claimed[0].column] += 1
    headed = sorted({word.column for word in head.line.words})
    for claimed, seen in _cells(head, comparer.index):
        below = votes.get((cell.table, cell.column)) if (cell := seen[0].cell) else None
        # A heading may span the columns up to the next one.
        owners = {max((n for n in headed if n <= column), default=-1) for column in below or ()}
        if owners and claimed[0].column not in owners and -1 not in owners:
            yield _out_of_place(comparer.claim, claimed, seen)


def _out_of_order(rows: Sequence[Located], comparer: Comparer) -> Iterator[Finding]:
    """Find the rows that the page has above the one before them."""
    words = comparer.index.words
    whole = [row for row in rows if len(list(_cells(row, comparer.index))) > 1]
    for before, row in itertools.pairwise(whole):
        ours, theirs = ([words[at] for at in each.seen] for each in (row, before))
        one, other = box_of(ours), box_of(theirs)
        is_above = one.bottom < other.top + 0.3 * ours[0].box.height
        is_earlier = is_above and one.overlap_across(other) > 0.5 * min(one.width, other.width)
        if ours[0].page < theirs[0].page or (ours[0].page == theirs[0].page and is_earlier):
            yield _out_of_place(comparer.claim, row.line.words, ours)


def _missing_cells(
    rows: Sequence[Located], comparer: Comparer, taken: set[int]
) -> Iterator[Finding]:
    """Find the page's cells that a row leaves empty, in a column that the claim has."""
    words = comparer.index.words
    cells = [[cell for at in row.seen if (cell := words[at].cell)] for row in rows]
    columns = {(cell.table, cell.column) for own in cells for cell in own}
    for row, own in zip(rows[1:], cells[1:], strict=True):
        if len({(cell.table, cell.row) for cell in own}) != 1 or len(set(own)) < 2:
            continue
        line, first = words[row.seen[0]].line, row.seen[0]
        near = range(max(first - _MAX_ROW, 0), min(first + _MAX_ROW, len(words)))
        left = (at for at in near if words[at].line == line and at not in taken)
        for cell, group in itertools.groupby(left, lambda at: words[at].cell):
            if cell and cell not in own and (cell.table, cell.column) in columns:
                taken.update(missing := list(group))
                seen = [words[at] for at in missing]
                verdict, chance = by_clarity([w for w in seen if any(map(str.isalnum, w.text))])
                end = row.line.words[-1].end
                yield Finding(difference_at(comparer.claim, (end, end), seen, verdict), chance)


def _out_of_place(claim: Claim, claimed: Sequence[ClaimWord], seen: Sequence[SeenWord]) -> Finding:
    span = claimed[0].start, claimed[-1].end
    return Finding(difference_at(claim, span, seen, "contradicted"), 1e-3)


def _cells(row: Located, index: Index) -> Iterator[tuple[list[ClaimWord], list[SeenWord]]]:
    pairs = (
        pair for stretch in row.stretches for pair in stretch.pairs if pair.claimed and pair.seen
    )
    words = row.line.words
    within = (p for p in pairs if words[p.claimed.start].column == words[p.claimed[-1]].column)
    for _, group in itertools.groupby(within, lambda pair: words[pair.claimed.start].column):
        own = list(group)
        if all(pair.is_equal for pair in own):
            yield (
                [words[at] for p in own for at in p.claimed],
                [index.words[at] for p in own for at in p.seen],
            )


def _missing_rows(
    claim: Claim,
    index: Index,
    rows: dict[int, list[int]],
    lines: dict[int, ClaimLine],
    taken: set[int],
) -> Iterator[Finding]:
    """`rows` has the words of each row of a page's table, and `lines` what claims some of them."""

    def columns(row: int) -> set[int]:
        return {cell.column for at in rows[row] if (cell := index.words[at].cell)}

    width = statistics.median(len(columns(row)) for row in lines)
    is_a_table = any(line.table is not None for line in lines.values())
    is_whole = all(taken.issuperset(rows[row]) for row in lines)
    if not is_a_table and not (
        width > 2 and is_whole and len(lines) >= max(3, _MOST_ROWS * len(rows))
    ):
        return
    first, last = min(lines), max(lines)
    # After the last claimed row, the table goes on only as long as its rows look alike.
    after = (row for row in rows if row > last)
    alike = itertools.takewhile(lambda row: len(columns(row)) >= max(0.75 * width, 2), after)
    last = max(alike, default=last)
    for row, own in rows.items():
        if taken.isdisjoint(own) and first < row <= last:
            above = lines[max(each for each in lines if each < row)]
            seen = [index.words[at] for at in own]
            verdict, chance = by_clarity(seen)
            at = above.span[1] if above.table is not None else above.words[-1].end
            at = rule.end() if (rule := _DELIMITERS.match(claim.source, at)) else at
            taken.update(own)
            mend = Mend(at, at, _as_a_row(claim, above, seen, at))
            yield Finding(difference_at(claim, (at, at), seen, verdict), chance, [mend])


def _as_a_row(claim: Claim, model: ClaimLine, words: Sequence[SeenWord], at: int) -> str:
    """Write a row of the page in the manner of one of the claim's."""
    by_column = {
        cell.column: text_of(list(own))
        for cell, own in itertools.groupby(words, lambda w: w.cell)
        if cell
    }
    cells = [escaped(by_column.get(n, ""), claim, model.is_html) for n in range(max(by_column) + 1)]
    if model.is_html:
        return "<tr>" + "".join(f"<td>{cell}</td>" for cell in cells) + "</tr>"
    if model.table is None:
        return "\n" + text_of(words)
    row = (
        "\t".join(cells) if "\t" in claim.source[slice(*model.span)] else f"| {' | '.join(cells)} |"
    )
    return row + "\n" if claim.source[at - 1] == "\n" else "\n" + row
