"""Turns the decoder's probabilities into the chance of being right."""

import math
import operator
from typing import NamedTuple

from literatim.models.config import Calibration
from literatim.results import Alternative

_EPSILON = 1e-5
_USUAL_LENGTH = 8  # characters; beyond it, many tiny doubts add up to a large one


class Evidence(NamedTuple):
    """What a confidence is computed from."""

    optical: float  # the text's probability by the network alone
    posterior: float  # and with the language model
    agreement: float | None = None  # among the views, if there was a second look
    length: int = 1  # of the text
    is_code: bool = False

    def features(self) -> tuple[float, ...]:
        """The regression's inputs, in the order of `Calibration.weights`."""
        length = math.log(max(self.length / _USUAL_LENGTH, 1))
        odds = _logit(self.optical), _logit(self.posterior)
        return 1.0, *odds, self.agreement or 0.0, length, float(self.is_code)


def confidence_of(
    evidence: Evidence, calibration: Calibration, second_look: Calibration | None = None
) -> float:
    """Apply the model's logistic regression, or its own one for crops that had a second look."""
    if second_look and evidence.agreement is not None:
        calibration = second_look
    if not evidence.optical:
        return 0.0
    logit = sum(map(operator.mul, calibration.weights, evidence.features()))
    return 1 / (1 + math.exp(-logit))


def share_out(
    text: str, confidence: float, scores: dict[str, float], count: int
) -> tuple[Alternative, ...]:
    """Divide the chance that `text` is wrong among the other texts, which come best first.

    Under a constraint some of that chance lies with forbidden texts, so no alternative gets more
    than its score beside that of `text` would give it.
    """
    others = {other: score for other, score in scores.items() if other != text}
    for_a_score = (1 - confidence) / (sum(others.values()) or 1)
    if scores.get(text):
        for_a_score = min(for_a_score, confidence / scores[text])
    return tuple(
        Alternative(other, min(score * for_a_score, confidence))
        for other, score in list(others.items())[:count]
    )


def _logit(probability: float) -> float:
    return math.log((probability + _EPSILON) / (max(1 - probability, 0) + _EPSILON))
