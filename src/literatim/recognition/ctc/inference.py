"""Runs the network over crops: in batches of one width, and long lines in overlapping pieces."""

import itertools
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.decoding.emissions import Emissions, decode_ahead
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessed
from literatim.recognition.batches import batches_of_one_width
from literatim.recognition.ctc.graph import Graph
from literatim.text.charset import BLANK, Charset

_EMPTY_ROW = 0.98  # a second row is dropped if every frame of it is this surely blank
_OVERLAP, _GRID = 64, 16  # pixels: that two pieces share, and that their edges lie on
_REACH = 2  # a piece is up to so many times the widest crop of training, which costs no accuracy
_WIDE_GAP = 3  # in usual distances between characters
_MIN_WIDE_GAP = 12  # frames

_charset = lru_cache(4)(Charset)


def infer(graph: Graph, crops: Sequence[Preprocessed]) -> list[Emissions]:
    """Run the network on each crop. No result depends on the others."""
    widest, charset = graph.config.preprocessing.widths[-1], _charset(graph.config.charset)
    places = [_pieces(crop.pixels.shape[1], _REACH * widest) for crop in crops]
    pieces = [crop.pixels[:, at] for crop, own in zip(crops, places, strict=True) for at in own]
    results = iter(_run(graph, pieces))
    emissions = []
    for crop, own in zip(crops, places, strict=True):
        parts = list(itertools.islice(results, len(own)))
        stride = own[0].stop // parts[0].shape[1]
        rows = _stitched(parts, [at.start // stride for at in own]) if own[1:] else parts[0]
        if own[-1].stop > widest and " " in charset.index:
            _space_wide_gaps(rows[0], charset.index[" "])
        if len(rows) > 1 and rows[1, :, BLANK].min() > _EMPTY_ROW:
            rows = rows[:1]
        probs, (left, _, right, _) = rows.reshape(-1, rows.shape[2]), crop.box
        emissions.append(Emissions(probs, charset, rows.shape[1], left, right))
    decode_ahead(emissions)
    return emissions


def _pieces(width: int, widest: int) -> list[slice]:
    """Cut a line into as few pieces as will do, all of one width."""
    if width <= widest:
        return [slice(0, width)]
    count = math.ceil((width - _OVERLAP) / (widest - _OVERLAP))
    cells, shared = width // _GRID, _OVERLAP // _GRID
    size = math.ceil((cells + (count - 1) * shared) / count)
    starts = ((cells - size) * number // (count - 1) for number in range(count))
    return [slice(_GRID * start, _GRID * (start + size)) for start in starts]


def _run(graph: Graph, pieces: Sequence[Pixels]) -> list[NDArray[np.float32]]:
    results: dict[int, NDArray[np.float32]] = {}
    for batch in batches_of_one_width(pieces):
        scores = graph.run(np.stack([pieces[number] for number in batch]))
        results.update(zip(batch, scores, strict=True))
    return [results[number] for number in range(len(pieces))]


def _stitched(pieces: Sequence[NDArray[np.float32]], starts: Sequence[int]) -> NDArray[np.float32]:
    """Join pieces where both of a pair see a gap, so that no letter is lost or read twice.

    Each is (rows, frames, classes). An overlap's outer thirds hold letters that were cut.
    """
    count, frames, classes = pieces[0].shape
    is_used = any(piece[1:, :, BLANK].min(initial=1) <= _EMPTY_ROW for piece in pieces)
    line = np.empty((count if is_used else 1, starts[-1] + frames, classes), np.float32)
    line[:, :frames] = pieces[0][: len(line)]
    for piece, (before, start) in zip(pieces[1:], itertools.pairwise(starts), strict=True):
        overlap = before + frames - start
        third = overlap // 3
        for old, new in zip(line, piece, strict=False):
            gaps = old[start : start + overlap, BLANK] * new[:overlap, BLANK]
            clean = gaps[third - 1 : overlap - third] * gaps[third : overlap - third + 1]
            cut = third + int(clean.argmax())
            old[start + cut : start + frames] = new[cut:]
    return line


def _space_wide_gaps(row: Probs, space: int) -> None:
    """Put a space into each wide gap of a long line. No piece may have seen both its sides."""
    path = row.argmax(axis=1)
    starts = np.flatnonzero((path != BLANK) & (np.diff(path, prepend=BLANK) != 0))
    if len(starts) < 2:
        return
    distances = np.diff(starts)
    usual = min(np.median(distances), _MIN_WIDE_GAP)
    for at in np.flatnonzero(distances >= max(_WIDE_GAP * usual, _MIN_WIDE_GAP)):
        before, after = starts[at : at + 2]
        if space not in path[before : after + 1]:
            middle = (before + after) // 2
            row[before:after, BLANK] += row[before:after, space]
            row[before:after, space] = 0
            row[middle, [BLANK, space]] = 0, row[middle, BLANK]
