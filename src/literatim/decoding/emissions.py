"""What a CTC network saw of one crop."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

import numpy as np

from literatim.decoding import beam
from literatim.decoding.beam import Hypothesis, Probs, Steps
from literatim.text.charset import Charset

BEAM_WIDTH = 4


class Searched(NamedTuple):
    steps: Steps
    hypotheses: list[Hypothesis]  # by the network alone, best first


@dataclass(frozen=True)
class Emissions:
    """The probability of each class in each frame, and where the frames lie in the image."""

    probs: Probs  # the rows of text, end to end
    charset: Charset
    row_length: int  # frames
    left: float  # the stretch of the image that a row's frames cover
    right: float
    knots: tuple[tuple[float, float], ...] = ()  # frames with their x, where they are not even
    _searched: list[Searched] = field(default_factory=list, init=False, compare=False, repr=False)

    @property
    def searched(self) -> Searched:
        """The beam search with no language model, which is run once."""
        if not self._searched:
            steps = beam.steps_of(self.probs, self.charset)
            self._searched.append(Searched(steps, beam.search(steps, BEAM_WIDTH)))
        return self._searched[0]

    @property
    def best(self) -> Hypothesis:
        return self.searched.hypotheses[0]

    def x_of(self, frames: Sequence[float]) -> list[float]:
        """Locate points of a row, given in frames, in the image."""
        if self.knots:
            known = ((0, self.left), *self.knots, (self.row_length, self.right))
            return np.interp(frames, *np.transpose(known)).tolist()
        scale = (self.right - self.left) / self.row_length
        return [self.left + min(max(frame, 0), self.row_length) * scale for frame in frames]


Views: TypeAlias = Sequence[Emissions]  # of one crop; the first is the crop as it was given
