"""Settles what a model folder needs after training: the context dial's ends, and its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from literatim.data.holdout import Part
from literatim.decoding.confidence import Evidence
from literatim.decoding.decoder import build_decoder
from literatim.decoding.emissions import Emissions
from literatim.errors import DataError
from literatim.metrics.calibration import calibration_error
from literatim.metrics.correctness import CONFIDENCE_FORGIVES
from literatim.models.config import Calibration, Context, ModelConfig
from literatim.options import resolve
from literatim.reader.reader import Reader
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.text.omissions import parse_omissions
from literatim.training.lm_weight import best_weight, default_context, infer_pixels, texts_of
from literatim.training.real import RealCrop, RealCrops
from literatim.training.sources import Sources

MIN_CROPS = 30  # in each held-out part; with fewer, the model keeps the settings that it has
_SURE = 0.9  # a reading this confident is far more often right than its label
_MAX_FORGIVEN, _FEW = 0.1, 5  # a share of those, and a count that may be chance


@dataclass(frozen=True)
class Calibrated:
    config: ModelConfig
    error: float | None  # calibration error on the validation part, which the fit never saw
    is_new: bool = False  # the fit is; otherwise the model's own was no worse

    def describe(self) -> str:
        context = self.config.context
        dial = f"context 1 weighs words by {context.weight}, and the default is {context.default}"
        if self.error is None:
            return f"{dial}; too few held-out crops to fit the confidence again"
        kept = (
            "" if self.is_new else "a new fit of the confidence was no better, so the old stays; "
        )
        return f"{dial}; {kept}the calibration error on held-out crops is {self.error:.1f} points"


def has_enough(real: RealCrops) -> bool:
    return all(len(real.judging(part)) >= MIN_CROPS for part in (Part.CALIBRATION, Part.VALIDATION))


def require_fitting_labels(folder: Path, crops: Sequence[RealCrop]) -> None:
    """Refuse labels that would teach the confidence to doubt readings which are right."""
    readings = Reader(folder).read_all(crop.pixels for crop in crops)
    sure = [(c, r.text) for c, r in zip(crops, readings, strict=True) if r.confidence >= _SURE]
    right = sum(_exact(crop, text) for crop, text in sure)
    for names in (["case"], ["separators"], ["punctuation"], ["case", "punctuation"]):
        more = parse_omissions(names)
        forgiven = sum(_exact(replace(c, omissions=c.omissions | more), t) for c, t in sure) - right
        if forgiven >= max(_MAX_FORGIVEN * len(sure), _FEW):
            raise DataError(
                f"{forgiven} of {len(sure)} clear crops differ from their labels only in "
                f"{' or '.join(names)}, so the model is left as it was. "
                f"If the labels leave that out, add --leaves-out {','.join(names)}"
            )
    if len(sure) - right >= max(len(sure) / 2, _FEW):
        raise DataError(
            f"{len(sure) - right} of {len(sure)} clear crops differ from their labels, so the "
            "model is left as it was. `literatim check` shows them"
        )


def calibrate(folder: Path, sources: Sources, pairs: int) -> Calibrated:
    """Rewrite the folder's config. Nothing that was trained on takes part.

    With no `pairs`, the dial keeps its ends and its default, unless that harms the held-out crops.
    """
    model = OnnxGraph(folder)
    config, enough = model.config, has_enough(sources.real)
    fitting, checking = sources.held_out(Part.CALIBRATION), sources.held_out(Part.VALIDATION)
    held_out = [*fitting, *checking]
    emissions = infer_pixels(model, [crop.pixels for crop in held_out])
    if pairs:
        weight = best_weight(config, held_out, emissions) if enough else config.context.weight
        config = replace(config, context=Context(weight))
        default = default_context(
            model, config, sources.unseen_fonts, sources.materials.words, pairs
        )
        config = replace(config, context=Context(weight, default))
    if _right(config, None, held_out, emissions) < _right(config, 0, held_out, emissions):
        config = replace(config, context=replace(config.context, default=0.0))
    result = Calibrated(config, None)
    if enough:
        fitted = replace(config, calibration=_fit(config, fitting, emissions[: len(fitting)]))
        (old_loss, old_error), (new_loss, new_error) = (
            _judge(each, checking, emissions[len(fitting) :]) for each in (config, fitted)
        )
        is_better = new_loss < old_loss
        result = Calibrated(fitted, new_error, True) if is_better else Calibrated(config, old_error)
    result.config.save(folder)
    return result


def _judge(
    config: ModelConfig, crops: Sequence[RealCrop], emissions: Sequence[Emissions]
) -> tuple[float, float]:
    """The Brier score and the calibration error of the config's confidence."""
    readings = list(map(build_decoder(config, resolve()).read, emissions))
    confidences = [reading.confidence for reading in readings]
    right = [_exact(crop, reading.text) for crop, reading in zip(crops, readings, strict=True)]
    return float(np.square(np.subtract(confidences, right)).mean()), calibration_error(
        confidences, right
    )


def _right(
    config: ModelConfig,
    context: float | None,
    crops: Sequence[RealCrop],
    emissions: Sequence[Emissions],
) -> int:
    texts = texts_of(build_decoder(config, resolve(context=context)), emissions)
    return sum(map(_exact, crops, texts))


def _fit(
    config: ModelConfig, crops: Sequence[RealCrop], emissions: Sequence[Emissions]
) -> Calibration:
    """Fit one logistic regression for all amounts of context."""
    evidence, right = [], []
    for context in (0, config.context.default, 1):
        decoder = build_decoder(config, resolve(context=context))
        for crop, seen in zip(crops, emissions, strict=True):
            choice = decoder.best_texts(seen)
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
    bias, optical_weight, posterior_weight = fitted.round(4).tolist()
    return bias, optical_weight, posterior_weight


def _regress(features: NDArray[np.float64], outcomes: NDArray[np.bool_]) -> NDArray[np.float64]:
    """Fit a logistic regression by Newton's method."""
    # A pull towards the raw posterior keeps a small or flawless set from giving wild values.
    anchor, pull = np.array((0.0, 0.0, 1.0)), 10.0
    fitted = np.zeros(3)
    for _ in range(30):
        probs = 1 / (1 + np.exp(-features @ fitted))
        slope = features.T @ (probs - outcomes) + pull * (fitted - anchor)
        curvature = (features.T * probs * (1 - probs)) @ features + pull * np.eye(3)
        fitted -= 0.7 * np.linalg.solve(curvature, slope)
    return fitted


def _exact(crop: RealCrop, text: str) -> bool:
    return crop.reads(text, forgiving=CONFIDENCE_FORGIVES)
