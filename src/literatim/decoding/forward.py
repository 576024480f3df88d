"""The CTC forward algorithm: the exact probability of a text, summed over all its alignments."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.text.charset import BLANK

_RESCALE_EVERY = 6  # frames; float64 holds that many factors of the least float32
_BLOCK = 16 * _RESCALE_EVERY  # frames that are gathered at once, which bounds the memory
_MIN_PROB = 1e-37


def log_probabilities(
    views: Sequence[Probs], texts: Sequence[Sequence[int]]
) -> NDArray[np.float64]:
    """Score every text, given as classes, on every view: (views, texts)."""
    labels, lengths = _with_blanks(texts)
    return _forward(views, labels[:, None], lengths[None])


def paired_log_probabilities(
    batch: Sequence[Probs], texts: Sequence[Sequence[int]]
) -> NDArray[np.float64]:
    """Score one text on each crop. No bit of a result depends on the other crops."""
    labels, lengths = _with_blanks(texts)
    return _forward(batch, labels[:, :, None], lengths[:, None])[:, 0]


def _with_blanks(texts: Sequence[Sequence[int]]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each text's states, (states, texts): a blank before, between and after its characters."""
    lengths = np.array([len(text) for text in texts], np.intp)
    labels = np.full((2 * lengths.max(initial=0) + 1, len(texts)), BLANK)
    is_character = np.arange(len(labels) // 2) < lengths[:, None]
    labels.T[:, 1::2][is_character] = list(itertools.chain.from_iterable(texts))
    return labels, lengths


def _forward(
    views: Sequence[Probs], labels: NDArray[np.intp], lengths: NDArray[np.intp]
) -> NDArray[np.float64]:
    """`labels` is (states, views or 1, texts), and `lengths` (views or 1, texts)."""
    is_used = np.arange(len(labels))[:, None, None] <= 2 * lengths
    # Two states of padding let every state look two back.
    padded = np.zeros((len(labels) + 2, len(views), labels.shape[2]))
    alpha, one_back, two_back = padded[2:], padded[1:-1], padded[:-2]
    reached, skipping, can_skip = np.zeros((3, *alpha.shape))
    can_skip[2:] = (labels[2:] != labels[:-2]) & (labels[2:] != BLANK)
    alpha[0], exponents = 1, np.zeros(alpha.shape[1:], np.intp)
    for start in range(0, max(map(len, views)), _BLOCK):
        for time, probs in enumerate(_gathered(views, labels, start) * is_used, 1):
            np.add(alpha, one_back, out=reached)
            np.multiply(two_back, can_skip, out=skipping)
            reached += skipping
            np.multiply(reached, probs, out=alpha)
            if time % _RESCALE_EVERY == 0:  # by a power of two, which rounds nothing
                _, exponent = np.frexp(alpha.max(axis=0))
                alpha *= np.ldexp(1.0, -exponent)
                exponents += exponent
    at = np.indices(alpha.shape[1:], sparse=True)
    total = alpha[2 * lengths, *at] + alpha[2 * lengths - 1, *at] * (lengths > 0)
    mantissa, exponent = np.frexp(total)
    with np.errstate(divide="ignore"):
        return np.log(mantissa) + (exponents + exponent) * math.log(2)


def _gathered(views: Sequence[Probs], labels: NDArray[np.intp], start: int) -> NDArray[np.float64]:
    """Pick the labels' probabilities in a block of frames: (frames, states, views, texts).

    A view that has ended goes on with blanks.
    """
    count = min(max(map(len, views)) - start, _BLOCK)
    block = np.zeros((len(views), count, len(labels), labels.shape[2]), np.float32)
    for number, probs in enumerate(views):
        frames = probs[start : start + count]
        block[number, : len(frames)] = frames.take(labels[:, number % labels.shape[1]], axis=1)
    ended = np.arange(start, start + count) >= np.array(list(map(len, views)))[:, None]
    np.maximum(block, _MIN_PROB, out=block)
    np.copyto(block, (labels == BLANK).swapaxes(0, 1)[:, None], where=ended[:, :, None, None])
    return np.ascontiguousarray(block.transpose(1, 2, 0, 3), np.float64)
