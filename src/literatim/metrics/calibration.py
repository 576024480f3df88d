"""How far confidences can be trusted, given which readings were right."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

_BINS = 10


class Acceptance(NamedTuple):
    share: float  # percent of all readings
    threshold: float | None  # the lowest confidence accepted, if any is


def calibration_error(confidences: Sequence[float], right: Sequence[bool]) -> float:
    """The mean gap between confidence and accuracy over ten bins of equal count, in points."""
    order = np.argsort(confidences, kind="stable")
    excess = (np.asarray(confidences) - np.asarray(right))[order]
    return float(100 * sum(abs(part.sum()) for part in np.array_split(excess, _BINS)) / len(order))


def accepted_at(
    precision: float, confidences: Sequence[float], right: Sequence[bool]
) -> Acceptance:
    """The most that one threshold can accept with at least this share of them right."""
    order = np.argsort(confidences)[::-1]
    sorted_confidences = np.asarray(confidences)[order]
    good = np.cumsum(np.asarray(right)[order]) >= precision * np.arange(1, len(order) + 1) - 1e-9
    good[:-1] &= sorted_confidences[:-1] > sorted_confidences[1:]  # no threshold can split a tie
    if not good.any():
        return Acceptance(0.0, None)
    last = int(np.flatnonzero(good)[-1])
    return Acceptance(100 * (last + 1) / len(order), float(sorted_confidences[last]))
