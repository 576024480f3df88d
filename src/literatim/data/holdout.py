"""The parts of a training set that are held out, the same on every machine and in every run."""

import math
import zlib
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from literatim.text.protocol import Protocol

ENOUGH = 2000  # crops in a held-out part; a large set gives up a smaller share
_PERCENT = 7
_MOST_HELD_OUT = 0.35
_REPEAT_EVERY = 8


class Part(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    CALIBRATION = "calibration"
    REPEATS = "testing known labels"  # further crops of labels that are trained on


def key_of(label: str) -> int:
    """Hash a label, whatever its case, accents and punctuation."""
    other_script = any(character.isalpha() and character > "\u024f" for character in label)
    key = label.casefold() if other_script else Protocol.FOLDED.normalise(label) or label
    return zlib.crc32(key.encode())


def is_held_out(label: str) -> bool:
    return key_of(label) % 100 < _PERCENT


def split(keys: NDArray[np.int64], with_repeats: bool = False) -> dict[Part, NDArray[np.bool_]]:
    """Assign each crop to a part, by the key of its label.

    Equal labels fall on one side, so memorising words earns nothing on the held-out parts.
    """
    percent, draws = min(_PERCENT, math.ceil(100 * ENOUGH / len(keys))), keys % 100
    validation = draws < percent
    calibration = (draws >= _PERCENT) & (draws < _PERCENT + percent)
    if (validation | calibration).mean() > _MOST_HELD_OUT:  # a few labels, and each is needed
        validation = calibration = np.zeros(len(keys), bool)
    training, repeats = ~(validation | calibration), np.zeros(len(keys), bool)
    if with_repeats:
        later = training.copy()
        later[np.unique(keys, return_index=True)[1]] = False
        every = max(_REPEAT_EVERY, int(later.sum()) // ENOUGH)
        repeats[np.flatnonzero(later)[every // 2 :: every]] = True
    return dict(zip(Part, (training & ~repeats, validation, calibration, repeats), strict=True))
