"""Scores a reader on labelled sets, each alone and all pooled."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from literatim._util.progress import counted
from literatim.data.dataset import Dataset
from literatim.data.sample import Sample
from literatim.errors import ImageError
from literatim.imaging.load import ImageSource
from literatim.metrics.accuracy import Score
from literatim.metrics.calibration import accepted_at, calibration_error
from literatim.metrics.correctness import CONFIDENCE_FORGIVES, is_right
from literatim.metrics.words import WordScore
from literatim.reader.engine import ReadAll
from literatim.results import Photo, Reading
from literatim.text.omissions import NONE
from literatim.text.protocol import Protocol
from literatim.text.vocabulary import Vocabulary

UNREADABLE = "image unreadable"
_ANY_SCRIPT = (Protocol.EXACT, Protocol.LETTERS)
MAX_MISREADS = 500  # kept of each set, for the report


@dataclass(frozen=True)
class Misread:
    sample: Sample
    reading: Reading


@dataclass
class SetResult:
    name: str
    score: Score
    vocabulary: Vocabulary | None = None
    sides: dict[str, "SetResult"] = field(default_factory=dict)  # labels in and out of it
    misreads: list[Misread] = field(default_factory=list)
    _confidences: list[float] = field(default_factory=list)
    _exactly_right: list[bool] = field(default_factory=list)
    _worded: int = 0
    words: WordScore | None = None  # in place of all those, for whole images

    @classmethod
    def empty(cls, name: str, protocol: Protocol, vocabulary: Vocabulary | None) -> "SetResult":
        names = {"in": "in vocabulary", "out": "out of vocabulary"} if vocabulary else {}
        sides = {key: cls(side, Score(protocol), vocabulary) for key, side in names.items()}
        return cls(name, Score(protocol), vocabulary, sides)

    def add(self, sample: Sample, result: Reading | ImageError) -> None:
        if self.vocabulary and self.sides:
            self.sides["in" if sample.label in self.vocabulary else "out"].add(sample, result)
        if isinstance(result, ImageError):
            self.score.skipped[UNREADABLE] += 1
            return
        right = self.score.add(sample.label, result.text)
        if right is not None and self.vocabulary:
            self._worded += result.text in self.vocabulary
        if right is False and len(self.misreads) < MAX_MISREADS:
            self.misreads.append(Misread(sample, result))
        # A confidence promises case and punctuation too, however lenient the accuracy is.
        protocol = self.score.protocol
        if not (protocol if protocol in _ANY_SCRIPT else Protocol.PUNCTUATED).skip_reason(
            sample.label
        ):
            forgiven = NONE if protocol is Protocol.EXACT else CONFIDENCE_FORGIVES
            self._confidences.append(result.confidence)
            self._exactly_right.append(is_right(sample.label, result.text, omissions=forgiven))

    def to_dict(self, min_confidence: float | None = None) -> dict[str, Any]:
        """The figures, as percentages but for counts and the threshold."""
        if words := self.words:
            counts = {
                "samples": words.images,
                "skipped": dict(self.score.skipped),
                "words": words.labelled,
            }
            return {
                "name": self.name,
                **counts,
                "accuracy": words.recall,
                "precision": words.precision,
            }
        score, confidences, right = self.score, self._confidences, self._exactly_right
        share, threshold = accepted_at(0.99, confidences, right) if right else (None, None)
        figures = {
            "name": self.name,
            "samples": score.scored,
            "skipped": dict(score.skipped),
            "accuracy": score.accuracy,
            "one_minus_ned": score.one_minus_ned,
            "character_error_rate": score.character_error_rate,
            "calibration_error": calibration_error(confidences, right) if right else None,
            "accepted_at_99": share,
            "threshold_for_99": threshold,
        }
        if min_confidence is not None:
            kept = [ok for c, ok in zip(confidences, right, strict=True) if c >= min_confidence]
            figures["accepted"] = 100 * len(kept) / len(right) if right else None
            figures["precision"] = 100 * sum(kept) / len(kept) if kept else None
        if self.vocabulary:
            worded = 100 * self._worded / score.scored if score.scored else None
            figures["vocabulary_answers"] = worded
        if sides := {key: side.to_dict(min_confidence) for key, side in self.sides.items()}:
            figures["vocabulary_split"] = sides
        return figures


@dataclass(frozen=True)
class Evaluation:
    """The scores of each dataset, and of all of them pooled."""

    sets: list[SetResult]
    pooled: SetResult
    failures: list[str]
    """A message for each image that could not be read."""
    min_confidence: float | None = None

    @property
    def accuracy(self) -> float | None:
        """The percentage of all scored crops, or of whole images' words, that were read right."""
        return self.pooled.words.recall if self.pooled.words else self.pooled.score.accuracy

    def to_dict(self) -> dict[str, Any]:
        return {
            "charset": self.pooled.score.protocol.value,
            "sets": [result.to_dict(self.min_confidence) for result in self.sets],
            "pooled": self.pooled.to_dict(self.min_confidence),
        }


def score_datasets(
    read_all: ReadAll,
    datasets: Iterable[Dataset],
    protocol: Protocol,
    vocabulary: Vocabulary | None = None,
) -> Evaluation:
    evaluation = Evaluation([], SetResult.empty("pooled", protocol, vocabulary), [])
    for dataset in datasets:
        own = SetResult.empty(str(dataset.path), protocol, vocabulary)
        evaluation.sets.append(own)
        samples, ahead = itertools.tee(dataset)
        results = counted("reading", read_all(each.image for each in ahead))
        for sample, result in zip(samples, results, strict=True):
            own.add(sample, result)
            evaluation.pooled.add(sample, result)
            if isinstance(result, ImageError):
                evaluation.failures.append(f"{sample.origin}: {result}")
    return evaluation


def score_pages(
    read_photo: Callable[[ImageSource], Photo], datasets: Iterable[Dataset], protocol: Protocol
) -> Evaluation:
    """Score detection and reading together."""

    def empty(name: str) -> SetResult:
        return SetResult(name, Score(protocol), words=WordScore(protocol))

    evaluation = Evaluation([], empty("pooled"), [])
    for dataset in datasets:
        evaluation.sets.append(own := empty(str(dataset.path)))
        for page in counted("reading", dataset.pages()):
            text, reason = (
                "",
                "regions have no text" if page.regions and not page.transcript else "",
            )
            try:
                text = read_photo(page.image).text if not reason else ""
            except ImageError as error:
                evaluation.failures.append(f"{page.origin}: {error}")
                reason = UNREADABLE
            for result in (own, evaluation.pooled):
                if reason:
                    result.score.skipped[reason] += 1
                elif result.words:
                    result.words.add(page.transcript, text)
    return evaluation
