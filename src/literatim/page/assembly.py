"""Builds the results for a whole image from the pieces of its lines."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from literatim.imaging.ribbons import Points, Ribbon
from literatim.page import pieces as recognised
from literatim.page.pieces import Page, Piece
from literatim.page.readings import joined
from literatim.results import Block, Char, Line, Photo, Reading, Word

_IN_LINE = 0.995  # the cosine of an angle to the page


def as_photo(page: Page) -> Photo:
    blocks = tuple(
        _block(block, np.array(page.direction))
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


def _block(block: recognised.Block, direction: Points) -> Block:
    pieces = [piece for line in block.lines for piece in line]
    polygon = pieces[0].polygon_of(_around(pieces, direction))
    if not block.cells:
        return Block(
            "text", tuple(_line(own, _words(own), direction) for own in block.lines), polygon
        )
    cells = tuple(tuple(map(_words, row)) for row in block.cells)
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


def _words(pieces: Sequence[Piece]) -> tuple[Word, ...]:
    words, initial = [], None
    for piece in pieces:
        for found in re.finditer(r"[^ ]+", piece.reading.text):
            text, place = found[0], piece.place_of(*found.span())
            confidence = piece.confidence_in(*found.span())
            if initial:
                text, confidence = (
                    initial.reading.text + text,
                    initial.reading.confidence * confidence,
                )
                points = np.concatenate((initial.place.outline, place.outline))
                place = Ribbon.around(points, place.direction)
            initial = piece if piece.is_initial and piece is not pieces[-1] else None
            if not initial:
                words.append(Word(text, confidence, piece.polygon_of(place)))
    return tuple(words)


def _along(piece: Piece, direction: Points, origin: float, row: int = 0) -> Reading:
    """Measure a piece's spans along another direction."""
    start, end = (piece.region.centre[[0, -1]] @ direction - origin).tolist()
    scale = (end - start) / piece.width

    def moved(char: Char) -> Char:
        left, right = sorted(max(round(start + x * scale), 0) for x in char.span)
        return Char(char.text, char.confidence, char.inferred, (left, right), row)

    return replace(piece.reading, chars=tuple(map(moved, piece.reading.chars)))
