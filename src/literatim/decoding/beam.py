"""CTC beam search over the characters that the network leaves in doubt."""

import math
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.text.charset import BLANK, Charset
from literatim.text.lm.language_model import LanguageModel, State

# Where one class is this likely, nothing else is considered, whatever the language model says.
CLEAR_TOKEN_PROB = 0.995
MIN_TOKEN_PROB = 5e-4
MAX_TOKENS_PER_FRAME = 10
BEAM_WIDTH = 4
PRUNE_RATIO = 0.02  # of the best hypothesis, by the network alone
_LM_LOOKAHEAD = 3.0  # nats that the language model may yet make up, at a weight of 1

Probs: TypeAlias = NDArray[np.float32]  # (frames, classes)
# For each frame: the probability of a blank, and the characters worth trying, likeliest first.
Steps: TypeAlias = list[tuple[float, dict[str, float]]]


class Hypothesis(NamedTuple):
    text: str
    optical: float  # its probability by the network alone, summed over alignments
    score: float  # the same, times the weighted language model


@dataclass(slots=True)
class _Beam:
    after_blank: float  # its probability if the last frame was blank
    after_character: float  # and if it was not
    lm_factor: float  # the language model's probability, to the power of its weight
    state: State


def steps_of(frames: Probs, charset: Charset) -> Steps:
    """List the tokens worth trying in each frame. A run of blank frames becomes one step."""
    is_clear = frames.max(axis=1) >= CLEAR_TOKEN_PROB
    floors = np.where(is_clear, np.float32(0.5), np.float32(MIN_TOKEN_PROB))
    times, classes = np.divmod(np.flatnonzero(frames >= floors[:, None]), frames.shape[1])
    probs = frames[times, classes]
    order = np.lexsort((-probs, times))
    blanks = [0.0] * len(frames)
    options: list[dict[str, float]] = [{} for _ in blanks]
    characters = charset.characters
    for time, class_id, prob in zip(
        times.tolist(), classes[order].tolist(), probs[order].tolist(), strict=True
    ):
        if class_id == BLANK:
            blanks[time] = prob
        elif len(options[time]) < MAX_TOKENS_PER_FRAME:
            options[time][characters[class_id - 1]] = prob
    steps: Steps = []
    for blank, here in zip(blanks, options, strict=True):
        if here or not steps or steps[-1][1]:
            steps.append((blank, here))
        else:
            steps[-1] = (steps[-1][0] * blank, here)
    return steps


def search(
    steps: Steps, width: int, lm: LanguageModel | None = None, weight: float = 0.0
) -> list[Hypothesis]:
    """Search for the best texts, fusing in the language model at `weight`.

    This loop holds the interpreter's lock, and so limits how fast any number of threads can read.
    A prefix that is born far behind the best is never built, and never shown to the language model.
    """
    beam, best = {"": _Beam(1.0, 0.0, 1.0, State())}, 1.0
    reach = PRUNE_RATIO * math.exp(-_LM_LOOKAHEAD * weight)
    for blank, options in steps:
        best *= max(blank, next(iter(options.values()), 0))
        if not options:
            for prefix in beam.values():
                prefix.after_blank = (prefix.after_blank + prefix.after_character) * blank
                prefix.after_character = 0.0
            continue
        grown = _grow(beam, blank, options, best * reach, lm, weight)
        ranked = [((p.after_blank + p.after_character) * p.lm_factor, t) for t, p in grown.items()]
        ranked.sort(reverse=True)
        if not (best := ranked[0][0]):  # a very long line of noise has underflowed
            break
        floor = best * reach
        beam = {text: grown[text] for score, text in ranked[:width] if score >= floor}
    found = []
    for text, prefix in beam.items():
        optical = prefix.after_blank + prefix.after_character
        lm_factor = _lm_factor(lm.finish(prefix.state), weight) if lm else 1
        found.append(Hypothesis(" ".join(text.split()), optical, optical * lm_factor))
    return sorted(found, key=lambda hypothesis: -hypothesis.score)


def _grow(
    beam: dict[str, _Beam],
    blank: float,
    options: dict[str, float],
    floor: float,
    lm: LanguageModel | None,
    weight: float,
) -> dict[str, _Beam]:
    grown = {
        text: _Beam(
            (p.after_blank + p.after_character) * blank,
            p.after_character * options.get(text[-1:], 0),
            p.lm_factor,
            p.state,
        )
        for text, p in beam.items()
    }
    for text, prefix in beam.items():
        whole, least, last = (
            prefix.after_blank + prefix.after_character,
            floor / prefix.lm_factor,
            text[-1:],
        )
        for character, prob in options.items():
            if whole * prob < least:
                break
            flow = (prefix.after_blank if character == last else whole) * prob
            if known := grown.get(longer := text + character):
                known.after_character += flow
            elif flow >= least:
                state = lm.extend(prefix.state, character) if lm else prefix.state
                grown[longer] = _Beam(
                    0.0, flow, _lm_factor(state.score, weight) if lm else 1, state
                )
    return grown


def _lm_factor(score: float, weight: float) -> float:
    return math.exp(max(weight * score, -300))
