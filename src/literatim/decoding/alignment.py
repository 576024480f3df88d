"""Forced alignment, which places each character of a text in the image."""

import itertools
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from literatim.decoding.beam import Probs
from literatim.decoding.emissions import Emissions
from literatim.decoding.spans import edges_between
from literatim.results import Char
from literatim.text.charset import BLANK
from literatim.text.edits import changed

_AROUND = 3  # characters
_LONE_REACH = 4.0  # frames to each side of a character that has no neighbour to measure by


def align(
    text: str, classes: Sequence[int], literal: str, emissions: Emissions, crop: Emissions
) -> tuple[Char, ...]:
    """Force-align `text`, which `classes` spell, to give each character a span and a confidence.

    `emissions` are of any view. No span reaches beyond `crop`, the first.
    """
    if not text:
        return ()
    is_greedy = emissions is crop and text == literal == emissions.greedy.text
    if is_greedy and emissions.known.chars:
        return emissions.known.chars
    starts, ends = _runs(path := emissions.greedy.path)
    if path[starts].tolist() != list(classes):
        starts, ends = _runs(path := _forced_path(emissions, classes))
    peaks = np.maximum.reduceat(
        emissions.probs[np.arange(len(path)), path] * (path != BLANK), starts
    )
    rows = starts // emissions.row_length
    centres = (starts + ends) / 2 - rows * emissions.row_length
    if (order := emissions.order) is not None:
        centres = np.array([order[a:b].mean() + 0.5 for a, b in zip(starts, ends, strict=True)])
    own_rows = np.split(centres, np.flatnonzero(np.diff(rows)) + 1) if rows[-1] else [centres]
    spans = [span for own in own_rows for span in _spans(own.tolist(), emissions, crop)]
    inferred = map(changed(literal, text).__contains__, range(len(text)))
    chars = tuple(map(Char, text, np.minimum(peaks, 1).tolist(), inferred, spans, rows.tolist()))
    if is_greedy:
        emissions.known.chars = chars
    return chars


def _spans(centres: list[float], emissions: Emissions, crop: Emissions) -> list[tuple[int, int]]:
    from_left = sorted(centres)
    places = np.array(emissions.x_of(edges_between(from_left, _LONE_REACH)))
    edges = np.rint(np.minimum(np.maximum(places, crop.left), crop.right)).astype(int).tolist()
    spans = list(itertools.pairwise(edges))
    return spans if from_left == centres else [spans[from_left.index(each)] for each in centres]


def _runs(path: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Collapse a path into the first frame and the end frame of each character."""
    padded = np.full(len(path) + 2, -1)
    padded[1:-1] = path
    edges = np.flatnonzero(padded[1:] != padded[:-1])
    is_character = path[edges[:-1]] != BLANK
    return edges[:-1][is_character], edges[1:][is_character]


def _forced_path(emissions: Emissions, classes: Sequence[int]) -> NDArray[np.intp]:
    """Find a path that spells `classes`. Of a long line, only what differs is aligned anew."""
    path, wanted = emissions.greedy.path, list(classes)
    starts, ends = _runs(path)
    seen, forced = path[starts].tolist(), path.copy()
    for (first, last), (start, end) in _differing(seen, wanted) if emissions.greedy.parts else ():
        frames = slice(starts[first] if first else 0, ends[last - 1] if last < len(seen) else None)
        forced[frames] = _best_path(emissions.probs[frames], wanted[start:end])
    is_done = forced[_runs(forced)[0]].tolist() == wanted
    return forced if is_done else np.array(_best_path(emissions.probs, wanted))


def _differing(seen: list[int], wanted: list[int]) -> list[list[list[int]]]:
    """The stretches of both that differ, each with a few equal characters around it."""
    stretches: list[list[list[int]]] = []
    for edit in Levenshtein.opcodes(seen, wanted):
        if edit.tag == "equal":
            continue
        first, last, start, end = edit.src_start, edit.src_end, edit.dest_start, edit.dest_end
        before, after = (
            min(first, start, _AROUND),
            min(len(seen) - last, len(wanted) - end, _AROUND),
        )
        if not stretches or first - before > stretches[-1][0][1]:
            stretches.append([[first - before, 0], [start - before, 0]])
        stretches[-1][0][1], stretches[-1][1][1] = last + after, end + after
    return stretches


def _best_path(probs: Probs, classes: Sequence[int]) -> list[int]:
    """Find the likeliest path that spells `classes`, by Viterbi."""
    labels = np.full(2 * len(classes) + 1, BLANK)
    labels[1::2] = classes
    scores = np.log(np.maximum(probs[:, labels], 1e-37))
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
