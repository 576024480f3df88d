"""Fuses two models' scores of the texts that either of them suggests."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.candidates import Candidates, Opinion, log_probs
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.emissions import Views
from literatim.results import Char, Reading
from literatim.text.charset import UNKNOWN
from literatim.text.edits import changed
from literatim.text.lookalikes import as_read

Doubles = NDArray[np.float64]

STILL_UNSURE = 0.9  # the literal text's probability, below which the second model is asked
SECOND_WEIGHT = 0.5  # of its log-probabilities; the first model has the rest
FLOOR = -14.0  # of either's, so that one which is wholly lost has no veto


def needs_second_opinion(candidates: Candidates) -> bool:
    literal = candidates.literal
    return UNKNOWN in literal or candidates.probs.get(literal, 0) < STILL_UNSURE


def fuse(
    decoder: CtcDecoder, views: Views, own: Candidates, second: Opinion, source_width: int
) -> Opinion:
    """Read a crop from both models' scores.

    `literal` stays the first model's, so whatever the second changes is marked as inferred.
    `source_width` is that of the image which the second model saw.
    """
    charset, theirs = views[0].charset, second.reading.text
    # Where both see another script and the second can spell it, the first has no say in it.
    defers = (
        UNKNOWN in own.literal and UNKNOWN in as_read(theirs, charset) and UNKNOWN not in theirs
    )

    def scores(texts: Sequence[str]) -> tuple[Doubles, Doubles]:
        ours = log_probs(views, [as_read(text, charset) for text in texts])
        ours[[defers and bool(charset.unknown(text)) for text in texts]] = np.nan
        return with_listed(ours, texts, own.probs), with_listed(
            second.score(texts), texts, second.probs
        )

    def opinion(reading: Reading, probs: dict[str, float]) -> Opinion:
        return Opinion(reading, probs, lambda texts: _fused(*scores(texts)))

    if not (texts := list(dict.fromkeys([*own.probs, *second.probs]))):  # no allowed text
        return opinion(decoder.read(views, own), {})
    both = scores(texts)
    can_align = np.isfinite(both[0]) & [not charset.unknown(text) for text in texts]
    # Only the second model can place the other texts, and it has placed its own best alone.
    is_placeable = can_align | np.equal(texts, theirs)
    is_placeable &= [not (defers and UNKNOWN in text) for text in texts]
    if not is_placeable.any():
        return opinion(decoder.read(views, own), own.probs)
    fused = _fused(*both)
    weights = np.exp(fused - fused[is_placeable].max()) * is_placeable
    # The texts together are as likely as the surer model finds them.
    mass = min(max(np.nansum(np.exp(each[is_placeable])) for each in both), 1)
    shares = (mass * weights / weights.sum()).tolist()
    probs = {text: share for text, share in zip(texts, shares, strict=True) if share}
    best = decoder.ranked(candidates := Candidates(own.literal, probs, is_fused=True))
    if not probs or can_align[texts.index(best.text)]:
        return opinion(decoder.read(views, candidates, checked=best.text == theirs), probs)
    scale = (views[0].right - views[0].left) / source_width
    chars = _moved(second.reading.chars, views[0].left, scale, changed(own.literal, theirs))
    confidence = decoder.confidence(best.evidence)
    others = decoder.others(best, confidence, theirs)
    return opinion(Reading(theirs, confidence, own.literal, chars, others), probs)


def with_listed(scores: Doubles, texts: Sequence[str], listed: dict[str, float]) -> Doubles:
    """Take a model's own probability where it is higher, as where a lexicon forgives case."""
    with np.errstate(divide="ignore"):
        own = np.log([listed.get(text, 0) for text in texts])
    return np.where(np.isfinite(own), np.fmax(own, scores), scores)


def _fused(first: Doubles, second: Doubles) -> Doubles:
    """Weigh the two scores. A text that one model can't spell is judged by the other."""
    first, second = np.maximum(first, FLOOR), np.maximum(second, FLOOR)
    both = (1 - SECOND_WEIGHT) * first + SECOND_WEIGHT * second
    return np.nan_to_num(np.where(np.isnan(both), np.fmax(first, second), both), nan=FLOOR)


def _moved(
    chars: tuple[Char, ...], left: float, scale: float, inferred: set[int]
) -> tuple[Char, ...]:
    """Bring the second model's characters into the first's image."""
    spans = ((round(left + scale * c.span[0]), round(left + scale * c.span[1])) for c in chars)
    return tuple(
        replace(char, span=span, inferred=at in inferred)
        for at, (char, span) in enumerate(zip(chars, spans, strict=True))
    )
