"""Settles what a model folder needs after training: the context dial's ends, and its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from literatim.data.holdout import Part
from literatim.reading.confidence import Calibration, Evidence
from literatim.reading.config import Context, ModelConfig
from literatim.reading.ctc.model import OnnxModel
from literatim.reading.ctc.recogniser import build_decoder
from literatim.reading.ctc.sight import Sight
from literatim.reading.options import Options
from literatim.text.omissions import Omission, agrees
from literatim.text.trust import calibration_error
from literatim.training.dial import best_weight, default_context, see, texts_of
from literatim.training.real import RealCrop, RealCrops
from literatim.training.sources import Sources

MIN_CROPS = 30  # in each held-out part; with fewer, the model keeps the settings that it has


@dataclass(frozen=True)
class Calibrated:
    config: ModelConfig
    error: float | None  # calibration error on the validation part, which the fit never saw

    def describe(self) -> str:
        context = self.config.context
        dial = f"context 1 weighs words by {context.weight}, and the default is {context.default}"
        if self.error is None:
            return f"{dial}; too few held-out crops to fit the confidence again"
        return f"{dial}; the calibration error on held-out crops is {self.error:.1f} points"


def has_enough(real: RealCrops) -> bool:
    return all(len(real.judging(part)) >= MIN_CROPS for part in (Part.CALIBRATION, Part.VALIDATION))


def calibrate(folder: Path, sources: Sources, pairs: int) -> Calibrated:
    """Rewrite the folder's config. Nothing that was trained on takes part.

    With no `pairs`, the dial keeps its ends and its default, unless that harms the held-out crops.
    """
    model = OnnxModel(folder)
    config, error, enough = model.config, None, has_enough(sources.real)
    fitting, checking = sources.held_out(Part.CALIBRATION), sources.held_out(Part.VALIDATION)
    held_out = [*fitting, *checking]
    sights = see(model, [crop.pixels for crop in held_out])
    if pairs:
        weight = best_weight(config, held_out, sights) if enough else config.context.weight
        config = replace(config, context=Context(weight))
        default = default_context(
            model, config, sources.unseen_fonts, sources.materials.words, pairs
        )
        config = replace(config, context=Context(weight, default))
    if _right(config, None, held_out, sights) < _right(config, 0, held_out, sights):
        config = replace(config, context=replace(config.context, default=0.0))
    if enough:
        config = replace(config, calibration=_fit(config, fitting, sights[: len(fitting)]))
        decoder = build_decoder(config, Options())
        readings = [decoder.read(sight) for sight in sights[len(fitting) :]]
        right = [_exact(c, r.text) for c, r in zip(checking, readings, strict=True)]
        error = calibration_error([reading.confidence for reading in readings], right)
    config.save(folder)
    return Calibrated(config, error)


def _right(
    config: ModelConfig, context: float | None, crops: Sequence[RealCrop], sights: Sequence[Sight]
) -> int:
    texts = texts_of(build_decoder(config, Options(context=context)), sights)
    return sum(map(_exact, crops, texts))


def _fit(config: ModelConfig, crops: Sequence[RealCrop], sights: Sequence[Sight]) -> Calibration:
    """One logistic regression for the whole dial."""
    evidence, right = [], []
    for context in (0, config.context.default, 1):
        decoder = build_decoder(config, Options(context=context))
        for crop, sight in zip(crops, sights, strict=True):
            choice = decoder.choose(sight)
            evidence.append(choice.evidence)
            right.append(_exact(crop, choice.text))
    return Calibration(*weigh_evidence(evidence, right), crops=len(crops))


def weigh_evidence(
    evidence: Sequence[Evidence], right: Sequence[bool]
) -> tuple[float, float, float]:
    features, outcomes = np.array([each.features() for each in evidence]), np.array(right)
    fitted = _regress(features, outcomes)
    # Held-out crops are mostly words, so the fit may come to trust a text more for being less seen.
    if fitted[1] < 0:
        fitted = _regress(features * (1, 0, 1), outcomes)
    bias, sight_weight, posterior_weight = fitted.round(4).tolist()
    return bias, sight_weight, posterior_weight


def _regress(features: NDArray[np.float64], outcomes: NDArray[np.bool_]) -> NDArray[np.float64]:
    """By Newton's method."""
    # A pull towards the raw posterior keeps a small or flawless set from giving wild values.
    anchor, pull = np.array((0.0, 0.0, 1.0)), 10.0
    fitted = np.zeros(3)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-features @ fitted))
        slope = features.T @ (chances - outcomes) + pull * (fitted - anchor)
        curvature = (features.T * chances * (1 - chances)) @ features + pull * np.eye(3)
        fitted -= 0.7 * np.linalg.solve(curvature, slope)
    return fitted


def _exact(crop: RealCrop, text: str) -> bool:
    """Labellers disagree about spaces, so those are always forgiven."""
    return agrees(text, crop.label, crop.omissions | {Omission.SPACES})
