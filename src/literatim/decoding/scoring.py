"""The CTC forward sum: the exact probability of given texts, over all their alignments."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.emissions import Emissions, Probs
from literatim.text.charset import BLANK

_RESCALE_EVERY = 4  # frames; float64 holds that many factors of the least float32
_LEAST = 1e-37


def score(emissions: Emissions, texts: Sequence[str]) -> NDArray[np.float64]:
    """Compute each text's exact log-probability. One that can't be spelt gets -inf."""
    charset = emissions.charset
    spellable = np.array([not charset.unknown(text) for text in texts], bool)
    classes = [charset.encode(text) for text in itertools.compress(texts, spellable)]
    scores = np.full(len(texts), -np.inf)
    scores[spellable] = log_probabilities(emissions.probs, classes)
    return scores


def log_probabilities(frames: Probs, texts: Sequence[Sequence[int]]) -> NDArray[np.float64]:
    """Score all the texts, given as classes, at once. One that can't fit the frames gets -inf."""
    lengths = np.array([len(text) for text in texts], np.intp)
    # Each text has a blank before, between and after its characters, and then padding.
    labels = np.full((len(texts), 2 * lengths.max(initial=0) + 1), BLANK)
    for row, text in zip(labels, texts, strict=True):
        row[1 : 2 * len(text) : 2] = text
    can_skip = (labels[:, 2:] != labels[:, :-2]) & (labels[:, 2:] != BLANK)
    is_used = np.arange(labels.shape[1]) <= 2 * lengths[:, None]
    alpha, log_scale = np.zeros(labels.shape), np.zeros(len(texts))
    alpha[:, 0] = 1
    for time, probs in enumerate(np.maximum(frames, _LEAST), 1):
        reached = alpha.copy()
        reached[:, 1:] += alpha[:, :-1]
        reached[:, 2:] += alpha[:, :-2] * can_skip
        alpha = reached * probs[labels] * is_used
        if time % _RESCALE_EVERY == 0:
            peak = alpha.max(axis=1)
            alpha /= peak[:, None]
            log_scale += np.log(peak)
    rows = np.arange(len(texts))
    total = alpha[rows, 2 * lengths] + alpha[rows, 2 * lengths - 1] * (lengths > 0)
    with np.errstate(divide="ignore"):
        return np.log(total) + log_scale
