"""Cuts a long line's emissions into words, and joins other views of those into a line."""

import itertools
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from literatim.decoding.beam import Probs
from literatim.decoding.candidates import MIN_GREEDY_PROB
from literatim.decoding.emissions import Emissions, decode_ahead
from literatim.imaging.load import Pixels
from literatim.text.charset import BLANK

# A line shows the usual gap between letters, and so judges a space better than any part of it does.
_LIKELY_SPACE = 0.3


class WordPart(NamedTuple):
    """A stretch of a line between likely spaces."""

    frames: tuple[int, int]
    emissions: Emissions
    space: float  # the probability of the space after it

    @property
    def is_unsure(self) -> bool:
        return self.emissions.greedy.prob < MIN_GREEDY_PROB


def split_into_words(line: Emissions, pixels: Pixels) -> list[WordPart]:
    """Cut a line of one row at its likely spaces. `pixels` are its input."""
    spaces = {0: 0.0} | _cuts(line, pixels) | {line.row_length: 0.0}
    words = [WordPart(f, line.sliced(*f), spaces[f[1]]) for f in itertools.pairwise(spaces)]
    decode_ahead([word.emissions for word in words])
    return words


def joined(line: Emissions, words: Sequence[WordPart], views: Sequence[Emissions]) -> Emissions:
    """Build a view of the whole line from a view of each of its words."""
    pieces: list[Probs] = []
    knots = []
    for word, view in zip(words, views, strict=True):
        start = sum(map(len, pieces))
        # A view may reach beyond its word, but no span may.
        left, right = word.emissions.left, word.emissions.right
        inside = np.interp((left, right), (view.left, view.right), (0, view.row_length))
        knots += [(start + inside[0], left), (start + inside[1], right)]
        gap = np.zeros_like(line.probs[:1])
        gap[0, [line.charset.index.get(" ", BLANK), BLANK]] = word.space, 1 - word.space
        pieces += [view.probs[: view.row_length], gap]
    probs = np.concatenate(pieces[:-1])
    return replace(line, probs=probs, row_length=len(probs), knots=tuple(knots))


def _cuts(line: Emissions, pixels: Pixels) -> dict[int, float]:
    """Find the likely spaces: the frame with the least ink in each, and its probability."""
    if (space := line.charset.index.get(" ")) is None:
        return {}
    path, cuts = line.greedy.path, {}
    characters = np.flatnonzero((path != BLANK) & (path != space))
    ink = np.ptp(pixels[:, :, 1], axis=0).reshape(line.row_length, -1).mean(axis=1)
    for before, after in itertools.pairwise(characters.tolist()):
        prob = float(1 - (1 - line.probs[before:after, space]).prod())
        if after > before + 1 and prob > _LIKELY_SPACE:
            cuts[before + 1 + int(ink[before + 1 : after].argmin())] = prob
    return cuts
