"""Tells text from its look-alikes, by what the detector and the recogniser saw of a region."""

import math
import operator
from collections.abc import Sequence

import numpy as np

from literatim.imaging.ribbons import Ribbon
from literatim.page.pieces import Piece
from literatim.results import Reading

# A logistic regression, which scripts/fit_text_odds.py fits on held-out pages.
WEIGHTS = (-8.46, 8.49, 2.2, 2.27, 0.88)
MIN_TEXT_LOGIT = 1.25  # below it, few regions are read right and many are no text
PREFILTER_LOGIT = 0.25  # after the greedy pass, since a second look may make up the rest
BOX_THRESHOLD = 0.5  # of the detector's score; a region below it is never kept, so it is not read
MIN_LEGIBLE = 0.5  # the confidence of a cell that is kept for its place alone
_DOCUMENT = 8  # pieces, from which an image is taken for a document
_LONG = 12  # characters; more prove no more


def features(reading: Reading, score: float) -> tuple[float, ...]:
    """Many things pass for a letter or two, so the number of clear ones counts."""
    seen = [char.confidence for char in reading.chars if char.text != " "]
    clear = min(sum(each**4 for each in seen), _LONG)
    return 1.0, score, reading.confidence, sum(seen) / len(seen), math.log1p(clear)


def text_logit(reading: Reading, score: float) -> float:
    """The log odds that a region is legible text. `score` is the detector's certainty."""
    if not reading.text:
        return -math.inf
    return sum(map(operator.mul, WEIGHTS, features(reading, score)))


def cells_among(rest: Sequence[Piece], kept: Sequence[Piece]) -> list[Piece]:
    """Of the pieces that were not kept, those that read well and stand in a row of a document."""
    if len(kept) < _DOCUMENT:
        return []
    rows, sizes = np.array([(p.region.centre[:, 1].mean(), p.region.thickness) for p in kept]).T

    def is_in_a_row(region: Ribbon) -> bool:
        offsets = np.abs((rows - region.centre[:, 1].mean(), sizes - region.thickness))
        return bool((offsets < 0.25 * sizes).all(axis=0).any())

    return [p for p in rest if p.reading.confidence >= MIN_LEGIBLE and is_in_a_row(p.region)]
