"""Settles what a model folder needs after training: the context dial's ends, and its confidence."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from literatim.data.holdout import Part
from literatim.decoding.confidence import Evidence, confidence_of
from literatim.errors import DataError
from literatim.imaging.load import load_image
from literatim.metrics.calibration import calibration_error
from literatim.metrics.correctness import CONFIDENCE_FORGIVES
from literatim.models.config import Calibration, Context, ModelConfig
from literatim.options import resolve
from literatim.reader.reader import Reader
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.parseq.decoder import evidence_of
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.recognition.parseq.recogniser import ParseqRecogniser
from literatim.text.omissions import parse_omissions
from literatim.training.calibration.confidence_fit import (
    MIN_CROPS,
    fitted,
    outcomes,
    weigh_evidence,
)
from literatim.training.calibration.lm_weight import (
    Labelled,
    best_weight,
    default_context,
    is_clearly_better,
    judging_sets,
)
from literatim.training.calibration.observations import Observer
from literatim.training.recognition.real import RealCrop, RealCrops
from literatim.training.recognition.sources import Sources

_Outcomes = list[tuple[Evidence, bool]]

_SURE = 0.9  # a reading this confident is far more often right than its label
_MAX_FORGIVEN, _FEW = 0.1, 5  # a share of those, and a count that may be chance


@dataclass(frozen=True)
class Calibrated:
    config: ModelConfig
    error: float | None  # calibration error on the validation part, which the fit never saw
    is_new: bool = False  # the fit is; otherwise the model's own was no worse

    def describe(self) -> str:
        context = self.config.context
        dial = f"context 1 weighs words by {context.weight}, and the default is {context.default}; "
        if not self.config.capabilities.is_ctc:
            dial = ""
        if self.error is None:
            return f"{dial}too few held-out crops to fit the confidence again"
        kept = (
            "" if self.is_new else "a new fit of the confidence was no better, so the old stays; "
        )
        return f"{dial}{kept}the calibration error on held-out crops is {self.error:.1f} points"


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
    config = ModelConfig.load(folder)
    if config.capabilities.is_ctc:
        result = _calibrate_ctc(folder, sources, pairs)
    else:
        result = _calibrate_parseq(folder, config, sources)
    result.config.save(folder)
    return result


def _calibrate_parseq(folder: Path, config: ModelConfig, sources: Sources) -> Calibrated:
    if not has_enough(sources.real):
        return Calibrated(config, None)
    raw = replace(config, calibration=Calibration())
    recogniser = ParseqRecogniser(OnnxParseq(folder, raw, 1), raw, None, None, "")
    reader = CropReader(recogniser, resolve())

    def judged(part: Part) -> _Outcomes:
        crops = sources.all_held_out(part)
        read = (reader.recognise([reader.prepare(load_image(c.pixels))])[0].reading for c in crops)
        return [
            (evidence_of(reading.text, reading.confidence), _exact(crop, reading.text))
            for crop, reading in zip(crops, read, strict=True)
        ]

    evidence, right = zip(*judged(Part.CALIBRATION), strict=True)
    fit = replace(weigh_evidence(evidence, right), crops=len(right))
    checking = judged(Part.VALIDATION)
    return _better(config, replace(config, calibration=fit), lambda _: checking)


def _calibrate_ctc(folder: Path, sources: Sources, pairs: int) -> Calibrated:
    observer, enough = Observer.of(folder), has_enough(sources.real)
    config = observer.recogniser.config
    fitting, checking = (
        Labelled(crops, observer.observe(crop.pixels for crop in crops))
        for crops in map(sources.all_held_out, (Part.CALIBRATION, Part.VALIDATION))
    )
    real = fitting + checking
    if pairs:
        weight = best_weight(config, real) if enough else config.context.weight
        config = replace(config, context=Context(weight))
        _, sets = judging_sets(observer, sources.unseen_fonts, sources.materials.words, pairs)
        observed = observer.observe(image for each in sets for image in each.images)
        default = default_context(config, [each.strings for each in sets], observed, real.codes)
        config = replace(config, context=Context(weight, default))
    if _context_harms(config, real):
        config = replace(config, context=replace(config.context, default=0.0))
    if not enough:
        return Calibrated(config, None)
    return _better(
        config,
        fitted(config, fitting),
        lambda each: list(outcomes(each, checking, "normal", each.context.default)),
    )


def _better(
    old: ModelConfig, new: ModelConfig, check: Callable[[ModelConfig], _Outcomes]
) -> Calibrated:
    """Take the new fit if its Brier score is the lower."""

    def judge(config: ModelConfig) -> tuple[float, float]:
        evidence, right = zip(*check(config), strict=True)
        confidences = [confidence_of(e, config.calibration, config.second_look) for e in evidence]
        brier = float(np.square(np.subtract(confidences, right)).mean())
        return brier, calibration_error(confidences, right)

    (old_loss, old_error), (new_loss, new_error) = judge(old), judge(new)
    return Calibrated(new, new_error, True) if new_loss < old_loss else Calibrated(old, old_error)


def _context_harms(config: ModelConfig, real: Labelled) -> bool:
    """Whether the default context loses more crops than it gains, by over a standard error."""
    alone, default = (
        [right for _, right in outcomes(config, real, "normal", context)]
        for context in (0, config.context.default)
    )
    return is_clearly_better(alone, default)


def _exact(crop: RealCrop, text: str) -> bool:
    return crop.reads(text, forgiving=CONFIDENCE_FORGIVES)
