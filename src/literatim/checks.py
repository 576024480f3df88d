"""What verifying and finding return: plain, frozen values, whose `to_dict` is the JSON."""

from dataclasses import dataclass
from typing import Any, Literal

from literatim.imaging.ribbons import Quad

Verdict = Literal["confirmed", "contradicted", "unsure"]


@dataclass(frozen=True, slots=True)
class Difference:
    """One place where the image and the claim differ, or may."""

    claimed: str
    """Empty where the image has something that the claim lacks."""
    seen: str
    """Empty where the image lacks what is claimed."""
    start: int
    end: int
    """`claim[start:end]` is `claimed`."""
    verdict: Verdict
    """Contradicted, or unsure."""
    polygon: Quad | None
    """Where in the image to look. None for a word that has no place in it."""
    page: int = 1
    counts: bool = True
    """False for words of a whole image that the claim just leaves out."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "claimed": self.claimed,
            "seen": self.seen,
            "start": self.start,
            "end": self.end,
            "verdict": self.verdict,
            "polygon": self.polygon and list(map(list, self.polygon)),
            "page": self.page,
            "counts": self.counts,
        }


@dataclass(frozen=True, slots=True)
class Verification:
    """Whether an image shows a claimed text."""

    claim: str
    verdict: Verdict
    confidence: float
    """The probability that the image says that."""
    seen: str
    """What the image says, by sight alone."""
    differences: tuple[Difference, ...]
    """In the order of the claim."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "claim": self.claim,
            "verdict": self.verdict,
            "confidence": round(self.confidence, 4),
            "seen": self.seen,
            "differences": [each.to_dict() for each in self.differences],
        }


@dataclass(frozen=True, slots=True)
class Match:
    """A stretch of a line that fits a pattern, or is an entry of a lexicon."""

    text: str
    confidence: float
    polygon: Quad
    page: int
    literal: str
    """That stretch by sight alone."""

    def to_dict(self) -> dict[str, Any]:
        return {
            "text": self.text,
            "confidence": round(self.confidence, 4),
            "literal": self.literal,
            "polygon": list(map(list, self.polygon)),
            "page": self.page,
        }
