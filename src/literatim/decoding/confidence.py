"""Turns the decoder's probabilities into the chance of being right."""

import math
from dataclasses import dataclass
from typing import NamedTuple

_EDGE = 1e-5


class Evidence(NamedTuple):
    sight: float  # the text's probability by the network alone
    posterior: float  # and once the prior has had its say

    def features(self) -> tuple[float, float, float]:
        return 1.0, _logit(self.sight), _logit(self.posterior)


@dataclass(frozen=True)
class Calibration:
    """A logistic regression on `Evidence.features`. As it stands here, it returns the posterior."""

    bias: float = 0.0
    sight: float = 0.0
    posterior: float = 1.0
    crops: int = 0  # that it was fitted on

    def confidence(self, evidence: Evidence) -> float:
        _, sight, posterior = evidence.features()
        return 1 / (1 + math.exp(-self.bias - self.sight * sight - self.posterior * posterior))


def _logit(probability: float) -> float:
    return math.log((probability + _EDGE) / (max(1 - probability, 0) + _EDGE))
