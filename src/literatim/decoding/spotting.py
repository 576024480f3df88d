"""Finds allowed texts inside a line, by a search of its emissions (keyword spotting)."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from rapidfuzz.distance import Indel

from literatim.decoding.constraint import Constraint
from literatim.decoding.emissions import Emissions

Frame: TypeAlias = dict[str, float]  # the characters that it may show; "" is the blank

MIN_SUPPORT = 0.1  # a match's probability, against that of what the line reads as there
_WITH_CHECK = 0.1  # of that, where a check must pass too
_MIN_TOKEN, _BEAM = 0.002, 24
_TWINS, _TWIN_SHARE = ("0Oo", "1Il|"), 0.5  # which many fonts draw alike
_MIN_SPACED = 5  # characters of a match that passes over a space


class Spot(NamedTuple):
    text: str
    prob: float
    start: int  # frames
    end: int
    literal: str


class _Partial(NamedTuple):
    text: str
    state: Any
    last: str  # the character of the frame before
    passed_a_space: bool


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

    def spots(self, frames: Sequence[Frame], walls: set[int]) -> list[Spot]:
        """Find matches that don't overlap. A match may pass over any space but those at `walls`."""
        path = [max(frame, key=frame.__getitem__) for frame in frames]
        runs, time = [("", 0, 0)], 0
        for character, group in itertools.groupby(path):
            start, time = time, time + len(list(group))
            runs += [(character, start, time)] * bool(character)
        runs.append(("", time, time))
        cuts = [
            (a, b) for a, b in itertools.pairwise(runs) if not (a[0].isalnum() and b[0].isalnum())
        ]
        # A match has all the frames between its neighbours, and ends just before the next.
        ends = {after[1]: before[2] for before, after in cuts if before[0].strip()}
        live = list(map(_with_twins, frames))
        found = []
        for (_, _, start), (character, first, _) in cuts:
            if not character.strip():
                continue
            for end, prefix, support in self._search(live, start, ends, walls):
                literal = "".join(c for c, at, _ in runs if start <= at < end)
                if text := self._accepted(prefix, literal):
                    prob = support * math.prod(
                        map(dict.__getitem__, frames[start:end], path[start:end])
                    )
                    spot = Spot(text, min(prob, 1), first, ends[end], literal)
                    found.append(((prefix.passed_a_space, -len(literal), -support), spot))
        kept: list[Spot] = []
        for _, spot in sorted(found):
            if all(spot.end <= other.start or spot.start >= other.end for other in kept):
                kept.append(spot)
        return sorted(kept, key=lambda spot: spot.start)

    def _search(
        self, frames: Sequence[Frame], start: int, ends: dict[int, int], walls: set[int]
    ) -> Iterator[tuple[int, _Partial, float]]:
        """Run a prefix beam search from one frame, and yield each allowed text at each end."""
        automaton, least = (
            self.constraint.automaton,
            MIN_SUPPORT * (_WITH_CHECK if self.check else 1),
        )
        beam = {_Partial("", automaton.start, "", False): 1.0}
        for time in range(start, len(frames)):
            grown: dict[_Partial, float] = {}
            for (prefix, support), (character, odds) in itertools.product(
                beam.items(), frames[time].items()
            ):
                for longer in self._extended(prefix, character, time in walls):
                    grown[longer] = grown.get(longer, 0) + support * odds
            ranked = sorted(grown.items(), key=lambda each: -each[1])[:_BEAM]
            if not (
                beam := {prefix: support for prefix, support in ranked if support > least / 10}
            ):
                return
            if time + 1 in ends:
                whole: dict[_Partial, float] = {}
                for prefix, support in beam.items():
                    whole[prefix._replace(last="")] = (
                        whole.get(prefix._replace(last=""), 0) + support
                    )
                for prefix, support in whole.items():
                    if support >= least and automaton.accepts(prefix.state):
                        yield time + 1, prefix, support

    def _extended(self, prefix: _Partial, character: str, is_wall: bool) -> Iterator[_Partial]:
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
            yield _Partial(
                text, automaton.step(prefix.state, class_id), character, prefix.passed_a_space
            )
        if character == " " and not is_wall:
            yield prefix._replace(last=" ", passed_a_space=True)

    def _accepted(self, prefix: _Partial, literal: str) -> str | None:
        """Spell a text as its lexicon does, if the image supports it and the check passes."""
        text, entries = prefix.text, self.constraint.entries
        if not text.strip() or (prefix.passed_a_space and len(text) < _MIN_SPACED):
            return None
        unchanged = Indel.similarity(text.lower(), literal.lower()) / 2
        if len(text) > 1 and 2 * unchanged < len(text):
            return None
        spellings = sorted(entries[text], key=lambda e: e != literal) if entries else [text]
        return next((each for each in spellings if not self.check or self.check(each)), None)


def _with_twins(frame: Frame) -> Frame:
    """Give each character's odds against the likeliest, where look-alikes stand in for it."""
    most = max(frame.values())
    odds = {character: prob / most for character, prob in frame.items()}
    for twins in _TWINS:
        if shared := _TWIN_SHARE * max(odds.get(twin, 0) for twin in twins):
            odds |= {twin: max(odds.get(twin, 0), shared) for twin in twins}
    return odds
