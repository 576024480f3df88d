"""Settles what a model folder needs after training: the context dial's ends, and its confidence."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image

from literatim.data.holdout import Part
from literatim.imaging.load import Pixels
from literatim.reading.confidence import Calibration
from literatim.reading.config import Context, ModelConfig
from literatim.reading.ctc.decoder import Decoder
from literatim.reading.ctc.model import Model, OnnxModel
from literatim.reading.ctc.recogniser import build_decoder
from literatim.reading.ctc.sight import Sight, look
from literatim.reading.options import Options
from literatim.synth.fonts import Fonts
from literatim.synth.pairs import matched_sets
from literatim.synth.words import Words
from literatim.text.protocol import Protocol
from literatim.text.reliance import measure_reliance
from literatim.text.trust import calibration_error
from literatim.training.real import RealCrop, RealCrops
from literatim.training.sources import Sources

MIN_CROPS = 30  # in each held-out part; with fewer, the model keeps the settings that it has
PAIRS_SEED = 1
# RapidOCR's rate on these pairs, rounded down. benchmarks/context.py measures it.
MAX_AUTOCORRECTED = 0.5
_MAX_COST = 1.0  # points on near misses, and on random strings
_WORDS_READ = 85  # percent, at the degradation that pairs are judged at
_WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
_CONTEXT_STEP = 0.025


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
    return all(len(real.parts[part]) >= MIN_CROPS for part in (Part.CALIBRATION, Part.VALIDATION))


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
        weight = _best_weight(config, held_out, sights) if enough else config.context.weight
        config = replace(config, context=Context(weight))
        fonts, words = sources.unseen_fonts, sources.materials.words
        severity = find_severity(model, fonts, words, min(pairs, 300))
        default = _default_context(model, config, fonts, words, pairs, severity)
        config = replace(config, context=Context(weight, default))
    if _right(config, None, held_out, sights) < _right(config, 0, held_out, sights):
        config = replace(config, context=replace(config.context, default=0.0))
    if enough:
        config = replace(config, calibration=_fit(config, fitting, sights[: len(fitting)]))
        decoder = build_decoder(config, Options())
        readings = [decoder.read(sight) for sight in sights[len(fitting) :]]
        right = [_exact(c.label, r.text) for c, r in zip(checking, readings, strict=True)]
        error = calibration_error([reading.confidence for reading in readings], right)
    config.save(folder)
    return Calibrated(config, error)


def _right(
    config: ModelConfig, context: float | None, crops: Sequence[RealCrop], sights: Sequence[Sight]
) -> int:
    texts = _texts(build_decoder(config, Options(context=context)), sights)
    return sum(map(_exact, (crop.label for crop in crops), texts))


def see(model: Model, crops: Sequence[Pixels]) -> list[Sight]:
    return look(model, [model.config.preprocessing.fit(Image.fromarray(crop)) for crop in crops])


def find_severity(model: Model, fonts: Fonts, words: Words, count: int) -> float:
    """The degradation at which sight alone reads about 85% of words, by bisection."""
    decoder = build_decoder(model.config, Options(context=0))
    low, high = 0.0, 2.0
    for _ in range(6):
        middle = (low + high) / 2
        sets = list(matched_sets(fonts, words, count, PAIRS_SEED, middle))
        read = _texts(decoder, see(model, [each.images.word for each in sets]))
        right = sum(map(Protocol.FOLDED.matches, (each.strings.word for each in sets), read))
        low, high = (middle, high) if 100 * right > _WORDS_READ * count else (low, middle)
    return (low + high) / 2


def _best_weight(config: ModelConfig, crops: Sequence[RealCrop], sights: Sequence[Sight]) -> float:
    """The lightest of the most accurate weights."""

    def right(weight: float) -> int:
        decoder = build_decoder(replace(config, context=Context(weight)), Options(context=1))
        return sum(map(Protocol.FOLDED.matches, (c.label for c in crops), _texts(decoder, sights)))

    return max(_WEIGHTS, key=right)


def _default_context(
    model: Model, config: ModelConfig, fonts: Fonts, words: Words, count: int, severity: float
) -> float:
    """The most context that does next to no harm to strings that are not words, by bisection."""
    sets = list(matched_sets(fonts, words, count, PAIRS_SEED, severity))
    written = [each.strings for each in sets]
    sights = see(model, [image for each in sets for image in each.images])
    alone = measure_reliance(written, _texts(build_decoder(config, Options(context=0)), sights))
    low, high = 0, round(1 / _CONTEXT_STEP) + 1
    while high - low > 1:
        middle = (low + high) // 2
        decoder = build_decoder(config, Options(context=middle * _CONTEXT_STEP))
        now = measure_reliance(written, _texts(decoder, sights))
        cost = max(alone.near_misses - now.near_misses, alone.random - now.random)
        harmless = cost <= _MAX_COST and now.autocorrected <= MAX_AUTOCORRECTED
        low, high = (middle, high) if harmless else (low, middle)
    return round(low * _CONTEXT_STEP, 3)


def _fit(config: ModelConfig, crops: Sequence[RealCrop], sights: Sequence[Sight]) -> Calibration:
    """One logistic regression for the whole dial, by Newton's method."""
    rows, right = [], []
    for context in (0, config.context.default, 1):
        decoder = build_decoder(config, Options(context=context))
        for crop, sight in zip(crops, sights, strict=True):
            choice = decoder.choose(sight)
            rows.append(choice.evidence.features())
            right.append(_exact(crop.label, choice.text))
    features, outcomes = np.array(rows), np.array(right)
    # A pull towards the raw posterior keeps a small or flawless set from giving wild values.
    anchor, pull = np.array((0.0, 0.0, 1.0)), 10.0
    fitted = np.zeros(3)
    for _ in range(30):
        chances = 1 / (1 + np.exp(-features @ fitted))
        slope = features.T @ (chances - outcomes) + pull * (fitted - anchor)
        curvature = (features.T * chances * (1 - chances)) @ features + pull * np.eye(3)
        fitted -= 0.7 * np.linalg.solve(curvature, slope)
    bias, sight_weight, posterior_weight = fitted.round(4).tolist()
    return Calibration(bias, sight_weight, posterior_weight, len(crops))


def _texts(decoder: Decoder, sights: Sequence[Sight]) -> list[str]:
    return [decoder.choose(sight).text for sight in sights]


def _exact(label: str, text: str) -> bool:
    """Labellers disagree about spaces, so those alone are forgiven."""
    return label.replace(" ", "") == text.replace(" ", "")
