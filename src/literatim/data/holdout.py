"""The parts of a training set that are held out, the same on every machine and in every run."""

import zlib
from enum import StrEnum

from literatim.text.protocol import Protocol

_HELD_OUT_PERCENT = 7


class Part(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    CALIBRATION = "calibration"


def part_of(label: str) -> Part:
    """Equal labels fall on one side, so memorising words earns nothing on the held-out parts."""
    key = Protocol.FOLDED.normalise(label) or label
    draw = zlib.crc32(key.encode()) % 100
    if draw < _HELD_OUT_PERCENT:
        return Part.VALIDATION
    return Part.CALIBRATION if draw < 2 * _HELD_OUT_PERCENT else Part.TRAINING
