"""Emissions in a fortieth of the memory, so that a long document's can be kept."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.emissions import Emissions

_KEPT = 8  # classes of each frame


@dataclass(frozen=True)
class SparseEmissions:
    """The likeliest classes of each frame. Each other one is taken to be as likely as the next.

    So no text scores lower than it did, and none is contradicted for what was dropped.
    """

    frames: Emissions  # with no probabilities
    classes: NDArray[np.uint16]
    probs: NDArray[np.float32]  # of those, and first of the next

    @classmethod
    def of(cls, emissions: Emissions) -> "SparseEmissions":
        probs = emissions.probs
        rest = max(probs.shape[1] - _KEPT - 1, 0)
        classes = np.argpartition(probs, rest, axis=1)[:, rest:]
        kept = np.take_along_axis(probs, classes, axis=1)
        return cls(replace(emissions, probs=probs[:0].copy()), classes.astype(np.uint16), kept)

    def dense(self) -> Emissions:
        probs = np.repeat(self.probs[:, :1], self.frames.probs.shape[1], axis=1)
        np.put_along_axis(probs, self.classes, self.probs, axis=1)
        return replace(self.frames, probs=probs)
