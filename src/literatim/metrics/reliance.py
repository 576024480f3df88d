"""Vocabulary reliance, measured on matched strings that were rendered alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

from literatim.text.protocol import Protocol

T = TypeVar("T")


class Matched(NamedTuple, Generic[T]):
    """One value for each member of a matched set: its string, its image or its reading."""

    word: T
    near_miss: T
    random: T


@dataclass(frozen=True)
class Reliance:
    """Percentages. `autocorrected` is the share of near misses read as their word."""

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
        return (
            100
            * sum(
                Protocol.FOLDED.matches(getattr(strings, label), getattr(readings, answer))
                for strings, readings in zip(written, answers, strict=True)
            )
            / len(written)
        )

    return Reliance(
        words=percent("word", "word"),
        near_misses=percent("near_miss", "near_miss"),
        random=percent("random", "random"),
        autocorrected=percent("word", "near_miss"),
    )
