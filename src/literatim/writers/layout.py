"""Writes a page as plain text that keeps its indentation and its columns, with spaces."""

import itertools
import statistics
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from literatim.imaging.ribbons import Point
from literatim.results import Photo, Word
from literatim.writers.runs import (
    Run,
    along,
    below,
    direction_of,
    ink_extent,
    is_right_to_left,
    rows_of,
    runs_of,
)

_SAME_ROW = 0.45  # heights
_MAX_BLANK_ROWS = 4
_GRID_WORDS = 300  # that are enough to find a grid by
_MONOSPACED = 0.6  # the agreement of the words with one grid, from 0 to 1
# In characters:
_BEARING = 0.1  # from a cell's edge to its letter's ink, unless that is one of these:
_BEARINGS = dict.fromkeys("'.,:;|!`", 0.35) | dict.fromkeys('"()[]-', 0.22)
_ALIGNED = 0.45


@dataclass(eq=False)
class _Phrase:
    text: str
    left: float
    right: float
    height: float
    y: float = 0
    column: int = 0

    def cells(self, pitch: Any) -> tuple[Any, Any]:
        """Where its first cell starts and its last ends, in monospaced type of this pitch."""
        first, last = (_BEARINGS.get(self.text[at], _BEARING) for at in (0, -1))
        return self.left / pitch - first, self.right / pitch + last

    @property
    def end(self) -> int:
        return self.column + _width(self.text)


def layout_of(photo: Photo) -> str:
    if not (runs := runs_of(photo.blocks)):
        return ""
    direction = direction_of(photo.words)
    pitch = _mean_pitch(runs, direction)
    # The cells of a table's row share one height, so that nothing beside them parts them.
    ys = {id(word): _y_of(row, direction) for row in rows_of(photo.blocks) for word in row.words}

    def phrase(words: Sequence[Word], run: Run) -> _Phrase:
        return replace(_phrase(run, words, direction), y=ys[id(words[0])])

    words = [phrase([word], run) for run in runs for word in run.words]
    if grid := _grid(words, pitch):
        _place_on_grid(rows := _rows(words), *grid)
    else:
        rows = _rows([phrase(run.words, run) for run in runs])
        _place_in_columns(rows, pitch)
    return "\n".join(_written(rows))


def _phrase(run: Run, words: Sequence[Word], direction: Point) -> _Phrase:
    edges = [edge for word in words for edge in ink_extent(word, direction)]
    return _Phrase(" ".join(word.text for word in words), min(edges), max(edges), run.height)


def _y_of(run: Run, direction: Point) -> float:
    middle = sum(run.extent_of(run.words[len(run.words) // 2])) / 2
    return below(run.origin, direction) + middle * below(run.direction, direction)


def _mean_pitch(runs: Sequence[Run], direction: Point) -> float:
    """The usual width of a character."""
    level = [run for run in runs if along(run.direction, direction) > 0.9] or runs
    phrases = [_phrase(run, run.words, direction) for run in level]
    widths = [(p.right - p.left) / (_width(p.text) - 2 * _BEARING) for p in phrases]
    return max(float(np.median(np.repeat(widths, [len(p.text) for p in phrases]))), 1)


def _grid(words: Sequence[_Phrase], pitch: float) -> tuple[float, float] | None:
    """Find the pitch and the origin of monospaced type, on whose grid most words start and end."""
    words = [word for word in words if not word.text.isdigit()]  # line numbers have their own grid
    if len(words) < 3 or any(is_right_to_left(word.text) for word in words):
        return None
    pitches = pitch * np.linspace(0.95, 1.05, 401)[:, None]
    phases = np.hstack([edge for word in words[:_GRID_WORDS] for edge in word.cells(pitches)])
    agreement = np.exp(2j * np.pi * phases).mean(axis=1)
    best = int(np.abs(agreement).argmax())
    if abs(agreement[best]) < max(_MONOSPACED, 1.5 / np.sqrt(len(words))):
        return None
    return float(pitches[best, 0]), float(np.angle(agreement[best])) / (2 * np.pi)


def _rows(phrases: Sequence[_Phrase]) -> list[list[_Phrase]]:
    rows: list[list[_Phrase]] = []
    for phrase in sorted(phrases, key=lambda each: each.y):
        row = rows[-1] if rows else []
        if row and phrase.y - row[0].y < _SAME_ROW * min(phrase.height, row[0].height):
            row.append(phrase)
        else:
            rows.append([phrase])
    return [sorted(row, key=lambda each: each.left) for row in rows]


def _place_on_grid(rows: Sequence[Sequence[_Phrase]], pitch: float, origin: float) -> None:
    """Count the empty cells between words, so that a lost letter adds no space."""
    for row in rows:
        row[0].column = round(row[0].cells(pitch)[0] - origin)
        for before, word in itertools.pairwise(row):
            gap = round(word.cells(pitch)[0] - origin) - round(before.cells(pitch)[1] - origin)
            if gap < 5 and "_" in (before.text[-1], word.text[0]):
                gap = 1  # an underscore lies below the ink that a word's edges are fitted to
            # Two words touch only where a mark was read with a space that the page lacks.
            word.column = before.end + max(gap, word.text[0] not in "()[]:,.")


def _place_in_columns(rows: Sequence[Sequence[_Phrase]], pitch: float) -> None:
    """Give one column to phrases whose left edges align. Figures align at their right edges."""
    before = {phrase: one for row in rows for one, phrase in itertools.pairwise(row)}
    phrases = [phrase for row in rows for phrase in row]
    for group in _aligned(phrases, lambda each: each.left, pitch):
        ends = (before[each].end + 2 for each in group if each in before)
        column = max([round(group[0].left / pitch), *ends])
        for phrase in group:  # in turn, since two that overlap may share a row
            phrase.column = max(column, before[phrase].end + 1) if phrase in before else column
    following = {one: phrase for phrase, one in before.items()}
    cells = [phrase for phrase in phrases if phrase in before or _is_a_figure(phrase.text)]
    for group in _aligned(cells, lambda each: -each.right, pitch):
        if 2 * sum(_is_a_figure(phrase.text) for phrase in group) < len(group):
            continue
        end = max(phrase.end for phrase in group)
        for phrase in group:
            room = following[phrase].column - 2 if phrase in following else end
            phrase.column += max(min(end, room) - phrase.end, 0)


def _aligned(
    phrases: Sequence[_Phrase], edge: Callable[[_Phrase], float], pitch: float
) -> list[list[_Phrase]]:
    groups: list[list[_Phrase]] = []
    for phrase in sorted(phrases, key=edge):
        steps = [edge(phrase) - edge(groups[-1][at]) for at in (-1, 0)] if groups else []
        if steps and steps[0] < _ALIGNED * pitch and steps[1] < 2.5 * _ALIGNED * pitch:
            groups[-1].append(phrase)
        else:
            groups.append([phrase])
    return groups


def _written(rows: Sequence[Sequence[_Phrase]]) -> Iterator[str]:
    margin = min(row[0].column for row in rows)
    ys = [statistics.median(phrase.y for phrase in row) for row in rows]
    steps = [b - a for a, b in itertools.pairwise(ys)]
    height = statistics.median(row[0].height for row in rows)
    whole = [step for step in steps if step > 0.7 * height] or [height]
    leading = min(float(np.quantile(whole, 0.25)), 1.9 * height)
    for row, step in zip(rows, [0, *steps], strict=True):
        yield from [""] * min(round(step / leading) - 1, _MAX_BLANK_ROWS)
        ends = [margin, *(phrase.end for phrase in row)]
        yield "".join(" " * (p.column - end) + p.text for p, end in zip(row, ends, strict=False))


def _is_a_figure(text: str) -> bool:
    return sum(map(str.isdigit, text)) > sum(map(str.isalpha, text))


def _width(text: str) -> int:
    """In a terminal's cells, of which a Chinese character takes two."""
    return len(text) + sum(unicodedata.east_asian_width(each) in "WF" for each in text)
