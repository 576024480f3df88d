"""CTC beam search over the characters that the network leaves in doubt."""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim.reading.ctc.sight import Frames
from literatim.text.charset import BLANK, Charset
from literatim.text.prior import State, WordPrior

CLEAR = 0.995  # where one class is this likely, nothing else is considered, whatever the prior
_FAINTEST = 5e-4
_MAX_OPTIONS = 10
_PRUNE = 1e-4  # of the best hypothesis

# For each frame: the probability of a blank, and the characters worth trying with theirs.
Steps: TypeAlias = list[tuple[float, list[tuple[str, float]]]]


class Hypothesis(NamedTuple):
    text: str
    sight: float  # its probability by the network alone, summed over alignments
    score: float  # the same, times the weighted prior


def steps_of(frames: Frames, charset: Charset) -> Steps:
    """Runs of frames that can only be blank become one step."""
    floors = np.where(frames.max(axis=1) >= CLEAR, 0.5, _FAINTEST)
    times, classes = np.nonzero(frames[:, 1:] >= floors[:, None])
    options: dict[int, list[tuple[str, float]]] = {}
    chances = frames[times, classes + 1].tolist()
    for time, number, chance in zip(times.tolist(), classes.tolist(), chances, strict=True):
        options.setdefault(time, []).append((charset.characters[number], chance))
    steps: Steps = []
    for time, (blank, floor) in enumerate(
        zip(frames[:, BLANK].tolist(), floors.tolist(), strict=True)
    ):
        if here := options.get(time):
            if len(here) > _MAX_OPTIONS:
                here = sorted(here, key=lambda option: -option[1])[:_MAX_OPTIONS]
            steps.append((blank if blank >= floor else 0.0, here))
        elif steps and not steps[-1][1]:
            steps[-1] = (steps[-1][0] * blank, [])
        else:
            steps.append((blank, []))
    return steps


def search(
    steps: Steps, width: int, prior: WordPrior | None = None, weight: float = 0.0
) -> list[Hypothesis]:
    """The best texts, best first."""
    # For each text: its probability if the last frame was blank, and if it was not.
    beam = {"": [1.0, 0.0]}
    states = {"": State()}
    for blank, options in steps:
        if not options:
            for ends in beam.values():
                ends[:] = (ends[0] + ends[1]) * blank, 0.0
            continue
        grown = {text: [(ends[0] + ends[1]) * blank, 0.0] for text, ends in beam.items()}
        for text, (after_blank, after_character) in beam.items():
            last = text[-1:]
            for character, chance in options:
                if character == last:
                    grown[text][1] += after_character * chance
                    flow = after_blank * chance
                else:
                    flow = (after_blank + after_character) * chance
                longer = text + character
                if longer in grown:
                    grown[longer][1] += flow
                else:
                    grown[longer] = [0.0, flow]
        ranked = sorted(((a + b, text) for text, (a, b) in grown.items() if a + b), reverse=True)
        if not ranked:  # a very long line of noise has underflowed
            break
        if prior:
            ranked = _weigh(ranked, states, prior, weight)
        floor = ranked[0][0] * _PRUNE
        beam = {text: grown[text] for score, text in ranked[:width] if score >= floor}
    found = [
        Hypothesis(
            text, a + b, (a + b) * (_odds(prior.finish(states[text]), weight) if prior else 1)
        )
        for text, (a, b) in beam.items()
    ]
    return sorted(found, key=lambda hypothesis: -hypothesis.score)


def _weigh(
    ranked: list[tuple[float, str]], states: dict[str, State], prior: WordPrior, weight: float
) -> list[tuple[float, str]]:
    weighed = []
    for chance, text in ranked:
        state = states.get(text)
        if state is None:
            state = states[text] = prior.extend(states[text[:-1]], text[-1])
        weighed.append((chance * _odds(state.score, weight), text))
    return sorted(weighed, reverse=True)


def _odds(score: float, weight: float) -> float:
    return math.exp(max(weight * score, -300))
