"""Puts the pieces of a page in reading order, as paragraphs and tables."""

import itertools
import statistics
from collections.abc import Iterator, Sequence

from literatim.imaging.ribbons import Points
from literatim.page.boxes import Box, box_of
from literatim.page.gutters import Item, columns_of
from literatim.page.initials import with_initials
from literatim.page.ink import Ink
from literatim.page.pieces import Block, Piece
from literatim.page.rows import Phrase, rows_of, usual_space
from literatim.page.rules import Rules
from literatim.page.table_finding import ruled_tables, with_tables
from literatim.page.tables import Table
from literatim.page.words import WordBox, as_pieces, is_marker, words_of

_PARAGRAPH_GAP = 0.35  # ems beyond the usual distance from line to line
_UNLIKE = 1.35  # the ratio of sizes from which two lines are of different blocks


def arrange(pieces: Sequence[Piece], axes: Points, ink: Ink | None = None) -> tuple[Block, ...]:
    """Group pieces into blocks of lines. A piece that crosses a gutter or a cell's edge is cut."""
    rules = ink.rules if ink else Rules()
    words = with_initials([word for piece in pieces for word in words_of(piece, axes, ink)])
    space = usual_space(words)
    tables, words = ruled_tables(words, rules, space)
    columns = columns_of([*words, *tables], rules, space)
    return tuple(block for column in columns for block in _blocks(column, rules, space))


def _blocks(column: Sequence[Item], rules: Rules, space: float) -> Iterator[Block]:
    rows = rows_of([item for item in column if isinstance(item, WordBox)])
    parts: list[Phrase | Table] = []
    for table in sorted(
        (each for each in column if isinstance(each, Table)), key=lambda t: t.box.top
    ):
        above = list(itertools.takewhile(lambda row: row.y < table.box.top, rows))  # noqa: B023
        parts, rows = [*parts, *with_tables(above, rules, space), table], rows[len(above) :]
    parts += with_tables(rows, rules, space)
    for is_text, group in itertools.groupby(parts, lambda part: isinstance(part, Phrase)):
        own = list(group)
        if is_text:
            for lines in _paragraphs(
                _uninterrupted([row for row in own if isinstance(row, Phrase)])
            ):
                yield Block.of_text([as_pieces(line.words) for line in lines])
        for table in (each for each in own if isinstance(each, Table)):
            yield Block.of_table([[as_pieces(cell) for cell in row] for row in table.cells])


def _uninterrupted(rows: Sequence[Phrase]) -> list[Phrase]:
    """Put a heading or a label that stands beside some lines after them."""
    ordered, waiting = list[Phrase](), list[Phrase]()
    for row, following in itertools.zip_longest(rows, rows[1:]):
        above = ordered[-1] if ordered else None
        if (
            above
            and following
            and _is_next(above, following)
            and not row.box.overlap_across(Box.union((above.box, following.box))) > 0
        ):
            waiting.append(row)
            continue
        if above and not _is_next(above, row):
            ordered, waiting = ordered + waiting, []
        ordered.append(row)
    return ordered + waiting


def _is_next(above: Phrase, row: Phrase) -> bool:
    return row.box.overlap_across(above.box) > 0 and 0.8 < (row.y - above.y) / above.size < 1.8


def _paragraphs(rows: Sequence[Phrase]) -> Iterator[Sequence[Phrase]]:
    """Part lines at a wider gap, a change of size, a bullet, or an indent after a short line."""
    pitches = [(b.y - a.y) / min(a.size, b.size) for a, b in itertools.pairwise(rows)]
    usual = min(statistics.median_low(pitches), 2.4) if pitches else 0
    right = box_of(rows).right

    def starts(above: Phrase, row: Phrase, pitch: float) -> bool:
        small, large = sorted((above.size, row.size))
        if pitch > usual + _PARAGRAPH_GAP or pitch < 0.5 or row.box.overlap_across(above.box) < 0:
            return True
        is_short = right - above.box.right > row.words[0].box.width + 1.5 * small
        has_ended = above.text[-1] in ".:!?\"')" and not row.text[0].islower()
        is_item = len(row.words) > 1 and is_marker(row.words[0].text) and row.text[0] not in "-(&"
        is_indented = 0.7 * small < row.box.left - above.box.left < 6 * small
        return (
            (large > _UNLIKE * small and is_short)
            or (is_item and (is_short or has_ended or not row.text[0].isalnum()))
            or (is_indented and has_ended and above.is_prose and not is_marker(above.words[0].text))
        )

    breaks = [at for at, pitch in enumerate(pitches, 1) if starts(rows[at - 1], rows[at], pitch)]
    return (rows[a:b] for a, b in itertools.pairwise([0, *breaks, None]))
