"""Fuses two models' scores of the texts that either of them suggests."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from literatim.decoding.candidates import Candidates, NBest, log_probs
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Emissions, Views
from literatim.decoding.pooling import Doubles, as_probs, pooled, with_listed
from literatim.recognition.base import Scorer
from literatim.results import Char, Reading
from literatim.text.charset import UNKNOWN
from literatim.text.edits import changed
from literatim.text.lookalikes import as_read

MIN_SURE_PROB = 0.9  # of the literal text; below it, the second model is asked
WEIGHTS = (0.5, 0.5)  # of the two models' log-probabilities
MIN_LOG_PROB = -14.0


def needs_second_model(candidates: Candidates) -> bool:
    literal = candidates.literal
    return UNKNOWN in literal or candidates.probs.get(literal, 0) < MIN_SURE_PROB


@dataclass(frozen=True)
class Fusion:
    """What each of two models made of one crop."""

    first: Candidates
    second: NBest
    second_views: Sequence[Any]
    # A point at x in the image that the second model saw is at left + scale * x in the crop.
    left: float
    scale: float

    @classmethod
    def of(
        cls, views: Views, first: Candidates, outputs: Sequence[Any], second: NBest, width: float
    ) -> "Fusion":
        """`outputs` are the second model's, and `width` is that of the image which it saw."""
        return cls(first, second, outputs, views[0].left, (views[0].right - views[0].left) / width)

    @property
    def aligned_views(self) -> list[Emissions]:
        """The second model's views, if it is a CTC model, placed in the crop."""
        views = (view for view in self.second_views if isinstance(view, Emissions))
        return [view.moved(self.left, self.scale) for view in views]


@dataclass(frozen=True)
class FusedDecoder:
    first: CtcDecoder
    second: Scorer[Any]

    def decode(self, views: Views, fusion: Fusion) -> NBest:
        """Read a crop from both models' scores.

        `literal` stays the first model's, so whatever the second changes is marked as inferred.
        """
        own, theirs, charset = fusion.first, fusion.second.reading.text, views[0].charset
        texts = list(dict.fromkeys([*own.probs, *fusion.second.probs]))
        if not texts:  # no text is allowed
            return NBest(self.first.read(views, own), {})
        scores, defers = self._scores(views, fusion, texts), _defers(views, fusion)
        can_align = np.isfinite(scores[0]) & [not charset.unknown(text) for text in texts]
        # Only the second model can place the other texts, and it has placed its own best alone.
        is_placeable = can_align | np.equal(texts, theirs)
        is_placeable &= [not (defers and UNKNOWN in text) for text in texts]
        if not is_placeable.any():
            return NBest(self.first.read(views, own), own.probs)
        shares = as_probs(scores[:, is_placeable], WEIGHTS, MIN_LOG_PROB).tolist()
        placeable = zip(itertools.compress(texts, is_placeable), shares, strict=True)
        probs = {text: share for text, share in placeable if share}
        best = self.first.ranked(candidates := Candidates(own.literal, probs, is_fused=True))
        if not probs or can_align[texts.index(best.text)]:
            return NBest(self.first.read(views, candidates, checked=best.text == theirs), probs)
        confidence = self.first.confidence(best.evidence)
        others = self.first.others(best, confidence, theirs)
        return NBest(Reading(theirs, confidence, own.literal, _second_chars(fusion), others), probs)

    def score(self, views: Views, fusion: Fusion, texts: Sequence[str]) -> Doubles:
        return pooled(self._scores(views, fusion, texts), WEIGHTS, MIN_LOG_PROB)

    def _scores(self, views: Views, fusion: Fusion, texts: Sequence[str]) -> Doubles:
        """Both models' log-probabilities: (2, texts)."""
        charset, defers = views[0].charset, _defers(views, fusion)
        ours = log_probs(views, [as_read(text, charset) for text in texts])
        ours[[defers and bool(charset.unknown(text)) for text in texts]] = np.nan
        theirs = self.second.score(fusion.second_views, texts)
        listed = ((ours, fusion.first.probs), (theirs, fusion.second.probs))
        return np.stack([with_listed(scores, texts, probs) for scores, probs in listed])


def _defers(views: Views, fusion: Fusion) -> bool:
    """Whether both models see another script, which only the second can spell."""
    theirs = fusion.second.reading.text
    is_foreign = UNKNOWN in fusion.first.literal and UNKNOWN in as_read(theirs, views[0].charset)
    return is_foreign and UNKNOWN not in theirs


def _second_chars(fusion: Fusion) -> tuple[Char, ...]:
    """Bring the second model's characters into the crop."""
    reading = fusion.second.reading
    inferred = changed(fusion.first.literal, reading.text)

    def moved(char: Char) -> tuple[int, int]:
        left, right = (round(fusion.left + fusion.scale * x) for x in char.span)
        return left, right

    return tuple(
        replace(char, span=moved(char), inferred=at in inferred)
        for at, char in enumerate(reading.chars)
    )
