"""A crop before and after recognition. Both are plain values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, TypeAlias

from PIL import Image

from literatim.decoding.emissions import Emissions
from literatim.decoding.pooling import Doubles
from literatim.imaging.load import Pixels
from literatim.imaging.margins import Box
from literatim.imaging.preprocessing import Preprocessed
from literatim.recognition.fusion import Fusion
from literatim.results import Reading
from literatim.text.charset import UNKNOWN


@dataclass(frozen=True)
class PreparedCrop:
    """An image, turned by `rotation`, as the network's input and as the source of other views."""

    input: Preprocessed
    source: Image.Image | None  # our own copy of what `input` shows, if views may need it
    size: tuple[int, int]  # before it was turned
    rotation: int = 0
    first: Any = None  # the network's output for `input`, if that is known


class GreedyPass(NamedTuple):
    """A crop as its first view shows it, with no search."""

    crop: PreparedCrop
    reading: Reading


@dataclass(frozen=True)
class RecognisedCrop:
    """A crop's reading, with the evidence that verifying and finding go on from."""

    reading: Reading
    probs: dict[str, float]  # of its n best texts, by sight
    views: Sequence[Any]  # the network's outputs
    size: tuple[int, int]  # before it was turned
    box: Box  # the part that was read, once it was turned and its margins were trimmed
    fusion: Fusion | None = None  # if a second model took part
    unzeroed: float = 0.0  # the confidence, before an unknown character in the text made it 0
    thumbnail: Pixels | None = None  # the network's input

    def confidence_in(self, start: int, end: int) -> float:
        """The probability that a part of the text is right. Only its own `UNKNOWN` zeroes it."""
        text = self.reading.text
        if UNKNOWN in text[start:end]:
            return 0.0
        whole = self.unzeroed if UNKNOWN in text else self.reading.confidence
        return whole ** self.doubt_share(start, end)

    def doubt_share(self, start: int, end: int) -> float:
        """A line is right if all its words are. They share its doubt as their characters do."""
        return sum(self._doubts[start:end]) / sum(self._doubts) if self._doubts else 1.0

    @cached_property
    def _doubts(self) -> list[float]:
        return [(1.001 - char.confidence) * (char.text != " ") for char in self.reading.chars]

    @property
    def upright_size(self) -> tuple[int, int]:
        """The size that the reading's spans refer to."""
        return self.size[::-1] if self.reading.rotation % 180 else self.size

    @property
    def clearest(self) -> Emissions:
        """The view that shows the reading best, of a CTC model's."""
        texts = self.reading.text, self.reading.literal
        return max(
            (*self.views, *(self.fusion.aligned_views if self.fusion else ())),
            key=lambda view: (*(view.greedy.text == text for text in texts), view.greedy.prob),
        )


# Gives each text's log-probability on a crop, or NaN for one that can't be spelt.
Score: TypeAlias = Callable[[RecognisedCrop, Sequence[str]], Doubles]


def legibility(reading: Reading) -> float:
    """Count the clear characters, less the unclear. A word on its side can pass for one letter."""
    chars = (char for char in reading.chars if char.text != " ")
    return sum(2 * char.confidence**2 * (char.text != UNKNOWN) - 1 for char in chars)
