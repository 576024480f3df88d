"""Tells text from its look-alikes, by what the detector and the recogniser saw of a region."""

import math
import operator

from literatim.results import Reading

# A logistic regression, which scripts/fit_text_odds.py fits on held-out pages.
WEIGHTS = (-8.46, 8.49, 2.2, 2.27, 0.88)
KEPT = 1.25  # log odds; below them, few regions are read right and many are no text
HOPEFUL = 0.25  # at a glance, since a second look may make up the rest
FAINT = 0.5  # a detector's score; a region below it is never kept, so it is not read
_LONG = 12  # characters; more prove no more


def features(reading: Reading, score: float) -> tuple[float, ...]:
    """Many things pass for a letter or two, so the number of clear ones counts."""
    seen = [char.confidence for char in reading.chars if char.text != " "]
    clear = min(sum(each**4 for each in seen), _LONG)
    return 1.0, score, reading.confidence, sum(seen) / len(seen), math.log1p(clear)


def text_odds(reading: Reading, score: float) -> float:
    """The log odds that a region is legible text. `score` is the detector's certainty."""
    if not reading.text:
        return -math.inf
    return sum(map(operator.mul, WEIGHTS, features(reading, score)))
