"""What reading returns: plain, frozen values."""

import math
from dataclasses import dataclass, replace

from literatim.imaging.quads import Quad
from literatim.text.edits import removals


@dataclass(frozen=True, slots=True)
class Char:
    text: str
    confidence: float
    """How clearly the network saw this character. No word knowledge is in it."""
    inferred: bool
    """Context or a constraint put it here, or removed the character that sight had beside it."""
    span: tuple[int, int]
    """Its left and right edge, in pixels of the image as it was read: upright."""
    row: int = 0
    """0, or 1 in the lower row of a crop of two."""


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Removed:
    """Characters that sight alone had, and that context or a constraint left out."""

    text: str
    at: int
    """The place in the reading's text where they stood."""


@dataclass(frozen=True, slots=True)
class Reading:
    text: str
    confidence: float
    """The probability that `text` is exactly right, case and punctuation too."""
    literal: str
    """The reading by sight alone."""
    chars: tuple[Char, ...]
    alternatives: tuple[Alternative, ...] = ()
    """The next best texts, best first, if they were asked for."""
    rotation: int = 0
    """The degrees that `rotate` turned the image by, anticlockwise."""
    warning: str | None = None
    """Why the text may be incomplete, such as a character that the model does not know."""

    @property
    def removed(self) -> tuple[Removed, ...]:
        """What `literal` has and `text` lacks."""
        return tuple(Removed(gone, at) for at, gone in removals(self.literal, self.text))


@dataclass(frozen=True, slots=True)
class Word:
    text: str
    confidence: float
    """Its share of its line's: the words' confidences multiply to that."""
    polygon: Quad
    """Four (x, y) corners in the upright photo, clockwise from the text's top left."""


@dataclass(frozen=True, slots=True)
class Line:
    reading: Reading
    """Of the region once it is straightened, which is what its spans refer to."""
    polygon: Quad
    words: tuple[Word, ...]


@dataclass(frozen=True, slots=True)
class Photo:
    lines: tuple[Line, ...]
    """In reading order."""
    width: int
    height: int

    @property
    def text(self) -> str:
        return "\n".join(line.reading.text for line in self.lines)

    @property
    def words(self) -> tuple[Word, ...]:
        return tuple(word for line in self.lines for word in line.words)

    @property
    def confidence(self) -> float:
        """The probability that every line that was found is exactly right; 0 if none was."""
        return math.prod(line.reading.confidence for line in self.lines) if self.lines else 0.0

    def at_least(self, confidence: float) -> "Photo":
        """Without the lines that are less sure than that."""
        lines = (line for line in self.lines if line.reading.confidence >= confidence)
        return replace(self, lines=tuple(lines))


def share_out(
    text: str, confidence: float, scores: dict[str, float], count: int
) -> tuple[Alternative, ...]:
    """Divide the chance that `text` is wrong among the other texts, which come best first.

    Under a constraint some of that chance lies with forbidden texts, so no alternative gets more
    than its score beside that of `text` would give it.
    """
    others = {other: score for other, score in scores.items() if other != text}
    for_a_score = (1 - confidence) / (sum(others.values()) or 1)
    if scores.get(text):
        for_a_score = min(for_a_score, confidence / scores[text])
    return tuple(
        Alternative(other, min(score * for_a_score, confidence))
        for other, score in list(others.items())[:count]
    )
