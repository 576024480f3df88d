"""What reading returns: plain, frozen values."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Char:
    text: str
    confidence: float
    """How clearly the network saw this character. No word knowledge is in it."""
    inferred: bool
    """Context or a constraint put it here, where sight alone had another character or none."""
    span: tuple[int, int]
    """Its left and right edge, in pixels of the image as it was read: upright."""
    row: int = 0
    """0, or 1 in the lower row of a crop of two."""


@dataclass(frozen=True, slots=True)
class Alternative:
    text: str
    confidence: float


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
    """Why the text may be incomplete: the crop may hold more than a PARSeq model can read."""


def share_out(confidence: float, others: dict[str, float], count: int) -> tuple[Alternative, ...]:
    """The other texts, best first, divide the chance that the reading is wrong by their scores."""
    total = sum(others.values()) or 1
    return tuple(
        Alternative(text, min((1 - confidence) * score / total, confidence))
        for text, score in list(others.items())[:count]
    )
