"""Vocabulary reliance, measured on matched strings that were rendered alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from literatim.metrics.correctness import is_right
from literatim.text.protocol import Protocol

T = TypeVar("T")


class Matched(NamedTuple, Generic[T]):
    """One value for each member of a matched set: its string, its image or its reading."""

    word: T
    near_miss: T
    random: T


@dataclass(frozen=True)
class Reliance:
    """Accuracies on matched strings, and the share of near misses read as their word."""

    words: float
    near_misses: float
    random: float
    autocorrected: float

    @property
    def gap(self) -> float:
        return self.words - self.near_misses


def measure_reliance(written: Sequence[Matched[str]], read: Sequence[str]) -> Reliance:
    """Score case-folded readings, which follow the order of `written`, member by member."""
    answers = [Matched(*read[start : start + 3]) for start in range(0, len(read), 3)]

    def percent(label: str, answer: str) -> float:
        right = sum(
            is_right(getattr(strings, label), getattr(readings, answer), Protocol.FOLDED)
            for strings, readings in zip(written, answers, strict=True)
        )
        return 100 * right / len(written)

    return Reliance(
        words=percent("word", "word"),
        near_misses=percent("near_miss", "near_miss"),
        random=percent("random", "random"),
        autocorrected=percent("word", "near_miss"),
    )
