"""Builds the results for a whole image from the pieces of its lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from literatim.imaging.ribbons import Points, Quad, Ribbon
from literatim.page import pieces as recognised
from literatim.page.pieces import Page, Piece
from literatim.page.readings import joined
from literatim.results import WORD_MARGIN, Block, Char, Line, Photo, Reading, Word

_IN_LINE = 0.995  # the cosine of an angle to the page


def as_photo(page: Page) -> Photo:
    blocks = tuple(
        _block(block, np.array(page.direction), on_paper=not (page.is_a_photo or page.is_crop))
        for block in page.blocks
        if block.lines[0][0].reading.text
    )
    lines = tuple(line for block in blocks for line in block.lines)
    facts = page.number, blocks, page.unread, page.rotation, page.dpi, page.name
    return Photo(lines, page.size[0], page.size[1], *facts)


def as_reading(page: Page) -> Reading:
    """Give a crop's reading, or join all lines into one, whose spans are in the whole image."""
    if page.is_crop:
        return page.lines[0][0].reading
    across = np.array((1.0, 0.0))
    parts = [_along(p, across, 0, row) for row, line in enumerate(page.lines) for p in line]
    whole = joined(parts, _gaps(list(page.pieces)))
    confidence = 0.0 if page.unread else whole.confidence
    return replace(whole, confidence=confidence, rotation=page.rotation or whole.rotation)


def _block(block: recognised.Block, direction: Points, on_paper: bool) -> Block:
    words = partial(_words, along=direction if on_paper else None)
    pieces = [piece for line in block.lines for piece in line]
    polygon = pieces[0].polygon_of(_around(pieces, direction))
    if not block.cells:
        return Block(
            "text", tuple(_line(own, words(own), direction) for own in block.lines), polygon
        )
    cells = tuple(tuple(map(words, row)) for row in block.cells)
    lines = (
        _line(own, sum(row, ()), direction) for own, row in zip(block.lines, cells, strict=True)
    )
    return Block("table", tuple(lines), polygon, cells)


def _line(pieces: Sequence[Piece], words: tuple[Word, ...], direction: Points) -> Line:
    whole, reading = _around(pieces, direction), pieces[0].reading
    if len(pieces) > 1 or pieces[0].span:
        origin = float(whole.top[0] @ whole.direction)
        reading = joined([_along(p, whole.direction, origin) for p in pieces], _gaps(pieces))
    return Line(reading, pieces[0].polygon_of(whole), words)


def _around(pieces: Sequence[Piece], direction: Points) -> Ribbon:
    """The rectangle around pieces, in the direction of the page unless they stray from it."""
    if len(pieces) == 1:
        return pieces[0].place
    longest = max(pieces, key=lambda piece: piece.region.length)
    points = np.concatenate([piece.place.outline for piece in pieces])
    own = longest.region.direction
    return Ribbon.around(points, direction if own @ direction > _IN_LINE else own)


def _gaps(pieces: Sequence[Piece]) -> list[str]:
    return ["" if piece.is_initial else " " for piece in pieces[:-1]]


def _words(pieces: Sequence[Piece], along: Points | None) -> tuple[Word, ...]:
    """`along` is the direction of a page on paper, whose words were fitted to their ink."""
    words, initial = [], None
    for piece in pieces:
        found = list(re.finditer(r"[^ ]+", piece.reading.text))
        for word, quad in zip(found, _places(piece, found, along), strict=True):
            text, confidence = word[0], piece.confidence_in(*word.span())
            if initial:
                text = initial.reading.text + text
                confidence *= initial.reading.confidence
                points = np.concatenate((initial.place.outline, quad))
                quad = Ribbon.around(points, piece.region.direction).quad
            initial = piece if piece.is_initial and piece is not pieces[-1] else None
            if not initial:
                words.append(Word(text, confidence, piece.frame.placed(quad)))
    return tuple(words)


def _places(piece: Piece, words: Sequence[re.Match[str]], along: Points | None) -> Iterator[Quad]:
    region = piece.region
    is_level = along is not None and region.direction @ along > _IN_LINE and not piece.is_stacked
    if along is None or not is_level or len(piece.boxes) != len(words):
        yield from (piece.place_of(*word.span()).quad for word in words)
        return
    (across, down), margin = along.tolist(), WORD_MARGIN * region.thickness
    for box in piece.boxes:
        left, top, right, bottom = box.grown(margin, (region.thickness - box.height) / 2)
        corners = (left, top), (right, top), (right, bottom), (left, bottom)
        a, b, c, d = ((x * across - y * down, x * down + y * across) for x, y in corners)
        yield a, b, c, d


def _along(piece: Piece, direction: Points, origin: float, row: int = 0) -> Reading:
    """Measure a piece's spans along another direction."""
    start, end = (piece.region.centre[[0, -1]] @ direction - origin).tolist()
    scale = (end - start) / piece.width

    def moved(char: Char) -> Char:
        left, right = sorted(max(round(start + x * scale), 0) for x in char.span)
        return Char(char.text, char.confidence, char.inferred, (left, right), row)

    return replace(piece.reading, chars=tuple(map(moved, piece.reading.chars)))
