"""Finds allowed texts inside a line, by a search of its emissions (keyword spotting)."""

import itertools
import math
import re
import statistics
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from rapidfuzz.distance import Indel

from literatim.decoding.constraint import Constraint
from literatim.decoding.emissions import Emissions
from literatim.text.lookalikes import TWINS

Frame: TypeAlias = dict[str, float]  # the characters that it may show; "" is the blank

MIN_SUPPORT = 0.1  # a match's probability, against that of what the line reads as there
_WITH_CHECK = 0.1  # of that, where a check must pass too
_MAX_TRIES = 4  # texts of one stretch that are checked
_MIN_TOKEN, _BEAM = 0.002, 24
_TWIN_SHARE = 0.5  # of its odds, that a character lends to those that many fonts draw alike
_SEEN = 0.3  # of its twin's probability, from which a check may choose a character
# The least characters of a match that passes over a space, and of one that has only digits.
_MIN_SPACED, _MIN_SPACED_DIGITS = 5, 10
_NUMBER = re.compile(
    r"(?:(?<![\w)\]-])-[$€£¥]?)?"  # its sign
    r"(?:(?<![\w.,])\d{1,3}(?:,? \d{3})+[.,]\d\d(?!\d)|(?:(?<![\w.])\.)?\d+(?:[.,']\d+)*)"
    r"(?:(?<=[.,]\d\d)-(?!\S))?"  # a sign after it
)
_WALL, _WIDE = "\t", "\N{EM SPACE}"  # a gap that no match passes; one that no number has
_WIDE_SPACE = 2.6  # characters, from the one before it to the one after


class Spot(NamedTuple):
    text: str
    prob: float
    start: int  # frames
    end: int
    literal: str
    tries: int = 1  # texts that were checked, to come to this one


class _Partial(NamedTuple):
    text: str
    state: Any
    last: str  # the character of the frame before
    passed_a_space: bool
    swaps: int = 0  # look-alikes that stand in for what was seen


class _Run(NamedTuple):
    """The frames of one character of the line, as it reads by sight."""

    character: str
    start: int
    end: int


def frames_of(emissions: Emissions) -> list[Frame]:
    characters = ("", *emissions.charset.characters)
    frames: list[Frame] = [{} for _ in emissions.probs]
    for time, class_id in np.argwhere(emissions.probs >= _MIN_TOKEN).tolist():
        frames[time][characters[class_id]] = float(emissions.probs[time, class_id])
    return [frame or {"": 1.0} for frame in frames]


@dataclass(frozen=True)
class Spotter:
    constraint: Constraint
    check: Callable[[str], object] | None = None
    spell: Callable[[str], str] = str  # a match, once it has passed
    grouping: str = ""  # a pattern for the places of its spaces, where it has any

    def spots(self, frames: Sequence[Frame], walls: set[int]) -> list[Spot]:
        """Find matches that don't overlap. A match may pass over any space but those at `walls`."""
        runs = _runs_of(frames, walls)
        line, twinned = "".join(run.character for run in runs), list(map(_with_twins, frames))
        cuts = _cuts_in(line)
        # A match has all the frames between its neighbours, and ends just before the next.
        stops = {
            runs[at].start if at < len(runs) else len(frames): at
            for at in cuts
            if at and not line[at - 1].isspace()
        }
        found = []
        for first in (at for at in cuts if line[at : at + 1].strip()):
            start = runs[first - 1].end if first else 0
            for end, texts in self._search(frames, twinned, start, stops, walls):
                if (last := stops[end]) <= first:
                    continue
                literal, around = re.sub(r"\s", " ", line[first:last]), (line[:first], line[last:])
                if best := self._accepted(texts, literal, around):
                    text, support, spaces, tries = best
                    prob = support * math.prod(max(frame.values()) for frame in frames[start:end])
                    edges = runs[first].start, runs[last - 1].end
                    spot = Spot(text, min(prob, 1), *edges, literal, tries)
                    # Each stretch is a chance to pass a check by luck, so the shortest comes first.
                    order = (tries, last) if self.check else (spaces, -len(literal))
                    found.append(((*order, -support), spot))
        kept: list[Spot] = []
        for _, spot in sorted(found):
            if all(spot.end <= other.start or spot.start >= other.end for other in kept):
                kept.append(spot)
        return sorted(kept, key=lambda spot: spot.start)

    def _search(
        self,
        frames: Sequence[Frame],
        twinned: Sequence[Frame],
        start: int,
        ends: Container[int],
        walls: set[int],
    ) -> Iterator[tuple[int, dict[_Partial, float]]]:
        """Run a prefix beam search from one frame, and yield the allowed texts at each end."""
        automaton = self.constraint.automaton
        least = MIN_SUPPORT * (_WITH_CHECK if self.check else 1)
        beam = {_Partial("", automaton.start, "", False): 1.0}
        for time in range(start, len(frames)):
            grown: dict[_Partial, float] = defaultdict(float)
            swaps = {c for c in twinned[time] if self.check and _is_a_swap(c, frames[time])}
            for prefix, character in itertools.product(beam, twinned[time]):
                for longer in self._extended(prefix, character, time in walls, character in swaps):
                    grown[longer] += beam[prefix] * twinned[time][character]
            ranked = sorted(grown, key=lambda prefix: -grown[prefix])[:_BEAM]
            if not (beam := {each: grown[each] for each in ranked if grown[each] > least / 10}):
                return
            if time + 1 in ends:
                whole: dict[_Partial, float] = defaultdict(float)
                for prefix in (each for each in beam if automaton.accepts(each.state)):
                    whole[prefix._replace(last="")] += beam[prefix]
                if texts := {each: odds for each, odds in whole.items() if odds >= least}:
                    yield time + 1, texts

    def _extended(
        self, prefix: _Partial, character: str, is_wall: bool, is_a_swap: bool
    ) -> Iterator[_Partial]:
        is_doubled = character == " " and prefix.text[-1:] in ("", " ")
        if character in ("", prefix.last) or is_doubled:
            if not is_wall or is_doubled:
                yield prefix._replace(last=character)
            return
        automaton, charset = self.constraint.automaton, self.constraint.charset
        if class_id := charset.index.get(character):
            class_id = self.constraint.merged.get(class_id, class_id)
        if class_id and class_id in automaton.options(prefix.state):
            text = prefix.text + charset.characters[class_id - 1]
            state = automaton.step(prefix.state, class_id)
            yield _Partial(text, state, character, prefix.passed_a_space, prefix.swaps + is_a_swap)
        if character == " " and not is_wall:
            yield prefix._replace(last=" ", passed_a_space=True)

    def _accepted(
        self, texts: dict[_Partial, float], literal: str, around: tuple[str, str]
    ) -> tuple[str, float, int, int] | None:
        """The best text of a stretch that passes: its support, the spaces passed, and the tries."""
        ranked = sorted(texts, key=lambda each: (each.swaps, -texts[each]))
        tried = set[str]()
        # A pattern may swap look-alikes. A check chooses only among what the network saw.
        for each in (each for each in ranked if each.swaps == ranked[0].swaps):
            text, entries = each.text, self.constraint.entries
            unchanged = Indel.similarity(text.lower(), literal.lower()) / 2
            if not text.strip() or (len(text) > 1 and 2 * unchanged < len(text)):
                continue
            spaces = each.passed_a_space * max(literal.count(" ") - text.count(" "), 0)
            if spaces and not self._may_be_grouped(text, literal, *around):
                continue
            tried.add(text)
            if len(tried) > _MAX_TRIES:
                break
            for spelt in sorted(entries[text], key=lambda e: e != literal) if entries else [text]:
                if not self.check or self.check(spelt):
                    return self.spell(spelt), texts[each], spaces, len(tried)
        return None

    def _may_be_grouped(self, text: str, literal: str, before: str, after: str) -> bool:
        """Whether words with spaces between them may be one code, and not separate things."""
        has_digits = any(map(str.isdigit, literal))
        if len(text) < _MIN_SPACED or not (has_digits or self.check):
            return False
        if self.grouping:
            return bool(re.fullmatch(self.grouping, literal))
        if self.check or not re.search(r"\w \w", literal):
            return True
        if re.search(r"[^\W\d]", text):
            return bool(self.constraint.entries) or not re.search("[a-z]{2}", literal)
        is_among_others = re.search(r"\d $", before) or re.match(r" \d", after)
        return sum(map(str.isdigit, text)) >= _MIN_SPACED_DIGITS and not is_among_others


def _runs_of(frames: Sequence[Frame], walls: set[int]) -> list[_Run]:
    runs, time = list[_Run](), 0
    for character, group in itertools.groupby(max(f, key=f.__getitem__) for f in frames):
        start, time = time, time + len(list(group))
        is_wall = character == " " and not walls.isdisjoint(range(start, time))
        if character == " " and runs and runs[-1].character.isspace():
            before = runs.pop()
            start, is_wall = before.start, is_wall or before.character == _WALL
        if character:
            runs.append(_Run(_WALL if is_wall else character, start, time))
    steps = [b.start - a.start for a, b in itertools.pairwise(runs) if " " not in (a[0], b[0])]
    widest = _WIDE_SPACE * statistics.median(steps or [time])
    for at in range(1, len(runs) - 1):
        if runs[at].character == " " and runs[at + 1].start - runs[at - 1].start > widest:
            runs[at] = runs[at]._replace(character=_WIDE)
    return runs


def _cuts_in(line: str) -> list[int]:
    """The places where a match may start or end: inside no word, and inside no number."""
    wholes = (*re.finditer(r"[^\W_]+", line), *_NUMBER.finditer(line))
    inside = {at for whole in wholes for at in range(whole.start() + 1, whole.end())}
    return [at for at in range(len(line) + 1) if at not in inside]


def _is_a_swap(character: str, frame: Frame) -> bool:
    """Whether a character only stands in for its look-alike, and was hardly seen itself."""
    twins = (twin for group in TWINS if character and character in group for twin in group)
    return any(frame.get(character, 0) < _SEEN * frame.get(twin, 0) for twin in twins)


def _with_twins(frame: Frame) -> Frame:
    """Give each character's odds against the likeliest, where look-alikes stand in for it."""
    most = max(frame.values())
    odds = {character: prob / most for character, prob in frame.items()}
    for twins in TWINS:
        if shared := _TWIN_SHARE * max(odds.get(twin, 0) for twin in twins):
            odds |= {twin: max(odds.get(twin, 0), shared) for twin in twins}
    return odds
