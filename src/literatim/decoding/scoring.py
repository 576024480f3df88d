"""The CTC forward sum: the exact probability of given texts, over all their alignments."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.decoding.emissions import Emissions, Views
from literatim.text.charset import BLANK

_RESCALE_EVERY = 6  # frames; float64 holds that many factors of the least float32
_BLOCK = 16 * _RESCALE_EVERY  # frames that are gathered at once, which bounds the memory
_LEAST = 1e-37


def score(emissions: Emissions, texts: Sequence[str]) -> NDArray[np.float64]:
    """Compute each text's exact log-probability. One that can't be spelt gets -inf."""
    return score_views([emissions], texts)[0]


def score_views(views: Views, texts: Sequence[str]) -> NDArray[np.float64]:
    """Score every text on every view of one crop, in one pass: (views, texts)."""
    charset = views[0].charset
    spellable = np.array([not charset.unknown(text) for text in texts], bool)
    classes = [charset.encode(text) for text in itertools.compress(texts, spellable)]
    scores = np.full((len(views), len(texts)), -np.inf)
    scores[:, spellable] = log_probabilities([view.probs for view in views], classes)
    return scores


def log_probabilities(
    views: Sequence[Probs], texts: Sequence[Sequence[int]]
) -> NDArray[np.float64]:
    """Run the forward algorithm for texts that are given as classes: (views, texts)."""
    lengths = np.array([len(text) for text in texts], np.intp)
    # Each text has a blank before, between and after its characters, and then padding.
    labels = np.full((2 * lengths.max(initial=0) + 1, len(texts)), BLANK)
    for column, text in zip(labels.T, texts, strict=True):
        column[1 : 2 * len(text) : 2] = text
    can_skip = ((labels[2:] != labels[:-2]) & (labels[2:] != BLANK))[:, None].astype(np.float64)
    is_used = (np.arange(len(labels))[:, None] <= 2 * lengths)[:, None]
    alpha = np.zeros((len(labels), len(views), len(texts)))
    alpha[0], log_scale = 1, np.zeros(alpha.shape[1:])
    for start in range(0, max(map(len, views)), _BLOCK):
        for time, probs in enumerate(_gathered(views, labels, start) * is_used, 1):
            skipping = alpha[:-2] * can_skip
            alpha[1:] += alpha[:-1]  # NumPy reads overlapping operands before it writes
            alpha[2:] += skipping
            alpha *= probs
            if time % _RESCALE_EVERY == 0:
                peak = alpha.max(axis=0)
                alpha /= peak
                log_scale += np.log(peak)
    columns = np.arange(len(texts))
    total = alpha[2 * lengths, :, columns].T + alpha[2 * lengths - 1, :, columns].T * (lengths > 0)
    with np.errstate(divide="ignore"):
        return np.log(total) + log_scale


def _gathered(views: Sequence[Probs], labels: NDArray[np.intp], start: int) -> NDArray[np.float64]:
    """Pick the labels' probabilities in a block of frames: (frames, states, views, texts).

    A view that has ended goes on with blanks.
    """
    count = min(max(map(len, views)) - start, _BLOCK)
    block = np.empty((count, len(labels), len(views), labels.shape[1]))
    for number, probs in enumerate(views):
        own = probs[start : start + count]
        block[: len(own), :, number] = np.maximum(own[:, labels], _LEAST)
        block[len(own) :, :, number] = labels == BLANK
    return block
