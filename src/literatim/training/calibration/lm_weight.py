"""Chooses the language model's weight at context 1, and the default context."""

import math
import operator
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from literatim.metrics.correctness import is_right
from literatim.metrics.reliance import Matched, Reliance, measure_reliance
from literatim.models.config import ModelConfig
from literatim.synth.crops.pairs import MatchedSet, matched_sets
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words
from literatim.text.lm.codes import is_code
from literatim.text.protocol import Protocol
from literatim.training.calibration.observations import Observed, Observer, texts_at
from literatim.training.recognition.real import RealCrop

_PAIRS_SEED = 1
# RapidOCR's rate on these sets, which benchmarks/context_limit.py measures, less a standard error:
# the counts are small, and the limit has to hold on other pairs too.
MAX_AUTOCORRECTED = 0.95
_MAX_COST = 1.0  # points each, on near misses, on random strings and on real codes
_MIN_CODES = 100  # with fewer, one crop would be more than a point
_WORDS_READ = 85  # percent, at the degradation that pairs are judged at
_FOR_SEVERITY = 300  # matched sets that it is found on
_WEIGHTS = (0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 1.0)
_CONTEXT_STEP = 0.025


@dataclass(frozen=True)
class Labelled:
    """Real crops, with what the model saw of each."""

    crops: Sequence[RealCrop]
    observed: Sequence[Observed]

    def __add__(self, other: "Labelled") -> "Labelled":
        return Labelled([*self.crops, *other.crops], [*self.observed, *other.observed])

    @property
    def codes(self) -> "Labelled":
        chosen = [at for at, crop in enumerate(self.crops) if is_code(crop.label)]
        return Labelled([self.crops[at] for at in chosen], [self.observed[at] for at in chosen])

    def right_at(self, config: ModelConfig, lm_weight: float, protocol: Protocol) -> list[bool]:
        texts = texts_at(config, lm_weight, self.observed)
        return [crop.reads(text, protocol) for crop, text in zip(self.crops, texts, strict=True)]


def judging_sets(
    observer: Observer, fonts: Fonts, words: Words, count: int, seed: int = _PAIRS_SEED
) -> tuple[float, list[MatchedSet]]:
    """Find the severity that suits this model, and draw matched sets at it."""
    severity = _find_severity(observer, fonts, words, count)
    return severity, list(matched_sets(fonts, words, count, seed, severity))


def _find_severity(observer: Observer, fonts: Fonts, words: Words, count: int) -> float:
    """Bisect for the degradation at which sight alone reads about 85% of words."""
    low, high, count = 0.0, 2.0, min(count, _FOR_SEVERITY)
    for _ in range(6):
        middle = (low + high) / 2
        sets = list(matched_sets(fonts, words, count, _PAIRS_SEED, middle))
        read = zip(sets, observer.literals(each.images.word for each in sets), strict=True)
        right = sum(is_right(each.strings.word, text, Protocol.FOLDED) for each, text in read)
        low, high = (middle, high) if 100 * right > _WORDS_READ * count else (low, middle)
    return (low + high) / 2


def best_weight(config: ModelConfig, real: Labelled) -> float:
    """Choose the weight for context 1: the most accurate on real crops."""
    return lightest_of_the_best({w: real.right_at(config, w, Protocol.FOLDED) for w in _WEIGHTS})


def lightest_of_the_best(right: Mapping[float, Sequence[bool]]) -> float:
    """The least weight within a standard error of the most accurate, given each crop's outcome.

    Accuracy is flat around its peak, and the harm to near misses is not.
    """
    best = max(right.values(), key=sum)
    return min(weight for weight in right if not is_clearly_better(best, right[weight]))


def is_clearly_better(one: Sequence[bool], other: Sequence[bool]) -> bool:
    """Whether more of the same crops are right in `one`, by over a standard error."""
    return sum(one) - sum(other) > math.sqrt(sum(map(operator.ne, one, other)))


def default_context(
    config: ModelConfig,
    written: Sequence[Matched[str]],
    pairs: Sequence[Observed],
    codes: Labelled,
) -> float:
    """Bisect for the most context that does next to no harm to strings that are not words."""

    def measure(context: float) -> tuple[Reliance, float]:
        weight = context * config.context.weight
        right = codes.right_at(config, weight, Protocol.FOLDED)
        on_codes = 100 * sum(right) / len(right) if len(right) >= _MIN_CODES else 0
        return measure_reliance(written, texts_at(config, weight, pairs)), on_codes

    alone, codes_alone = measure(0)
    low, high = 0, round(1 / _CONTEXT_STEP) + 1
    while high - low > 1:
        middle = (low + high) // 2
        now, codes_now = measure(middle * _CONTEXT_STEP)
        costs = (
            alone.near_misses - now.near_misses,
            alone.random - now.random,
            codes_alone - codes_now,
        )
        is_harmless = max(costs) <= _MAX_COST and now.autocorrected <= MAX_AUTOCORRECTED
        low, high = (middle, high) if is_harmless else (low, middle)
    return round(low * _CONTEXT_STEP, 3)
