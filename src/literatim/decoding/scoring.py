"""Scores given texts on a crop's emissions."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.emissions import Emissions, Views
from literatim.decoding.forward import log_probabilities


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
