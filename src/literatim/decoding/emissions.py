"""What a CTC network saw of one crop."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.decoding import beam
from literatim.decoding.beam import Probs, Steps
from literatim.decoding.greedy import Greedy, decode_greedily, without_outer_spaces
from literatim.results import Char
from literatim.text.charset import Charset


@dataclass
class Known:
    """What has been worked out from the emissions so far."""

    greedy: Greedy | None = None
    steps: Steps | None = None
    chars: tuple[Char, ...] | None = None  # of the greedy text


@dataclass(frozen=True)
class Emissions:
    """The probability of each class in each frame, and where the frames lie in the image."""

    probs: Probs  # the rows of text, end to end
    charset: Charset
    row_length: int  # frames
    left: float  # the stretch of the image that a row's frames cover
    right: float
    knots: tuple[tuple[float, float], ...] = ()  # frames with their x, where they are not even
    order: NDArray[np.intp] | None = None  # where each frame was, if they are put in logical order
    known: Known = field(default_factory=Known, init=False, compare=False, repr=False)

    @property
    def greedy(self) -> Greedy:
        if self.known.greedy is None:
            decode_ahead([self])
        assert self.known.greedy
        return self.known.greedy

    @property
    def steps(self) -> Steps:
        """The tokens that a beam search tries."""
        if self.known.steps is None:
            self.known.steps = beam.steps_of(self.probs, self.charset)
        return self.known.steps

    def sliced(self, start: int, end: int) -> "Emissions":
        """Take some frames of a row, with the spaces at their ends as blanks."""
        probs = without_outer_spaces(self.probs[start:end], self.charset.index.get(" "))
        left, right = self.x_of((start, end))
        return Emissions(probs, self.charset, len(probs), left, right)

    def part(self, number: int) -> "Emissions":
        """Take one of `greedy.parts`."""
        start, end, text, prob = self.greedy.parts[number]
        own = self.sliced(start, end)
        own.known.greedy = Greedy(text, prob, own.probs.argmax(axis=1))
        return own

    def moved(self, offset: float, scale: float) -> "Emissions":
        """The same emissions, in an image where each x is `offset + scale * x`."""
        knots = tuple((frame, offset + scale * x) for frame, x in self.knots)
        left, right = offset + scale * self.left, offset + scale * self.right
        return replace(self, left=left, right=right, knots=knots)

    def x_of(self, frames: Sequence[float]) -> list[float]:
        """Locate points of a row, given in frames, in the image."""
        if self.knots:
            known = ((0, self.left), *self.knots, (self.row_length, self.right))
            return np.interp(frames, *np.transpose(known)).tolist()
        scale = (self.right - self.left) / self.row_length
        return (self.left + np.minimum(np.maximum(frames, 0), self.row_length) * scale).tolist()


Views: TypeAlias = Sequence[Emissions]  # of one crop; the first is the crop as it was given


def decode_ahead(batch: Sequence[Emissions]) -> None:
    """Work out `greedy` for many emissions together, which is far quicker than one by one."""
    by_charset = defaultdict(list)  # a model with thousands of classes gives each crop its own few
    for each in batch:
        if each.known.greedy is None:
            by_charset[each.charset].append(each)
    for charset, own in by_charset.items():
        found = decode_greedily([each.probs for each in own], charset)
        for each, greedy in zip(own, found, strict=True):
            each.known.greedy = greedy
