"""Fits the confidence's logistic regressions: one for a single view, one for a second look."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from literatim.decoding.candidates import Candidates
from literatim.decoding.confidence import Evidence
from literatim.metrics.correctness import CONFIDENCE_FORGIVES
from literatim.metrics.regression import logistic_regression
from literatim.models.config import Calibration, ModelConfig
from literatim.text.omissions import Omissions, loosen
from literatim.training.calibration.lm_weight import Labelled
from literatim.training.calibration.observations import decoder_at

MIN_CROPS = 30  # for a fit; with fewer, the model keeps the one that it has
_PULL = 10.0  # towards the raw posterior, so that a small or flawless set gives no wild values


def fitted(config: ModelConfig, real: Labelled) -> ModelConfig:
    """Fit both regressions, each across the whole range of context."""
    contexts = (0, config.context.default, 1)
    fits = []
    for effort in ("fast", "normal"):
        judged = [each for context in contexts for each in outcomes(config, real, effort, context)]
        if effort == "normal":  # the others were sure, and are read as at fast
            judged = [each for each in judged if each[0].agreement is not None]
        crops = len(judged) // len(contexts)
        evidence, right = [each[0] for each in judged], [each[1] for each in judged]
        fits.append(
            replace(weigh_evidence(evidence, right), crops=crops) if crops >= MIN_CROPS else None
        )
    return replace(config, calibration=fits[0] or config.calibration, second_look=fits[1])


def outcomes(
    config: ModelConfig, real: Labelled, effort: str, context: float
) -> Iterator[tuple[Evidence, bool]]:
    """Yield the evidence for each crop's text, and whether that text is right."""
    decoder = decoder_at(config, context * config.context.weight)
    for crop, observed in zip(real.crops, real.observed, strict=True):
        best = decoder.ranked(_as_labelled(getattr(observed, effort), crop.omissions))
        yield best.evidence, crop.reads(best.text, forgiving=CONFIDENCE_FORGIVES)


def weigh_evidence(evidence: Sequence[Evidence], right: Sequence[bool]) -> Calibration:
    features, truth = np.array([each.features() for each in evidence]), np.array(right)
    prior = np.array(Calibration().weights)
    weights = logistic_regression(features, truth, prior, _PULL)
    # Held-out crops are mostly words, so the fit may come to trust a text more for being less seen.
    if weights[1] < 0:
        features[:, 1] = 0
        weights = logistic_regression(features, truth, prior, _PULL)
    return Calibration(*weights.round(4).tolist())


def _as_labelled(candidates: Candidates, omissions: Omissions) -> Candidates:
    """Pool the texts that a loose label can't tell apart.

    Otherwise a doubt about a dash, which such a label never faults, would seem to be harmless.
    """
    if not omissions:
        return candidates
    likeliest: dict[str, str] = {}
    probs: dict[str, float] = {}
    for text, prob in sorted(candidates.probs.items(), key=lambda each: -each[1]):
        text = likeliest.setdefault(loosen(text, omissions), text)
        probs[text] = probs.get(text, 0) + prob
    return replace(candidates, probs=probs)
