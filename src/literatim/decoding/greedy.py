"""Greedy CTC decoding for many crops at once, with each text's probability.

Most crops are clear, and a greedy text that is likelier than not is the best of all. So this is the
only decoding that they get, and NumPy does it for a whole chunk in one pass.

The forward algorithm's cost grows with the square of a line's length. So a long line is cut at its
clear spaces, and its probability is the product of its parts'.
"""

import bisect
import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.decoding.forward import paired_log_probabilities
from literatim.imaging.morphology import Mask
from literatim.text.charset import BLANK, Charset

_LONG = 80  # frames, beyond which a line is cut
_CLEAR_SPACE = 0.99
_GROUPS = (24, _LONG)  # frames; a long part would make short ones wait for its own
_FEW = 40  # parts, that are quicker in one group


class Part(NamedTuple):
    """The frames of a line from one clear space to the next."""

    start: int
    end: int
    text: str
    prob: float


class Greedy(NamedTuple):
    """The text that the likeliest class of each frame spells."""

    text: str
    prob: float  # summed over all its alignments
    path: NDArray[np.intp]
    parts: tuple[Part, ...] = ()  # if it was cut
    spaces: float = 1.0  # the probability of all the spaces between those


def decode_greedily(batch: Sequence[Probs], charset: Charset) -> list[Greedy]:
    """Decode each crop's frames. No bit of a result depends on the other crops."""
    space = charset.index.get(" ")
    paths = [probs.argmax(axis=1) for probs in batch]
    cuts = [_clear_spaces(probs, path, space) for probs, path in zip(batch, paths, strict=True)]
    frames, classes = [], []
    for probs, path, cut in zip(batch, paths, cuts, strict=True):
        if len(cut.edges) > 2:
            probs, path = _without_spaces(probs, path, cut.is_gap, space)
        listed = path.tolist()
        for start, end in itertools.pairwise(cut.edges):
            frames.append(probs[start:end])
            classes.append(_collapsed(listed[start:end]))
    scored = zip(classes, _probs_of(frames, classes), strict=True)
    results = []
    for path, (edges, _, spaces) in zip(paths, cuts, strict=True):
        parts = tuple(
            Part(start, end, " ".join(charset.decode(own).split()), prob)
            for (start, end), (own, prob) in zip(itertools.pairwise(edges), scored, strict=False)
        )
        text, prob = " ".join(p.text for p in parts), spaces * math.prod(p.prob for p in parts)
        results.append(Greedy(text, prob, path, parts if len(parts) > 1 else (), spaces))
    return results


def without_outer_spaces(probs: Probs, space: int | None) -> Probs:
    """Copy some frames, with the spaces before the first character and after the last as blanks."""
    path = probs.argmax(axis=1)
    inked = np.flatnonzero((path != BLANK) & (path != space))
    is_gap = np.ones(len(path), np.bool_)
    if len(inked):
        is_gap[inked[0] : inked[-1] + 1] = False
    return _without_spaces(probs, path, is_gap, space)[0]


class _Cut(NamedTuple):
    edges: list[int]  # of the parts
    is_gap: Mask = np.zeros(0, np.bool_)  # each frame, if it lies in a space that is cut at
    prob: float = 1.0  # of all those spaces


def _clear_spaces(probs: Probs, path: NDArray[np.intp], space: int | None) -> _Cut:
    if len(path) <= _LONG or space is None:
        return _Cut([0, len(path)])
    inked = np.flatnonzero((path != BLANK) & (path != space))
    starts, ends = inked[:-1] + 1, inked[1:]
    log_none = np.log(np.maximum(1 - probs[:, space], 1e-9), dtype=np.float64).cumsum()
    chances = -np.expm1(log_none[ends - 1] - log_none[starts - 1])
    spaces = np.flatnonzero(path == space)
    firsts = np.append(spaces, len(path))[np.searchsorted(spaces, starts)]
    is_clear = (chances > _CLEAR_SPACE) & (firsts < ends)
    steps = np.zeros(len(path), np.int8)
    steps[starts[is_clear]], steps[ends[is_clear]] = 1, -1
    edges = [0, *((starts + ends)[is_clear] // 2).tolist(), len(path)]
    return _Cut(edges, steps.cumsum() > 0, float(chances[is_clear].prod()))


def _without_spaces(
    probs: Probs, path: NDArray[np.intp], is_gap: Mask, space: int | None
) -> tuple[Probs, NDArray[np.intp]]:
    probs = probs.copy()
    if space is not None:
        moved = probs[:, space] * is_gap
        probs[:, BLANK] += moved
        probs[:, space] -= moved
    return probs, np.where(is_gap, BLANK, path)


def _probs_of(batch: Sequence[Probs], texts: Sequence[Sequence[int]]) -> list[float]:
    groups, totals = defaultdict(list), np.zeros(len(batch))
    for at, probs in enumerate(batch):
        groups[bisect.bisect_left(_GROUPS, len(probs)) * (len(batch) > _FEW)].append(at)
    for group in groups.values():
        own = [batch[at] for at in group], [texts[at] for at in group]
        totals[group] = np.exp(paired_log_probabilities(*own))
    return np.minimum(totals, 1).tolist()


def _collapsed(path: list[int]) -> list[int]:
    return [each for each, _ in itertools.groupby(path) if each != BLANK]
