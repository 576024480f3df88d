"""Gathers the texts that a crop's views suggest, with the evidence of sight for each."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from literatim.decoding import beam
from literatim.decoding.beam import BEAM_WIDTH, CLEAR_TOKEN_PROB, Hypothesis
from literatim.decoding.constraint import Constraint
from literatim.decoding.emissions import Emissions, Views
from literatim.decoding.scoring import score_views
from literatim.results import Reading

MIN_GREEDY_PROB = 0.8  # a greedy text that is this likely needs no search, and no second look
# A view that cuts a letter off is sure of the rest, so a text pays this many nats for each letter
# by which it is shorter than a rival.
_SHORTNESS_COST = 0.25
_SEARCHED_VIEWS = 2


@dataclass(frozen=True)
class Candidates:
    """Texts with their probability by the network alone, averaged over the views."""

    literal: str  # the best of all texts, allowed or not
    probs: dict[str, float]
    agreement: float | None = None  # the share of views that read `literal`, if there are several
    is_fused: bool = False  # the probabilities are those of two models

    def length_adjusted_prob(self, text: str) -> float:
        """The probability by which a text is ranked against the others."""
        if self.agreement is None or self.is_fused:
            return self.probs[text]
        return self.probs[text] * _length_factor(text, self.literal)


class NBest(NamedTuple):
    """A crop's reading, and the texts that it was chosen from."""

    reading: Reading
    probs: dict[str, float]  # by sight


def log_probs(views: Views, texts: Sequence[str]) -> NDArray[np.float64]:
    """Score texts by their mean probability over the views."""
    return np.logaddexp.reduce(score_views(views, texts)) - math.log(len(views))


def greedily(view: Emissions) -> Candidates:
    return Candidates(view.greedy.text, {view.greedy.text: view.greedy.prob})


def by_sight(views: Views) -> Candidates:
    """Pool the first view's best texts with each other view's best, and score all on every view."""
    first = views[0].greedy
    if len(views) == 1 and first.prob >= MIN_GREEDY_PROB:
        return greedily(views[0])
    searched = _summed(beam.search(views[0].steps, BEAM_WIDTH))
    if len(views) == 1:
        probs = searched | {first.text: max(first.prob, searched.get(first.text, 0))}
        return Candidates(max(probs, key=probs.__getitem__), probs)
    probs = _mean_probs(views, [*searched, *(view.greedy.text for view in views)])
    literal = max(probs, key=lambda text: probs[text] * _length_factor(text, first.text))
    return Candidates(literal, probs, sum(v.greedy.text == literal for v in views) / len(views))


def extended(candidates: Candidates, views: Views, *searches: list[Hypothesis]) -> Candidates:
    """Add the texts that further searches found."""
    probs = dict(candidates.probs)
    if len(views) > 1:
        probs |= _mean_probs(views, (h.text for s in searches for h in s if h.text not in probs))
    else:  # each search loses some alignments to pruning
        for found in map(_summed, searches):
            probs |= {text: max(prob, probs.get(text, 0)) for text, prob in found.items()}
    return replace(candidates, probs=probs)


def of_a_line(parts: Sequence[Candidates], best: Sequence[str], views: Views) -> Candidates:
    """Join the parts' candidates: the literal texts, the `best`, and each single change to it."""
    literal = [part.literal for part in parts]
    changes = (
        [*best[:at], text, *best[at + 1 :]]
        for at, part in enumerate(parts)
        for text in part.probs
        if text != best[at]
    )
    probs: dict[str, float] = {}
    for texts in (literal, best, *changes):
        prob = math.prod(part.probs.get(text, 0) for part, text in zip(parts, texts, strict=True))
        probs.setdefault(" ".join(filter(None, texts)), views[0].greedy.spaces * prob)
    text = next(iter(probs))
    agreement = sum(view.greedy.text == text for view in views) / len(views)
    return Candidates(text, probs, agreement if len(views) > 1 else None)


def allowed_by(
    constraint: Constraint,
    candidates: Candidates,
    views: Views,
    count: int,
    within: float = 1 - CLEAR_TOKEN_PROB,
) -> Candidates:
    """Replace the texts with the best that the constraint allows.

    The search is slow, so it runs on the surest views alone. All views score what it finds.
    """
    if len(views) == 1:
        return replace(candidates, probs=dict(constraint.best(views[0].probs, count, within)))
    differing = {view.greedy.text: view for view in sorted(views, key=lambda v: v.greedy.prob)}
    searched = sorted(differing.values(), key=lambda view: -view.greedy.prob)[:_SEARCHED_VIEWS]
    found: dict[str, float] = {}
    for view in searched:
        for text, prob in constraint.best(view.probs, count, within):
            found[text] = found.get(text, 0) + prob
    return replace(candidates, probs=constraint.rescore(found, [view.probs for view in views]))


def _summed(hypotheses: list[Hypothesis]) -> dict[str, float]:
    """Sum the hypotheses that differed only in spaces at their ends, or doubled ones."""
    probs: dict[str, float] = {}
    for text, optical, _ in hypotheses:
        probs[text] = probs.get(text, 0) + optical
    return probs


def _mean_probs(views: Views, texts: Iterable[str]) -> dict[str, float]:
    if not (distinct := list(dict.fromkeys(texts))):
        return {}
    return dict(zip(distinct, np.exp(log_probs(views, distinct)).tolist(), strict=True))


def _length_factor(text: str, other: str) -> float:
    longer = sum(map(str.isalnum, text)) - sum(map(str.isalnum, other))
    return math.exp(_SHORTNESS_COST * longer)
