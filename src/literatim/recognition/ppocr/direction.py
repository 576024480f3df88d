"""Puts the frames of right-to-left text, which the model emits from the left, in logical order."""

import itertools
import unicodedata
from dataclasses import replace

import numpy as np

from literatim.decoding.emissions import Emissions
from literatim.text.charset import BLANK

_RIGHT_TO_LEFT, _LEFT_TO_RIGHT = ("R", "AL"), ("L", "EN", "AN")  # Unicode's bidirectional classes


def in_logical_order(emissions: Emissions) -> Emissions:
    """Reverse the frames of a right-to-left line, but for its numbers and Latin words.

    CTC reads the same backwards, so patterns, lexicons and scores then work as for any text.
    """
    path = emissions.greedy.path
    frames = np.flatnonzero(path != BLANK).tolist()
    kinds = [unicodedata.bidirectional(c) for c in emissions.charset.decode(path[frames].tolist())]
    backwards = sum(kind in _RIGHT_TO_LEFT for kind in kinds)
    if not backwards:
        return emissions
    order = np.arange(len(path))
    is_latin_line = kinds.count("L") > 2 * backwards  # Latin names are common in such lines
    for first, last in _runs(kinds, _RIGHT_TO_LEFT if is_latin_line else _LEFT_TO_RIGHT):
        # A run is cut half way to its neighbours.
        start = (frames[first - 1] + frames[first]) // 2 + 1 if first else 0
        end = (frames[last] + frames[last + 1]) // 2 + 1 if last + 1 < len(frames) else len(path)
        order[start:end] = order[start:end][::-1]
    order = order if is_latin_line else order[::-1]
    return replace(emissions, probs=emissions.probs[order], order=order)


def _runs(kinds: list[str], inner: tuple[str, ...]) -> list[tuple[int, int]]:
    """Find the first and last place of each run in the inner direction, with the marks inside it.

    Numbers that a space parts are runs of their own, as they follow the line's direction.
    """
    strong = [at for at, kind in enumerate(kinds) if kind in _RIGHT_TO_LEFT + _LEFT_TO_RIGHT]
    runs: list[tuple[int, int]] = []
    for before, at in itertools.pairwise([-1, *strong]):
        if kinds[at] not in inner:
            continue
        is_joined = bool(runs) and runs[-1][1] == before
        if is_joined and "WS" in kinds[before:at]:
            is_joined = any(kind in ("L", *_RIGHT_TO_LEFT) for kind in kinds[runs[-1][0] : at])
        runs.append((runs.pop()[0] if is_joined else at, at))
    return runs
