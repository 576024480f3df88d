"""Greedy CTC decoding for many crops at once, with each text's exact probability.

Most crops are clear, and a greedy text that is likelier than not is the best of all. So this is the
only decoding that they get, and NumPy does it for a whole chunk in one pass.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.decoding.forward import paired_log_probabilities
from literatim.text.charset import BLANK, Charset

_MAX_SHARED_FRAMES = 80  # a longer crop would make all others wait for its frames


class Greedy(NamedTuple):
    """The text that the likeliest class of each frame spells."""

    text: str
    prob: float  # summed over all its alignments
    path: NDArray[np.intp]


def decode_greedily(batch: Sequence[Probs], charset: Charset) -> list[Greedy]:
    """Decode each crop's frames. No bit of a result depends on the other crops."""
    paths = [probs.argmax(axis=1) for probs in batch]
    classes = [_collapsed(path.tolist()) for path in paths]
    totals = np.zeros(len(batch))
    short = [at for at, probs in enumerate(batch) if len(probs) <= _MAX_SHARED_FRAMES]
    long = [at for at, probs in enumerate(batch) if len(probs) > _MAX_SHARED_FRAMES]
    for group in filter(None, (short, long)):
        own = [batch[at] for at in group], [classes[at] for at in group]
        totals[group] = np.exp(paired_log_probabilities(*own))
    return [
        Greedy(" ".join(charset.decode(own).split()), min(total, 1.0), path)
        for own, total, path in zip(classes, totals.tolist(), paths, strict=True)
    ]


def _collapsed(path: list[int]) -> list[int]:
    return [
        now for before, now in zip([BLANK, *path], path, strict=False) if BLANK != now != before
    ]
