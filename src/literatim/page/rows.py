"""Gathers words into rows, and cuts rows into phrases at their wide gaps."""

import itertools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from literatim.page.boxes import Box, box_of
from literatim.page.words import WordBox, in_runs

# In ems:
_SPACE = 1.6  # the widest gap within a run of words
_SAME_ROW = 0.5
_PROSE = 7.5  # the least length of a line of prose
_UNLIKE = 1.9  # the ratio of sizes from which two words share no row
_DRIFT = 0.008  # by which a row may stray from the page's slant


@dataclass(frozen=True, eq=False)
class Phrase:
    """Words that follow each other along a row."""

    words: tuple[WordBox, ...]

    @cached_property
    def box(self) -> Box:
        return box_of(self.words)

    @cached_property
    def text(self) -> str:
        return " ".join(word.text for word in self.words)

    @cached_property
    def size(self) -> float:
        return max(self.words, key=lambda word: word.box.width).size

    @cached_property
    def y(self) -> float:
        if not self.words[0].is_level:
            return self.box.top
        return sum(word.box.y for word in self.words) / len(self.words)

    @property
    def is_prose(self) -> bool:
        is_long = self.box.width > _PROSE * self.size and len(self.words) >= 3
        return is_long and sum(map(str.isalpha, self.text)) > 0.55 * len(self.text)

    def cut(self, is_gap: Callable[[WordBox, WordBox], bool]) -> list["Phrase"]:
        ends = [at for at, pair in enumerate(itertools.pairwise(self.words), 1) if is_gap(*pair)]
        return [Phrase(self.words[a:b]) for a, b in itertools.pairwise([0, *ends, None])]

    def cut_at(self, ems: float) -> list["Phrase"]:
        return self.cut(lambda one, other: other.box.left - one.box.right > ems * self.size)


def rows_of(words: Sequence[WordBox]) -> list[Phrase]:
    """Gather words into rows, from the top. The words of each piece come in their order."""
    runs = _joined(_joined(list(in_runs(words)), _SPACE), np.inf)
    rows: list[list[Phrase]] = []
    for run in sorted((Phrase(tuple(run)) for run in runs), key=lambda each: each.y):
        if rows and run.y - rows[-1][0].y < _SAME_ROW * min(run.size, rows[-1][0].size):
            rows[-1].append(run)
        else:
            rows.append([run])
    return [run for row in rows for run in sorted(row, key=lambda each: each.box.left)]


def _joined(runs: Sequence[list[WordBox]], widest_gap: float) -> list[list[WordBox]]:
    rows: list[list[WordBox]] = []
    ends = np.empty(len(runs))  # the y at which each row ends
    for run in sorted(runs, key=lambda each: each[0].box.left):
        first = run[0]
        near = np.flatnonzero(np.abs(ends[: len(rows)] - first.box.y) < 2 * first.size).tolist()
        close = (
            n for n in near if first.box.left - rows[n][-1].box.right < widest_gap * first.size
        )
        misfit, at = min(((_misfit(rows[n][-1], first), n) for n in close), default=(np.inf, 0))
        if misfit < 1:
            rows[at] += run
        else:
            at = len(rows)
            rows.append(list(run))
        ends[at] = run[-1].box.y
    return rows


def _misfit(last: WordBox, following: WordBox) -> float:
    """How far a word is from carrying a row on. Below 1, it does."""
    small, large = sorted((last.size, following.size))
    gap = following.box.left - last.box.right
    if not (last.is_level and following.is_level) or large > _UNLIKE * small or gap < -small:
        return np.inf
    return abs(following.box.y - last.box.y) / (_SAME_ROW * large + _DRIFT * abs(gap))


def usual_space(words: Sequence[WordBox]) -> float:
    """The width of a space on this page, in ems. Typescript has wide ones."""
    gaps = [
        (other.box.left - one.box.right) / one.size
        for run in in_runs(words)
        for one, other in itertools.pairwise(run)
    ]
    return float(np.clip(np.quantile(gaps, 0.35), 0.25, 0.9)) if gaps else 0.35
