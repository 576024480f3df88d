"""Tells whether a run made the model better on the user's crops."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from literatim.data.holdout import Part
from literatim.reader.reader import Reader
from literatim.training.recognition.real import RealCrop
from literatim.training.recognition.sources import Sources

_FEW = 50
_STANDARD_ERRORS = 2  # of a sign test on the crops that only one of the models reads right


@dataclass(frozen=True)
class Comparison:
    name: str
    crops: int
    before: int  # read exactly right
    after: int
    changed: int  # right before or after, but not both

    def describe(self) -> str:
        before, after = (f"{100 * n / self.crops:.1f}%" for n in (self.before, self.after))
        return f"{self.name} ({self.crops:,} crops): {before} exactly right before, {after} after"


def compare(before: Path, after: Path, sources: Sources) -> list[Comparison]:
    """Score both models as users would run them, on crops that were not trained on."""
    unknown = "labels not in training" if sources.real else "rendered text"
    groups = {
        unknown: sources.held_out(Part.VALIDATION, Part.CALIBRATION),
        "labels in training": sources.held_out(Part.REPEATS),
    }
    readers = Reader(before), Reader(after)
    comparisons = []
    for name, crops in groups.items():
        if crops:
            old, new = (_read_right(reader, crops) for reader in readers)
            comparisons.append(Comparison(name, len(crops), len(old), len(new), len(old ^ new)))
    return comparisons


def verdict(comparisons: Sequence[Comparison]) -> str:
    crops, gain = sum(c.crops for c in comparisons), sum(c.after - c.before for c in comparisons)
    if not crops:
        return "no crop could be held out, so test the model on others: literatim eval --model"
    caveat = f"; {crops} crops make this a rough guide" if crops < _FEW else ""
    changed = sum(c.changed for c in comparisons)
    if abs(gain) <= _STANDARD_ERRORS * math.sqrt(changed):
        return f"these crops show no clear difference between the old model and the new{caveat}"
    if gain < 0:
        return f"the model got WORSE{caveat}. Keep the old one, and try `literatim check DATA`"
    return f"the model got better{caveat}"


def _read_right(reader: Reader, crops: Sequence[RealCrop]) -> set[int]:
    readings = reader.read_all(crop.pixels for crop in crops)
    return {n for n, reading in enumerate(readings) if crops[n].reads(reading.text)}
