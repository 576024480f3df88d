"""Pairs the words of a transcript with those of a page, in any order and with any spacing."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz import fuzz, process

_MAX_RUN = 3  # words, on either side of a change
_ALIKE, _BESIDE, _PER_WORD = 60, 35, 4  # percent: what a pair needs, gains and pays
_SHORT = 3  # characters, up to which a word may be anywhere by chance


class PlainWord(NamedTuple):
    text: str  # as far as it counts
    line: int
    group: int  # a change never spans two: a claim's lines, or a page's pieces


class Pair(NamedTuple):
    claimed: range
    seen: range


def pair_up(claimed: Sequence[PlainWord], seen: Sequence[PlainWord]) -> list[Pair]:
    """Pair equal runs first, the longest before the shorter, and then the words that are left."""
    pairs = _Pairs(claimed, seen)
    for run in sorted(_equal_runs(claimed, seen), key=pairs.length_of, reverse=True):
        for pair in run:
            pairs.add(pair)
    pairs.prefer_neighbours()
    pairs.add_changes()
    return sorted(set(pairs.of_claimed.values()), key=lambda pair: pair.claimed.start)


def _equal_runs(claimed: Sequence[PlainWord], seen: Sequence[PlainWord]) -> Iterator[list[Pair]]:
    starts, passed = defaultdict(list), set()
    for number, token in enumerate(seen):
        starts[token.text[0]].append(number)
    for first, token in enumerate(claimed):
        for other in starts[token.text[0]]:
            run, at = [], (first, other)
            while at not in passed and (pair := _shortest_equal(claimed, seen, *at)):
                passed.add(at)
                run.append(pair)
                at = pair.claimed.stop, pair.seen.stop
            if run:
                yield run


def _shortest_equal(
    claimed: Sequence[PlainWord], seen: Sequence[PlainWord], i: int, j: int
) -> Pair | None:
    """The fewest words from here that are equal but for their spaces."""
    one, other, ends = "", "", [i, j]
    while one != other or not one:
        side, tokens = (0, claimed) if len(one) <= len(other) else (1, seen)
        if ends[side] == len(tokens):
            return None
        text = tokens[ends[side]].text
        one, other = (one, other + text) if side else (one + text, other)
        ends[side] += 1
        if not (one.startswith(other) or other.startswith(one)):
            return None
    return Pair(range(i, ends[0]), range(j, ends[1]))


class _Pairs:
    def __init__(self, claimed: Sequence[PlainWord], seen: Sequence[PlainWord]) -> None:
        self._claimed, self._seen = claimed, seen
        self.of_claimed: dict[int, Pair] = {}
        self._taken: set[int] = set()

    def length_of(self, run: list[Pair]) -> int:
        return sum(len(self._claimed[at].text) for pair in run for at in pair.claimed)

    def add(self, pair: Pair) -> None:
        if self._taken.isdisjoint(pair.seen) and self.of_claimed.keys().isdisjoint(pair.claimed):
            self._taken.update(pair.seen)
            self.of_claimed |= dict.fromkeys(pair.claimed, pair)

    def prefer_neighbours(self) -> None:
        """Look for a word where its neighbours are, though it also stands elsewhere.

        `Total 12.50` must not be confirmed by a 12.50 in another row.
        """
        for pair in sorted(set(self.of_claimed.values()), key=lambda each: each.claimed.start):
            before, after = self._expected(pair.claimed)
            if before == pair.seen.start or after == pair.seen.stop - 1:
                continue
            text = "".join(self._claimed[at].text for at in pair.claimed)
            is_weak = len(text) <= _SHORT or _is_number(text)
            for at in dict.fromkeys((before, after)):
                if at is None or at in self._taken:
                    continue
                if before == after or (
                    is_weak and _is_number(self._seen[at].text) == _is_number(text)
                ):
                    self._taken.difference_update(pair.seen)
                    self._taken.add(at)
                    self.of_claimed |= dict.fromkeys(
                        pair.claimed, Pair(pair.claimed, range(at, at + 1))
                    )
                    break

    def add_changes(self) -> None:
        """Pair what is left by its likeness, and by whether its neighbours are paired."""
        ours = _free_runs(self._claimed, set(self.of_claimed))
        theirs = _free_runs(self._seen, self._taken)
        if not (ours and theirs):
            return
        texts = (
            ["".join(token.text for token in tokens[run.start : run.stop]).lower() for run in runs]
            for tokens, runs in ((self._claimed, ours), (self._seen, theirs))
        )
        scores = process.cdist(*texts, scorer=fuzz.ratio, dtype=np.int16)
        starts, lasts = np.array([(run.start, run[-1]) for run in theirs]).T
        for row, run in zip(scores, ours, strict=True):
            before, after = self._expected(run)
            beside = (starts == before).astype(np.int16) + (lasts == after)
            row += _BESIDE * beside - _PER_WORD * (len(run) - 1 + lasts - starts).astype(np.int16)
        good = np.argwhere(scores >= _ALIKE)
        for one, other in good[np.argsort(-scores[*good.T], kind="stable")].tolist():
            self.add(Pair(ours[one], theirs[other]))

    def _expected(self, claimed: range) -> tuple[int | None, int | None]:
        """The seen words that the claim's words before and after these, on their line, point to."""
        places: list[int | None] = []
        for own, step in ((claimed.start, -1), (claimed[-1], 1)):
            pair, place = self.of_claimed.get(own + step), None
            if pair and self._claimed[own + step].line == self._claimed[own].line:
                edge = pair.seen[-1] if step < 0 else pair.seen.start
                if 0 <= edge - step < len(self._seen):
                    place = (
                        edge - step
                        if self._seen[edge - step].line == self._seen[edge].line
                        else None
                    )
            places.append(place)
        return places[0], places[1]


def _free_runs(tokens: Sequence[PlainWord], taken: set[int]) -> list[range]:
    runs = (
        range(a, a + n) for a, n in itertools.product(range(len(tokens)), range(1, _MAX_RUN + 1))
    )
    return [
        run
        for run in runs
        if run.stop <= len(tokens)
        and taken.isdisjoint(run)
        and tokens[run[0]].group == tokens[run[-1]].group
    ]


def _is_number(text: str) -> bool:
    return any(map(str.isdigit, text))
