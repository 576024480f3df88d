"""What a dataset holds, and what is wrong with it."""

import hashlib
import heapq
import itertools
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any

from PIL import Image

from literatim.data.sample import Sample
from literatim.errors import ImageError
from literatim.evaluation.scores import Misread
from literatim.imaging.load import load_image
from literatim.metrics.correctness import is_right
from literatim.models.config import ModelConfig
from literatim.reader.engine import ReadAll
from literatim.results import Reading
from literatim.text.charset import Charset
from literatim.text.omissions import Omission

MAX_SUSPECTS = 100
# Sets differ in whether they label these, which would drown the real mistakes.
_CONVENTIONS = frozenset({Omission.CASE, Omission.PUNCTUATION, Omission.SPACES})


@dataclass(frozen=True)
class Finding:
    origin: str
    remark: str


@dataclass
class Inspection:
    """What `check` found in a dataset.

    Memory grows by one fingerprint and one label for each crop. No image is kept.
    """

    crops: int = 0
    labels: Counter[str] = field(default_factory=Counter)
    characters: Counter[str] = field(default_factory=Counter)
    lengths: Counter[int] = field(default_factory=Counter)
    heights: Counter[int] = field(default_factory=Counter)
    findings: dict[str, list[Finding]] = field(default_factory=dict)
    disagreements: int = 0
    suspects: list[Misread] = field(default_factory=list)  # the model's surest disagreements
    shared_labels: int | None = None  # crops whose label the other set has too

    def note(self, kind: str, sample: Sample, remark: str) -> None:
        self.findings.setdefault(kind, []).append(Finding(sample.origin, remark))

    def summary(self) -> dict[str, Any]:
        return {
            "crops": self.crops,
            "distinct_labels": len(self.labels),
            "empty_labels": self.labels[""],
            "characters": dict(self.characters.most_common()),
            "lengths": dict(sorted(self.lengths.items())),
            "heights": _spread(self.heights),
            "findings": {kind: [vars(f) for f in found] for kind, found in self.findings.items()},
            "shared_labels": self.shared_labels,
            "disagreements": self.disagreements,
            "suspects": [
                {
                    "origin": each.sample.origin,
                    "label": each.sample.label,
                    "text": each.reading.text,
                    "confidence": round(each.reading.confidence, 4),
                }
                for each in self.suspects
            ],
        }


UNREADABLE = "unreadable images"


def inspect(
    samples: Iterable[Sample],
    read_all: ReadAll,
    config: ModelConfig,
    other: Iterable[Sample] | None,
) -> Inspection:
    found, theirs, their_labels = Inspection(), {}, set()
    for sample, image in _loaded(other or (), found):
        theirs[_fingerprint(image)] = sample.origin
        their_labels.add(sample.label)
    first: dict[bytes, tuple[str, str]] = {}
    charset, limit = Charset(config.charset), config.decoding.max_length

    def counted() -> Iterator[Sample]:
        for sample, image in _loaded(samples, found):
            label, key = sample.label, _fingerprint(image)
            found.crops += 1
            found.labels[label] += 1
            found.characters.update(label)
            found.lengths[len(label)] += 1
            found.heights[image.height] += 1
            if unknown := charset.unknown(label):
                found.note("labels with characters that the model lacks", sample, repr(unknown))
            if limit and len(label) > limit:
                found.note("labels too long for the model", sample, f"{len(label)} characters")
            if key in theirs:
                found.note("images that the other set has too", sample, theirs[key])
            if key not in first:
                first[key] = sample.origin, label
            elif first[key][1] == label:
                found.note("duplicates", sample, f"as {first[key][0]}")
            else:
                remark = f"{label!r} here, and {first[key][1]!r} at {first[key][0]}"
                found.note("duplicates with another label", sample, remark)
            yield sample

    def disagreements() -> Iterator[Misread]:
        behind, ahead = itertools.tee(counted())
        for sample, reading in zip(behind, read_all(each.image for each in ahead), strict=True):
            if isinstance(reading, Reading) and not is_right(
                sample.label, reading.text, omissions=_CONVENTIONS
            ):
                found.disagreements += 1
                yield Misread(sample, reading)

    found.suspects = heapq.nlargest(MAX_SUSPECTS, disagreements(), lambda m: m.reading.confidence)
    if other is not None:
        found.shared_labels = sum(n for label, n in found.labels.items() if label in their_labels)
    return found


def _loaded(samples: Iterable[Sample], found: Inspection) -> Iterator[tuple[Sample, Image.Image]]:
    for sample in samples:
        try:
            yield sample, load_image(sample.image)
        except ImageError as error:
            found.note(UNREADABLE, sample, str(error))


def _fingerprint(image: Image.Image) -> bytes:
    """Hash the pixels, so that the same picture in another lossless format is found too."""
    return hashlib.blake2b(repr(image.size).encode() + image.tobytes(), digest_size=12).digest()


def _spread(counts: Counter[int]) -> dict[str, int]:
    values = sorted(counts.elements())
    return (
        {"least": values[0], "median": values[len(values) // 2], "most": values[-1]}
        if values
        else {}
    )
