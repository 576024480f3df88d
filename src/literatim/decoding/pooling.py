"""Pools the scores that several models, or several frames, give to the same texts."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Doubles = NDArray[np.float64]


def with_listed(scores: Doubles, texts: Sequence[str], listed: dict[str, float]) -> Doubles:
    """Take a model's own probability where it is higher, as where a lexicon forgives case."""
    with np.errstate(divide="ignore"):
        own = np.log([listed.get(text, 0) for text in texts])
    return np.where(np.isfinite(own), np.fmax(own, scores), scores)


def pooled(scores: Doubles, weights: ArrayLike, floor: float) -> Doubles:
    """Average log-probabilities (sources, texts) over the sources that can spell each text.

    None counts for less than `floor`, so that a source which is wholly lost has no veto.
    """
    counting = np.reshape(weights, (-1, 1)) * ~np.isnan(scores)
    total = counting.sum(axis=0)
    summed = (counting * np.fmax(scores, floor)).sum(axis=0)
    return np.divide(summed, total, out=np.full_like(summed, floor), where=total > 0)


def as_probs(scores: Doubles, weights: ArrayLike, floor: float) -> Doubles:
    """Pool the scores. The texts together are then as likely as the surest source finds them."""
    mean = pooled(scores, weights, floor)
    shares = np.exp(mean - mean.max())
    return min(np.nansum(np.exp(scores), axis=1).max(), 1) * shares / shares.sum()
