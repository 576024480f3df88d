"""Runs the network over crops: in batches of one width, and long lines in overlapping pieces."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from literatim.decoding.beam import Probs
from literatim.decoding.emissions import Emissions, decode_ahead
from literatim.imaging.load import Pixels
from literatim.imaging.preprocessing import Preprocessed
from literatim.recognition.ctc.graph import Graph
from literatim.text.charset import BLANK, Charset

_BATCH_COLUMNS = 1024  # pixels of width in one run; more would fall out of the processor's cache
_EMPTY_ROW = 0.98  # a second row is dropped if every frame of it is this surely blank
_PIECE_OVERLAP, _PIECE_GRID = 0.3, 16  # a share of a piece's width; pixels that its start lies on
_WIDE_GAP = 3  # in usual distances between characters
_MIN_WIDE_GAP = 12  # frames

_charset = lru_cache(4)(Charset)


def infer(graph: Graph, crops: Sequence[Preprocessed]) -> list[Emissions]:
    """Run the network on each crop. No result depends on the others."""
    widest, charset = graph.config.preprocessing.widths[-1], _charset(graph.config.charset)
    starts = [_piece_starts(crop.pixels.shape[1], widest) for crop in crops]
    pieces = [
        crop.pixels[:, start : start + widest]
        for crop, own in zip(crops, starts, strict=True)
        for start in own
    ]
    results = iter(_run(graph, pieces))
    emissions = []
    for crop, own in zip(crops, starts, strict=True):
        rows = next(results)
        stride = widest // rows.shape[1]
        for start in own[1:]:
            rows = _stitch(rows, next(results), start // stride)
        if len(own) > 1 and " " in charset.index:
            _space_wide_gaps(rows[0], charset.index[" "])
        if len(rows) > 1 and rows[1, :, BLANK].min() > _EMPTY_ROW:
            rows = rows[:1]
        probs, (left, _, right, _) = rows.reshape(-1, rows.shape[2]), crop.box
        emissions.append(Emissions(probs, charset, rows.shape[1], left, right))
    decode_ahead(emissions)
    return emissions


def _piece_starts(width: int, widest: int) -> list[int]:
    step = round(widest * (1 - _PIECE_OVERLAP)) // _PIECE_GRID * _PIECE_GRID
    return [*range(0, width - widest, step), max(width - widest, 0)]


def _run(graph: Graph, pieces: Sequence[Pixels]) -> list[NDArray[np.float32]]:
    by_width = defaultdict(list)
    for number, piece in enumerate(pieces):
        by_width[piece.shape[1]].append(number)
    results: dict[int, NDArray[np.float32]] = {}
    for width, numbers in by_width.items():
        size = max(_BATCH_COLUMNS // width, 1)
        for start in range(0, len(numbers), size):
            batch = numbers[start : start + size]
            scores = graph.run(np.stack([pieces[number] for number in batch]))
            results.update(zip(batch, scores, strict=True))
    return [results[number] for number in range(len(pieces))]


def _stitch(
    line: NDArray[np.float32], piece: NDArray[np.float32], start: int
) -> NDArray[np.float32]:
    """Join a piece onto a line where both see a gap, so that no letter is lost or read twice.

    Both are (rows, frames, classes). The overlap's outer thirds hold letters that were cut.
    """
    overlap = line.shape[1] - start
    third = overlap // 3
    rows = []
    for old, new in zip(line, piece, strict=True):
        gaps = old[start:, BLANK] * new[:overlap, BLANK]
        clean = gaps[third - 1 : overlap - third] * gaps[third : overlap - third + 1]
        cut = third + int(clean.argmax())
        rows.append(np.concatenate((old[: start + cut], new[cut:])))
    return np.stack(rows)


def _space_wide_gaps(row: Probs, space: int) -> None:
    """Put a space into each wide gap of a stitched line: no piece may have seen both its sides."""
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
