"""The words of a page, each in its box. Layout works on these, and not on the detector's lines."""

import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from literatim.imaging.morphology import runs
from literatim.imaging.ribbons import Points
from literatim.page.boxes import Box
from literatim.page.ink import Ink
from literatim.page.pieces import Piece

_TEXT = 0.77  # of a region's thickness; the rest is its margins
_ASKEW = 0.9  # the cosine of the angle to the page, from which a piece stands alone
_MARKER = re.compile(r"[^\w\s]{1,3}|\(?(\d{1,3}|\d+(\.\d+)+|[A-Za-z]|[ivx]+|[IVX]+)[.)]+|\[\w+\]|o")


@dataclass(frozen=True, eq=False)
class WordBox:
    piece: Piece
    start: int  # in the piece's text
    end: int
    box: Box  # as high as its line's type, whatever letters it has
    size: float  # about an em
    is_level: bool = True  # if not, it is a whole piece

    @property
    def text(self) -> str:
        return self.piece.reading.text[self.start : self.end]


def words_of(piece: Piece, axes: Points, ink: Ink | None) -> list[WordBox]:
    region, text, chars = piece.region, piece.reading.text, piece.reading.chars
    size = _TEXT * region.thickness
    if piece.is_stacked or region.direction @ axes[0] < _ASKEW:
        return [WordBox(piece, 0, len(text), Box.around(region, axes), size, is_level=False)]
    spans = [word.span() for word in re.finditer(r"[^ ]+", text)]
    if len(chars) != len(text) or chars[-1].row or not spans:
        spans, edges = [(0, len(text))], [(0, piece.width)]
    else:
        edges = [(chars[start].span[0], chars[end - 1].span[1]) for start, end in spans]
    xs, ys = axes @ region.centre.T
    places = xs[0] + np.array(edges) / piece.width * (xs[-1] - xs[0])
    half = size / 2
    if ink:
        places = _snapped(places, Box(xs[0], ys.mean() - half, xs[-1], ys.mean() + half), ink)
    middles = np.interp(places.mean(axis=1), xs, ys).tolist()
    return [
        WordBox(piece, *span, Box(left, y - half, right, y + half), size)
        for span, (left, right), y in zip(spans, places.tolist(), middles, strict=True)
    ]


def _snapped(places: np.ndarray, line: Box, ink: Ink) -> np.ndarray:
    """Move the words' edges to the widest gap in the ink near each, since spans are estimates."""
    rows, columns = ink.window(line.grown(0, -0.1 * line.height))
    marks = runs(ink.is_ink[rows, columns].any(axis=0))
    is_its_ink = len(marks) >= len(places) and np.ptp(marks) * ink.scale > 0.3 * line.width
    if not is_its_ink or ink.is_inverted(line):
        return places
    edges = (ink.x_of(columns.start) + ink.scale * marks).ravel().tolist()
    starts, gaps = edges[2::2], list(zip(edges[1::2], edges[2::2], strict=False))
    snapped, reach = places.tolist(), 0.2 * line.height
    snapped[0][0], snapped[-1][1] = edges[0], edges[-1]
    for before, after in itertools.pairwise(snapped):
        low, high = before[1] - reach, after[0] + reach
        near = gaps[np.searchsorted(starts, low) : np.searchsorted(starts, high) + 1]
        fitting = (g for g in near if before[0] < g[0] < high and g[1] < after[1])
        if gap := max(fitting, key=lambda g: g[1] - g[0], default=None):
            before[1], after[0] = gap
    return np.array(snapped)


def as_pieces(words: Iterable[WordBox]) -> tuple[Piece, ...]:
    """Join words that follow each other in one piece into a part of that piece."""
    return tuple(
        run[0].piece.part(run[0].start, run[-1].end, tuple(word.box for word in run))
        for run in in_runs(words)
    )


def in_runs(words: Iterable[WordBox]) -> Iterator[list[WordBox]]:
    run: list[WordBox] = []
    for word in words:
        if run and not (word.piece is run[-1].piece and word.start == run[-1].end + 1):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def is_marker(text: str) -> bool:
    """Whether this is a bullet, or the number of an item in a list."""
    return bool(_MARKER.fullmatch(text))


def is_number(text: str) -> bool:
    """Whether a cell is a figure, with at most a short unit or note."""
    digits = sum(map(str.isdigit, text))
    return digits > 0 and sum(map(str.isalpha, text)) <= min(digits / 2, 3)
