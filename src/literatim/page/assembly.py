"""Builds the results for a whole image from the pieces of its lines."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from literatim.imaging.ribbons import Points, Quad, Ribbon
from literatim.page.pieces import Page, Piece
from literatim.results import Alternative, Block, Char, Line, Photo, Reading, Word


def as_photo(page: Page) -> Photo:
    blocks = tuple(
        Block(block.kind, tuple(map(_line, block.lines)), _outline(block.lines))
        for block in page.blocks
        if block.lines[0][0].reading.text
    )
    lines = tuple(line for block in blocks for line in block.lines)
    return Photo(lines, *page.size, page.number, blocks, page.rotation, page.dpi, page.name)


def as_reading(page: Page) -> Reading:
    """Give a crop's reading, or join all lines into one, whose spans are in the whole image."""
    lines = page.lines
    if page.is_crop:
        return lines[0][0].reading
    across = np.array((1.0, 0.0))
    placed = [(p, _chars(p, across, 0, row)) for row, pieces in enumerate(lines) for p in pieces]
    return _joined(placed)


def _outline(lines: Sequence[Sequence[Piece]]) -> Quad:
    pieces = [piece for line in lines for piece in line]
    longest = max(pieces, key=lambda piece: piece.region.length)
    points = np.concatenate([piece.region.outline for piece in pieces])
    return longest.polygon_of(Ribbon.around(points, longest.region.direction))


def _line(pieces: Sequence[Piece]) -> Line:
    whole, reading = Ribbon.spanning([piece.region for piece in pieces]), pieces[0].reading
    if len(pieces) > 1:
        origin = float(whole.top[0] @ whole.direction)
        reading = _joined([(piece, _chars(piece, whole.direction, origin)) for piece in pieces])
    words = tuple(word for piece in pieces for word in _words(piece))
    return Line(reading, pieces[0].polygon_of(whole), words)


def _words(piece: Piece) -> Iterator[Word]:
    for word in re.finditer(r"[^ ]+", piece.reading.text):
        confidence = piece.reading.confidence ** piece.doubt_share(*word.span())
        yield Word(word[0], confidence, piece.polygon_of(piece.place_of(*word.span())))


def _chars(piece: Piece, direction: Points, origin: float, row: int = 0) -> list[Char]:
    """Measure a piece's spans along another direction."""
    start, end = (piece.region.centre[[0, -1]] @ direction - origin).tolist()

    def span(char: Char) -> tuple[int, int]:
        left, right = sorted(
            max(round(start + x / piece.width * (end - start)), 0) for x in char.span
        )
        return left, right

    return [replace(char, span=span(char), row=row) for char in piece.reading.chars]


def _joined(placed: Sequence[tuple[Piece, list[Char]]]) -> Reading:
    readings, chars = [piece.reading for piece, _ in placed], list[Char]()
    for _, own in placed:
        if chars:
            gap = (min(chars[-1].span[1], own[0].span[0]), own[0].span[0])
            chars.append(Char(" ", 1.0, False, gap, own[0].row))
        chars += own
    texts = [reading.text for reading in readings]
    confidence = math.prod(reading.confidence for reading in readings) if readings else 0.0
    others = [
        (confidence * other.confidence / (reading.confidence or 1), at, other.text)
        for at, reading in enumerate(readings)
        for other in reading.alternatives
    ]
    count = max((len(reading.alternatives) for reading in readings), default=0)
    return Reading(
        " ".join(texts),
        confidence,
        " ".join(reading.literal for reading in readings),
        tuple(chars),
        tuple(
            Alternative(" ".join([*texts[:at], text, *texts[at + 1 :]]), chance)
            for chance, at, text in sorted(others, reverse=True)[:count]
        ),
        readings[0].rotation if readings else 0,
        next((reading.warning for reading in readings if reading.warning), None),
        tuple(dict.fromkeys(name for reading in readings for name in reading.models)),
    )
