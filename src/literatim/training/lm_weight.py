"""Chooses the ends of the context dial: the weight of the prior at 1, and the default."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import replace

from PIL import Image

from literatim.decoding.decoder import CtcDecoder, build_decoder
from literatim.decoding.emissions import Emissions
from literatim.imaging.load import Pixels
from literatim.metrics.correctness import is_right
from literatim.metrics.reliance import measure_reliance
from literatim.models.config import Context, ModelConfig
from literatim.options import resolve
from literatim.recognition.ctc.graph import Graph
from literatim.recognition.ctc.inference import infer
from literatim.synth.fonts import Fonts
from literatim.synth.pairs import MatchedSet, matched_sets
from literatim.synth.words import Words
from literatim.text.protocol import Protocol
from literatim.training.real import RealCrop

_PAIRS_SEED = 1
# RapidOCR's rate on these pairs, which benchmarks/context_limit.py measures, less a standard error:
# the counts are small, and the limit has to hold on other pairs too.
MAX_AUTOCORRECTED = 0.7
_MAX_COST = 1.0  # points on near misses, and on random strings
_WORDS_READ = 85  # percent, at the degradation that pairs are judged at
_FOR_SEVERITY = 300  # matched sets that it is found on
_WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
_CONTEXT_STEP = 0.025


def infer_pixels(model: Graph, crops: Sequence[Pixels]) -> list[Emissions]:
    return infer(model, [model.config.preprocessing.apply(Image.fromarray(crop)) for crop in crops])


def judging_sets(
    model: Graph, fonts: Fonts, words: Words, count: int, seed: int = _PAIRS_SEED
) -> tuple[float, list[MatchedSet]]:
    """The severity that suits this model, and matched sets drawn at it."""
    severity = _find_severity(model, fonts, words, count)
    return severity, list(matched_sets(fonts, words, count, seed, severity))


def _find_severity(model: Graph, fonts: Fonts, words: Words, count: int) -> float:
    """The degradation at which sight alone reads about 85% of words, by bisection."""
    decoder = build_decoder(model.config, resolve(context=0))
    low, high, count = 0.0, 2.0, min(count, _FOR_SEVERITY)
    for _ in range(6):
        middle = (low + high) / 2
        sets = list(matched_sets(fonts, words, count, _PAIRS_SEED, middle))
        read = texts_of(decoder, infer_pixels(model, [each.images.word for each in sets]))
        right = sum(
            is_right(s.strings.word, t, Protocol.FOLDED) for s, t in zip(sets, read, strict=True)
        )
        low, high = (middle, high) if 100 * right > _WORDS_READ * count else (low, middle)
    return (low + high) / 2


def best_weight(
    config: ModelConfig, crops: Sequence[RealCrop], emissions: Sequence[Emissions]
) -> float:
    def right(weight: float) -> list[bool]:
        decoder = build_decoder(replace(config, context=Context(weight)), resolve(context=1))
        texts = texts_of(decoder, emissions)
        return [crop.reads(text, Protocol.FOLDED) for crop, text in zip(crops, texts, strict=True)]

    return lightest_of_the_best({weight: right(weight) for weight in _WEIGHTS})


def lightest_of_the_best(right: Mapping[float, Sequence[bool]]) -> float:
    """The least weight within a standard error of the most accurate, given each crop's outcome.

    Accuracy is flat around its peak, and the harm to near misses is not.
    """
    best = max(right.values(), key=sum)

    def is_as_good(weight: float) -> bool:
        differing = sum(map(operator.ne, best, right[weight]))
        return sum(best) - sum(right[weight]) <= math.sqrt(differing)

    return min(filter(is_as_good, right))


def default_context(
    model: Graph, config: ModelConfig, fonts: Fonts, words: Words, count: int
) -> float:
    """The most context that does next to no harm to strings that are not words, by bisection."""
    _, sets = judging_sets(model, fonts, words, count)
    written = [each.strings for each in sets]
    emissions = infer_pixels(model, [image for each in sets for image in each.images])
    alone = measure_reliance(
        written, texts_of(build_decoder(config, resolve(context=0)), emissions)
    )
    low, high = 0, round(1 / _CONTEXT_STEP) + 1
    while high - low > 1:
        middle = (low + high) // 2
        decoder = build_decoder(config, resolve(context=middle * _CONTEXT_STEP))
        now = measure_reliance(written, texts_of(decoder, emissions))
        cost = max(alone.near_misses - now.near_misses, alone.random - now.random)
        harmless = cost <= _MAX_COST and now.autocorrected <= MAX_AUTOCORRECTED
        low, high = (middle, high) if harmless else (low, middle)
    return round(low * _CONTEXT_STEP, 3)


def texts_of(decoder: CtcDecoder, emissions: Sequence[Emissions]) -> list[str]:
    return [decoder.best_texts(each).text for each in emissions]
