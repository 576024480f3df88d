"""Which words of a document may follow which. Geometry decides, and not reading order alone."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from literatim.matching.document import SeenWord
from literatim.page.boxes import box_of

WIDE_GAP = 1.2  # ems, from which two words of a row are of different phrases
_BELOW = 2.2  # ems from a phrase to the one below it
_PROSE = 5  # words in a line
_BLOCKS_AHEAD = 8  # among which a sentence may go on, past a caption, a note or a page's end


class Graph(NamedTuple):
    after: list[list[int]]  # for each word, the likeliest first
    before: list[list[int]]

    @classmethod
    def of(cls, edges: Sequence[tuple[int, int]], count: int) -> "Graph":
        graph = cls([[] for _ in range(count)], [[] for _ in range(count)])
        for one, other in dict.fromkeys(edges):
            graph.after[one].append(other)
            graph.before[other].append(one)
        return graph


class Successors:
    """A stretch runs across rows or down a column. One that did both could borrow any cell."""

    def __init__(self, words: Sequence[SeenWord]) -> None:
        self._words = words
        ends = [at for at, pair in enumerate(itertools.pairwise(words), 1) if are_apart(*pair)]
        self.phrases = [range(a, b) for a, b in itertools.pairwise([0, *ends, len(words)]) if a < b]
        self.phrase_of = [number for number, own in enumerate(self.phrases) for _ in own]
        self.right: dict[int, int] = {}  # of each phrase, the one on its right
        self.below: dict[int, list[int]] = defaultdict(list)
        for _, own in itertools.groupby(enumerate(self.phrases), lambda p: words[p[1][0]].page):
            self._find_neighbours([number for number, _ in own])
        in_order = list(itertools.pairwise(range(len(words))))
        within = [
            (a, b)
            for a, b in in_order
            if self.phrase_of[a] == self.phrase_of[b] or self._in_one_cell(a, b)
        ]
        downwards = [
            (self.phrases[a][-1], self.phrases[b][0]) for a, own in self.below.items() for b in own
        ]
        flowing = [
            (a, b) for a, b in downwards if self._is_prose(self.phrase_of[a]) and not words[a].cell
        ]
        self.across = Graph.of(
            [*in_order, *self._sideways(), *flowing, *self._onwards()], len(words)
        )
        self.down = Graph.of([*within, *downwards], len(words))

    def _in_one_cell(self, one: int, other: int) -> bool:
        return (
            self._words[one].cell is not None and self._words[one].cell == self._words[other].cell
        )

    def _is_prose(self, phrase: int) -> bool:
        return len(self.phrases[phrase]) >= _PROSE

    def _find_neighbours(self, numbers: list[int]) -> None:
        boxes = np.array([box_of(self._words[at] for at in self.phrases[n]) for n in numbers])
        order = np.argsort(boxes[:, 1] + boxes[:, 3], kind="stable")
        boxes, numbers = boxes[order], [numbers[at] for at in order]
        ys = (boxes[:, 1] + boxes[:, 3]) / 2
        for number, (left, top, right, bottom), y in zip(numbers, boxes.tolist(), ys, strict=True):
            size = bottom - top
            first, level, end = np.searchsorted(
                ys, (y - size / 2, y + size / 2, bottom + (_BELOW + 0.5) * size)
            )
            gaps = boxes[first:level, 0] - right
            if (is_after := gaps > -size / 2).any() and right - left > size / 2:
                self.right[number] = numbers[first + int(np.where(is_after, gaps, np.inf).argmin())]
            lower = boxes[level:end]
            under = np.flatnonzero((lower[:, 0] < right) & (lower[:, 2] > left)) + level
            nearest = [at for at in under if ys[at] < ys[under[0]] + size / 2]
            self.below[number] = [
                numbers[at] for at in sorted(nearest, key=lambda at: boxes[at, 0])[:1]
            ]

    def _sideways(self) -> Iterator[tuple[int, int]]:
        """Along a row, but not from one column of prose into the next."""
        for one, other in self.right.items():
            if one != other and not (self._is_prose(one) and self._is_prose(other)):
                yield self.phrases[one][-1], self.phrases[other][0]

    def _onwards(self) -> Iterator[tuple[int, int]]:
        """From a block's end, past furniture; and in mid-sentence, to any prose that comes soon."""
        words = self._words
        groups = itertools.groupby(range(len(words)), lambda at: (words[at].page, words[at].block))
        blocks = [list(own) for _, own in groups]
        yield from itertools.pairwise(at for at, word in enumerate(words) if not word.is_furniture)
        for number, block in enumerate(blocks):
            last, ahead = block[-1], blocks[number + 1 : number + 1 + _BLOCKS_AHEAD]
            if self._is_prose(self.phrase_of[last]) and words[last].text[-1] not in ".!?:":
                yield from (
                    (last, own[0]) for own in ahead if len(own) >= _PROSE and not words[own[0]].cell
                )


def are_apart(word: SeenWord, following: SeenWord) -> bool:
    """Whether two words that follow each other are of different lines, cells or phrases."""
    return (
        word.cell != following.cell
        or word.line != following.line
        or word.gap_to(following) > WIDE_GAP
    )
