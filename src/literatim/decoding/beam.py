"""CTC beam search over the characters that the network leaves in doubt."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim.recognition.ctc.inference import Frames
from literatim.text.charset import BLANK, Charset
from literatim.text.lm.language_model import State, WordPrior

CLEAR = 0.995  # where one class is this likely, nothing else is considered, whatever the prior
_FAINTEST = 5e-4
_MAX_OPTIONS = 10
PRUNE = 0.02  # of the best hypothesis, by sight alone
_PRUNE_SWING = 3.0  # nats that the prior may yet make up for a hypothesis, at a weight of 1

# For each frame: the probability of a blank, and the characters worth trying, likeliest first.
Steps: TypeAlias = list[tuple[float, dict[str, float]]]


class Hypothesis(NamedTuple):
    text: str
    sight: float  # its probability by the network alone, summed over alignments
    score: float  # the same, times the weighted prior


@dataclass(slots=True)
class _Prefix:
    after_blank: float  # its probability if the last frame was blank
    after_character: float  # and if it was not
    odds: float  # the weighted prior
    state: State


def steps_of(frames: Frames, charset: Charset) -> Steps:
    """Runs of frames that can only be blank become one step."""
    floors = np.where(frames.max(axis=1) >= CLEAR, 0.5, _FAINTEST).astype(np.float32)
    times, classes = np.divmod(np.flatnonzero(frames >= floors[:, None]), frames.shape[1])
    chances = frames[times, classes]
    order = np.lexsort((-chances, times))
    blanks = [0.0] * len(frames)
    options: list[dict[str, float]] = [{} for _ in blanks]
    characters = charset.characters
    for time, number, chance in zip(
        times.tolist(), classes[order].tolist(), chances[order].tolist(), strict=True
    ):
        if number == BLANK:
            blanks[time] = chance
        elif len(options[time]) < _MAX_OPTIONS:
            options[time][characters[number - 1]] = chance
    steps: Steps = []
    for blank, here in zip(blanks, options, strict=True):
        if here or not steps or steps[-1][1]:
            steps.append((blank, here))
        else:
            steps[-1] = (steps[-1][0] * blank, here)
    return steps


def search(
    steps: Steps, width: int, prior: WordPrior | None = None, weight: float = 0.0
) -> list[Hypothesis]:
    """The best texts, best first.

    This loop holds the interpreter's lock, and so limits how fast any number of threads can read.
    A prefix that is born far behind the best is never built, and never shown to the prior.
    """
    beam, best = {"": _Prefix(1.0, 0.0, 1.0, State())}, 1.0
    reach = PRUNE * math.exp(-_PRUNE_SWING * weight)
    for blank, options in steps:
        best *= max(blank, next(iter(options.values()), 0))
        if not options:
            for prefix in beam.values():
                prefix.after_blank = (prefix.after_blank + prefix.after_character) * blank
                prefix.after_character = 0.0
            continue
        grown = _grow(beam, blank, options, best * reach, prior, weight)
        ranked = [((p.after_blank + p.after_character) * p.odds, t) for t, p in grown.items()]
        ranked.sort(reverse=True)
        if not (best := ranked[0][0]):  # a very long line of noise has underflowed
            break
        floor = best * reach
        beam = {text: grown[text] for score, text in ranked[:width] if score >= floor}
    found = []
    for text, prefix in beam.items():
        sight = prefix.after_blank + prefix.after_character
        odds = _odds(prior.finish(prefix.state), weight) if prior else 1
        found.append(Hypothesis(text, sight, sight * odds))
    return sorted(found, key=lambda hypothesis: -hypothesis.score)


def _grow(
    beam: dict[str, _Prefix],
    blank: float,
    options: dict[str, float],
    floor: float,
    prior: WordPrior | None,
    weight: float,
) -> dict[str, _Prefix]:
    grown = {
        text: _Prefix(
            (p.after_blank + p.after_character) * blank,
            p.after_character * options.get(text[-1:], 0),
            p.odds,
            p.state,
        )
        for text, p in beam.items()
    }
    for text, prefix in beam.items():
        whole, least, last = (
            prefix.after_blank + prefix.after_character,
            floor / prefix.odds,
            text[-1:],
        )
        for character, chance in options.items():
            if whole * chance < least:
                break
            flow = (prefix.after_blank if character == last else whole) * chance
            if known := grown.get(longer := text + character):
                known.after_character += flow
            elif flow >= least:
                state = prior.extend(prefix.state, character) if prior else prefix.state
                grown[longer] = _Prefix(
                    0.0, flow, _odds(state.score, weight) if prior else 1, state
                )
    return grown


def _odds(score: float, weight: float) -> float:
    return math.exp(max(weight * score, -300))
