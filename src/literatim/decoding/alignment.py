"""Forced alignment, which places each character of a text in the image."""

import itertools
from collections.abc import Sequence

import numpy as np

from literatim.decoding.emissions import Emissions
from literatim.decoding.spans import edges_between
from literatim.results import Char
from literatim.text.charset import BLANK
from literatim.text.edits import changed

_LONE_REACH = 4.0  # frames to each side of a character that has no neighbour to measure by


def align(
    text: str, classes: Sequence[int], literal: str, emissions: Emissions, crop: Emissions
) -> tuple[Char, ...]:
    """Force-align `text`, which `classes` spell, to give each character a span and a confidence.

    `emissions` are of any view. No span reaches beyond `crop`, the first.
    """
    if not text:
        return ()
    runs = _runs(path := emissions.greedy.path.tolist())
    if [class_id for class_id, _, _ in runs] != list(classes):
        runs = _runs(path := _best_path(emissions, classes))
    peaks = emissions.probs[np.arange(len(path)), path].tolist()
    inferred = changed(literal, text)
    chars: list[Char] = []
    for row, group in itertools.groupby(runs, lambda run: run[1] // emissions.row_length):
        own = list(group)
        centres = [(start + end) / 2 - row * emissions.row_length for _, start, end in own]
        if emissions.order is not None:
            centres = [float(emissions.order[start:end].mean()) + 0.5 for _, start, end in own]
        from_left = sorted(centres)
        places = emissions.x_of(edges_between(from_left, _LONE_REACH))
        edges = [round(min(max(x, crop.left), crop.right)) for x in places]
        spans = dict(zip(from_left, itertools.pairwise(edges), strict=True))
        for (_, start, end), span in zip(own, map(spans.__getitem__, centres), strict=True):
            at = len(chars)
            chars.append(Char(text[at], min(max(peaks[start:end]), 1.0), at in inferred, span, row))
    return tuple(chars)


def _runs(path: list[int]) -> list[tuple[int, int, int]]:
    """Collapse a path into the class, first frame and end frame of each character."""
    runs, time = [], 0
    for class_id, group in itertools.groupby(path):
        start, time = time, time + len(list(group))
        if class_id != BLANK:
            runs.append((class_id, start, time))
    return runs


def _best_path(emissions: Emissions, classes: Sequence[int]) -> list[int]:
    """Find the likeliest path that spells `classes`, by Viterbi."""
    labels = np.full(2 * len(classes) + 1, BLANK)
    labels[1::2] = classes
    scores = np.log(np.maximum(emissions.probs[:, labels], 1e-37))
    skip = np.full(len(labels), -np.inf)
    skip[3::2] = np.where(labels[3::2] != labels[1:-2:2], 0, -np.inf)
    # Two columns of padding on the left let every state look two back.
    best = np.full((len(scores), len(labels) + 2), -np.inf)
    best[0, 2:4] = scores[0, :2]
    for before, now, score in zip(best, best[1:], scores[1:], strict=False):
        now[2:] = np.maximum(np.maximum(before[2:], before[1:-1]), before[:-2] + skip) + score
    table, skips = best.tolist(), skip.tolist()
    state = len(labels) - 1 - (table[-1][-2] > table[-1][-1])
    states = [state]
    for row in reversed(table[:-1]):
        choices = [row[state + 2], row[state + 1], row[state] + skips[state]]
        state -= choices.index(max(choices))
        states.append(state)
    return labels[states[::-1]].tolist()
