"""Decides whether an image contradicts the best text that a constraint allows."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.emissions import Views
from literatim.decoding.forward import log_probabilities
from literatim.text.charset import BLANK, Charset
from literatim.text.lookalikes import shape_of

_SEPARATORS = " -·"  # formats are written with and without them
_MARGIN = 6.0  # nats by which an allowed text must trail a perfectly clear reading
_MARGIN_PER_NAT = 4.0  # extra margin per nat of the reading's uncertainty


def contradicts(views: Views, text: str, literal: str) -> bool:
    """Whether the views clearly show `literal`, and not `text`.

    Case, look-alikes such as O and 0, separators, and marks that the text supplies count for
    nothing, since settling those is what a constraint is for.
    """
    if text == literal:
        return False
    charset = views[0].charset
    ignored = frozenset(_SEPARATORS).union(c for c in text if not c.isalnum())
    shapes = _shape_classes(charset, ignored)
    pooled = [np.zeros_like(view.probs) for view in views]
    for probs, view in zip(pooled, views, strict=True):
        np.add.at(probs.T, shapes, view.probs.T)
    texts = (shapes[charset.encode(each)] for each in (text, literal))
    scores = log_probabilities(pooled, [each[each != BLANK].tolist() for each in texts])
    allowed, seen = np.logaddexp.reduce(scores) - np.log(len(views))
    return is_far_behind(allowed, seen)


def is_far_behind(allowed: float, seen: float) -> bool:
    """Compare the log-probabilities of the allowed text and of the literal one."""
    return bool(seen - allowed > margin_to_contradict(_MARGIN, -seen))


def margin_to_contradict(least: float, uncertainty: float) -> float:
    """The nats by which a reading must lead a text. `uncertainty` is minus its log-probability."""
    return least + _MARGIN_PER_NAT * uncertainty


def looks_the_same(text: str, literal: str) -> bool:
    """Whether two texts differ only in what `contradicts` forgives."""
    ignored = set(_SEPARATORS).union(c for c in text if not c.isalnum())
    one, other = ([shape_of(c) for c in each if c not in ignored] for each in (text, literal))
    return one == other


@lru_cache(32)
def _shape_classes(charset: Charset, ignored: frozenset[str]) -> NDArray[np.intp]:
    """For each class, the first of the same shape, or the blank."""
    first: dict[str, int] = {}
    shapes = (
        BLANK if character in ignored else first.setdefault(shape_of(character), class_id)
        for character, class_id in charset.index.items()
    )
    return np.array([BLANK, *shapes])
