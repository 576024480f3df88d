"""Finds where a line of a claim stands on the page. It knows nothing of how clear the page is.

From a rare word, the line is followed both ways through the words that may follow each other.
After a difference it is picked up again nearby, so the work grows with the claim alone.
"""

import bisect
import itertools
import re
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias

from rapidfuzz import fuzz, process
from rapidfuzz.distance import Levenshtein

from literatim._util.deadline import check_deadline
from literatim.matching.claims import FORMULA
from literatim.matching.document import SeenWord
from literatim.matching.strictness import Strictness
from literatim.matching.successors import Graph, Successors
from literatim.page.words import is_number

_SEEDS, _PLACES = 3, 16  # words of a line that it is looked for by; places of each
_CLAIM_REACH, _PAGE_REACH = 24, 60  # words, within which a line is picked up again
_ANCHOR = 7  # equal characters, on which it is
_ELSEWHERE = 4  # words, from which the rest of a line is looked for in another place
_MAX_JOINED = 16  # words of the page that one of the claim may spell
_ALIKE = 60  # percent
_REUSED = 0.45  # of its worth, that a place loses if another line has taken it
_CORE = re.compile(r"[\W_]+")


Path: TypeAlias = tuple[int, ...]  # words of the page


class Pair(NamedTuple):
    """Words of the claim, and those of the page in their place. Either may be none."""

    claimed: range
    seen: tuple[int, ...]
    is_equal: bool = False  # but for their spaces


@dataclass(frozen=True)
class Stretch:
    """A part of a line, along one unbroken path of the page."""

    pairs: tuple[Pair, ...]
    worth: float  # its equal characters, less its differences

    @cached_property
    def seen(self) -> list[int]:
        return [at for pair in self.pairs for at in pair.seen]

    @property
    def claimed(self) -> range:
        return range(self.pairs[0].claimed.start, self.pairs[-1].claimed.stop)

    @property
    def is_equal(self) -> bool:
        return all(pair.is_equal for pair in self.pairs)


class Index:
    """A document's words, as far as they count, and where each stands."""

    def __init__(self, words: Sequence[SeenWord], strictness: Strictness) -> None:
        self.strictness = strictness
        self.words = [word for word in words if strictness.key_of(word.text)]
        self.keys = [strictness.key_of(word.text) for word in self.words]
        self.successors = Successors(self.words)
        self.forms = [[key] for key in self.keys]  # a hyphen at a line's end may be left out
        for at, (word, following) in enumerate(itertools.pairwise(self.words)):
            if (
                self.keys[at][-1] == "-"
                and self.keys[at][-2:-1].isalpha()
                and word.gap_to(following) > 1
            ):
                self.forms[at].append(self.keys[at][:-1])
        self.by_core: dict[str, list[int]] = defaultdict(list)
        self._by_start: dict[str, list[int]] = defaultdict(list)
        for at, key in enumerate(self.keys):
            for core in {core_of(key), core_of(key.rpartition(":")[2] or key)}:
                self.by_core[core].append(at)
            self._by_start[key[:3]].append(at)

    def places_like(self, key: str) -> list[int]:
        """Where a word may stand that the page does not have as such."""
        starts = [at for size in (3, 2, 1) for at in self._by_start.get(key[:size], ())[:_PLACES]]
        alike = process.extract(
            core_of(key), self._cores, scorer=fuzz.ratio, score_cutoff=_ALIKE, limit=3
        )
        return [*(at for core, *_ in alike for at in self.by_core[core][:_PLACES]), *starts]

    @cached_property
    def _cores(self) -> list[str]:
        return list(self.by_core)


def core_of(key: str) -> str:
    return _CORE.sub("", key).casefold() or key


class Locator:
    """Locates line after line. It prefers words that are not taken, and those that come next."""

    def __init__(self, index: Index) -> None:
        self.index, self.taken, self._last = index, set[int](), -1

    def locate(self, keys: Sequence[str], may_go_down: bool = True) -> list[Stretch]:
        """Find a line's stretches. It has several if it is broken, and none if it has no place."""
        stretches, waiting = [], [range(len(keys))]
        while waiting:
            check_deadline()
            part = waiting.pop()
            if stretch := self.best(keys, part, may_go_down):
                rest = (
                    range(part.start, stretch.claimed.start),
                    range(stretch.claimed.stop, part.stop),
                )
                stretches.append(stretch)
                waiting += filter(None, rest)
        return sorted(stretches, key=lambda each: each.claimed.start)

    def take(self, stretches: Iterable[Stretch]) -> None:
        for stretch in stretches:
            self.taken.update(stretch.seen)
            self._last = stretch.seen[-1] if stretch.seen else self._last

    def best(self, keys: Sequence[str], part: range, may_go_down: bool) -> Stretch | None:
        best, most = None, 0.0
        for stretch in self.candidates(keys, part, may_go_down):
            reused = sum(at in self.taken for at in stretch.seen) / len(stretch.seen)
            is_exact = stretch.is_equal and stretch.claimed == part
            if is_exact and not reused:
                return stretch
            if (worth := (stretch.worth + 2 * is_exact) * (1 - _REUSED * reused)) > most:
                best, most = stretch, worth
        length = sum(len(keys[at]) for at in part)
        is_a_rest = len(part) < len(keys)
        return best if most >= min(0.3 * length, 20 if is_a_rest else 12) else None

    def candidates(
        self, keys: Sequence[str], part: range, may_go_down: bool = True
    ) -> Iterator[Stretch]:
        successors = self.index.successors
        for graph in (successors.across, successors.down)[: 1 + may_go_down]:
            follower, passed = _Follower(self.index, graph, keys, part), set[tuple[int, int]]()
            for seed in self._seeds(keys, part):
                if seed not in passed:
                    yield (stretch := follower.through(*seed))
                    equal = [pair for pair in stretch.pairs if pair.is_equal]
                    if len(equal) > 2:  # a shorter one may be followed better from its other end
                        passed |= {(pair.claimed.start, pair.seen[0]) for pair in equal}

    def _seeds(self, keys: Sequence[str], part: range) -> Iterator[tuple[int, int]]:
        index, first = self.index, part.start
        expected = (
            index.successors.across.after[self._last] if self._last >= 0 else [0] * bool(index.keys)
        )
        yield from ((first, at) for at in expected if index.keys[at][0] == keys[first][0])
        own = {at: index.by_core.get(core_of(keys[at]), []) for at in part[:200]}
        rarest = sorted(
            (at for at in own if own[at]), key=lambda at: (len(own[at]), -len(keys[at]))
        )
        for at in rarest[:_SEEDS]:
            yield from ((at, place) for place in self._nearest(own[at]))
        if len(rarest) < _SEEDS:
            for at in sorted((at for at in own if not own[at]), key=lambda at: -len(keys[at]))[:2]:
                yield from ((at, place) for place in index.places_like(keys[at]))

    def _nearest(self, places: list[int]) -> list[int]:
        """A bounded number of them, from the last line's end onwards, and free ones first."""
        start = bisect.bisect(places, self._last)
        onwards = (places[at % len(places)] for at in range(start, start + min(len(places), 4000)))
        free = list(itertools.islice((at for at in onwards if at not in self.taken), 4 * _PLACES))
        return list(
            dict.fromkeys([*free, *places[max(start - _PLACES, 0) : start], *places[:_PLACES]])
        )


class _Follower:
    def __init__(self, index: Index, graph: Graph, keys: Sequence[str], part: range) -> None:
        self._index, self._graph, self._keys, self._part = index, graph, keys, part

    def through(self, claimed: int, seen: int) -> Stretch:
        """Follow the line both ways from a word of it and a word of the page."""
        first = self._equal(claimed, seen, 1) or Pair(range(claimed, claimed + 1), (seen,))
        before = self._follow(claimed - 1, seen, -1)
        pairs = (*before[::-1], first, *self._follow(first.claimed.stop, first.seen[-1], 1))
        return Stretch(pairs, sum(map(self._worth, pairs)))

    def _worth(self, pair: Pair) -> float:
        claimed = "".join(self._keys[at] for at in pair.claimed)
        if pair.is_equal or FORMULA in claimed:
            return len(claimed) * pair.is_equal
        seen = "".join(self._index.keys[at] for at in pair.seen)
        words = [self._index.words[at] for at in pair.seen]
        if not claimed and words and is_number(words[0].text) and words[0].line != words[-1].line:
            return -8  # rather a wrong number than a leap to that of another row
        edits = Levenshtein.distance(claimed, seen)
        return max(max(len(claimed), len(seen)) - 1.6 * edits, -0.5 * len(pair.seen) ** 0.7) - 0.3

    def _follow(self, at: int, last: int, step: int) -> list[Pair]:
        """Go on from the page's word `last`, with the claim's word `at`."""
        pairs: list[Pair] = []
        while at in self._part:
            found = self._next_equal(at, last, step) or self._picked_up(at, last, step)
            if not found:
                return pairs + self._end(at, last, step)
            pairs += found
            at = found[-1].claimed.stop if step > 0 else found[-1].claimed.start - 1
            last = found[-1].seen[-1 if step > 0 else 0]
        return pairs

    def _neighbours(self, word: int, step: int) -> list[int]:
        return (self._graph.after if step > 0 else self._graph.before)[word]

    def _next_equal(self, at: int, last: int, step: int) -> list[Pair]:
        pairs = list(filter(None, (self._equal(at, n, step) for n in self._neighbours(last, step))))
        return [max(pairs, key=lambda p: self._run(p, step, 40))] if len(pairs) > 1 else pairs

    def _equal(self, at: int, word: int, step: int) -> Pair | None:
        """The fewest words from here that are equal but for their spaces."""
        keys = self._keys
        waiting: list[tuple[str, int, str, Path]] = [(keys[at][::step], at + step, "", (word,))]
        while waiting:
            claimed, end, seen, path = waiting.pop()
            for form in self._index.forms[path[-1]]:
                one, other, stop = claimed, seen + form[::step], end
                while len(one) < len(other) and stop in self._part and other.startswith(one):
                    one, stop = one + keys[stop][::step], stop + step
                if one == other:
                    return _pair(at, stop, path, step, True)
                if one.startswith(other) and len(path) < _MAX_JOINED:
                    following = self._neighbours(path[-1], step)[::-1]
                    waiting += [(one, stop, other, (*path, each)) for each in following]
        return None

    def _run(self, pair: Pair | None, step: int, enough: int) -> int:
        """Count the characters that are equal from a pair on. The line's end is always enough."""
        count = 0
        while pair and count < enough:
            count += sum(len(self._keys[at]) for at in pair.claimed)
            at = pair.claimed.stop if step > 0 else pair.claimed.start - 1
            if at not in self._part:
                return enough
            following = self._neighbours(pair.seen[-1 if step > 0 else 0], step)
            pair = next(filter(None, (self._equal(at, each, step) for each in following)), None)
        return count

    def _paths(self, last: int, step: int, reach: int) -> Iterator[tuple[int, ...]]:
        """Yield the shortest path to each word near `last`, the nearest first."""
        waiting, known = deque[Path]((each,) for each in self._neighbours(last, step)), {last}
        while waiting and len(known) <= reach:
            if (path := waiting.popleft())[-1] not in known:
                known.add(path[-1])
                yield path
                waiting += ((*path, each) for each in self._neighbours(path[-1], step))

    def _picked_up(self, at: int, last: int, step: int) -> list[Pair]:
        """Find the nearest place where claim and page agree again. Gives the gap and that pair."""
        keys, edge = self._keys, 0 if step > 0 else -1
        ahead = [n for n in range(at, at + step * _CLAIM_REACH, step) if n in self._part]
        by_letter = defaultdict(list)
        for number, word in enumerate(ahead):
            by_letter[keys[word][edge]].append(number)
        best, least = list[Pair](), float("inf")
        for path in self._paths(last, step, _PAGE_REACH * (3 if keys[at] == FORMULA else 1)):
            if len(path) - 1 >= least:
                break
            for number in by_letter.get(self._index.forms[path[-1]][-1][edge], ()):
                skipped = len(path) - 1
                cost = max(number, skipped) + 0.4 * abs(number - skipped)
                if cost >= least or not (pair := self._equal(ahead[number], path[-1], step)):
                    continue
                # A few characters may agree by chance, and the more so the further off they are.
                needed = 1 if number == skipped == 1 else _ANCHOR if cost < 5 else 2 * _ANCHOR
                left = sum(len(keys[word]) for word in ahead[number:])
                is_near = cost < 3 or left >= min(2 * cost, needed) or keys[at] == FORMULA
                is_near &= not (len(ahead) == 1 and self._is_another_rows_number(path, last))
                if is_near and self._run(pair, step, needed) >= needed:
                    best, least = [_pair(at, ahead[number], path[:-1], step), pair], cost
        return best

    def _is_another_rows_number(self, path: Path, last: int) -> bool:
        """Whether a path passes a number in this row, and ends at one in another row."""
        start, first, end = (self._index.words[at] for at in (last, path[0], path[-1]))
        are_numbers = is_number(first.text) and is_number(end.text)
        return are_numbers and start.line == first.line != end.line

    def _end(self, at: int, last: int, step: int) -> list[Pair]:
        """Pair a short rest of the line with whatever stands there, and borrow nothing for it."""
        stop = self._part.stop if step > 0 else self._part.start - 1
        if abs(stop - at) >= _ELSEWHERE:
            return []
        claimed, index = "".join(self._keys[n] for n in sorted(range(at, stop, step))), self._index

        def likeness(path: tuple[int, ...]) -> float:
            ratio = fuzz.ratio(claimed, "".join(index.keys[n] for n in path[::step]))
            is_in_row = all(index.words[n].line == index.words[last].line for n in path)
            return ratio + 25 * is_in_row - 3 * abs(len(path) - abs(stop - at))

        paths = [path for path in self._paths(last, step, 14) if len(path) <= abs(stop - at) + 2]
        best = max(paths, key=likeness, default=())
        is_there = best and (
            likeness(best) > 45 or index.words[best[-1]].line == index.words[last].line
        )
        return [_pair(at, stop, best if is_there and claimed != FORMULA else (), step)]


def _pair(at: int, stop: int, path: tuple[int, ...], step: int, is_equal: bool = False) -> Pair:
    return Pair(range(at, stop) if step > 0 else range(stop + 1, at + 1), path[::step], is_equal)
