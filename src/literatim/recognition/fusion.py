"""Fuses two models' scores of the texts that either of them suggests."""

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
SECOND_WEIGHT = 0.6  # of its log-probabilities; the first model has the rest
FLOOR = -14.0  # of either's, so that one which is wholly lost has no veto


def needs_second_opinion(candidates: Candidates) -> bool:
    literal = candidates.literal
    return UNKNOWN in literal or candidates.probs.get(literal, 0) < STILL_UNSURE


def read_with_opinion(
    decoder: CtcDecoder, views: Views, own: Candidates, opinion: Opinion, source_width: int
) -> Reading:
    """Read a crop from both models' scores.

    `literal` stays the first model's, so whatever the second changes is marked as inferred.
    `source_width` is that of the image which the second model saw.
    """
    texts = list(dict.fromkeys([*own.probs, *opinion.probs]))
    if not texts:  # neither found an allowed text
        return decoder.read(views, own)
    charset, theirs = views[0].charset, opinion.reading.text
    first = _with_listed(log_probs(views, [as_read(t, charset) for t in texts]), texts, own.probs)
    second = _with_listed(opinion.score(texts), texts, opinion.probs)
    is_foreign = np.array([bool(charset.unknown(text)) for text in texts])
    # Only the second model can place such a text, and it has placed its own best alone.
    is_placeable = (~is_foreign & np.isfinite(first)) | np.equal(texts, theirs)
    if UNKNOWN in own.literal and UNKNOWN in as_read(theirs, charset) and UNKNOWN not in theirs:
        first[is_foreign] = np.nan  # both see another script, and the second can spell it
        is_placeable &= [UNKNOWN not in text for text in texts]
    fused = _fused(first, second)
    weights = np.exp(fused - fused[is_placeable].max()) * is_placeable
    # The texts together are as likely as the surer model finds them.
    mass = min(max(np.nansum(np.exp(scores[is_placeable])) for scores in (first, second)), 1)
    probs = {
        t: p for t, p in zip(texts, (mass * weights / weights.sum()).tolist(), strict=True) if p
    }
    agreement = (float(theirs == own.literal) + (own.agreement or 1)) / 2
    best = decoder.ranked(candidates := Candidates(own.literal, probs, agreement, is_fused=True))
    at = texts.index(best.text)
    if not is_foreign[at] and np.isfinite(first[at]):
        return decoder.read(views, candidates, checked=best.text == theirs)
    scale = (views[0].right - views[0].left) / source_width
    chars = _moved(opinion.reading.chars, views[0].left, scale, changed(own.literal, theirs))
    confidence = decoder.confidence(best.evidence)
    return Reading(theirs, confidence, own.literal, chars, decoder.others(best, confidence, theirs))


def _with_listed(scores: Doubles, texts: list[str], listed: dict[str, float]) -> Doubles:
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
