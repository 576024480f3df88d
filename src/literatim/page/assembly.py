"""Builds the results for a whole image from the pieces of its lines."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from literatim.imaging.ribbons import Points, Ribbon
from literatim.page.pieces import Lines, Sighting
from literatim.results import Alternative, Char, Line, Photo, Reading, Word


def as_photo(lines: Lines, size: tuple[int, int], page: int = 1) -> Photo:
    return Photo(tuple(map(_line, lines)), *size, page)


def as_reading(lines: Lines) -> Reading:
    """Join all lines into one reading, whose spans are in the whole image."""
    across = np.array((1.0, 0.0))
    placed = [(p, _chars(p, across, 0, row)) for row, pieces in enumerate(lines) for p in pieces]
    return _joined(placed)


def _line(pieces: Sequence[Sighting]) -> Line:
    whole, reading = Ribbon.spanning([piece.region for piece in pieces]), pieces[0].reading
    if len(pieces) > 1:
        origin = float(whole.top[0] @ whole.direction)
        reading = _joined([(piece, _chars(piece, whole.direction, origin)) for piece in pieces])
    words = tuple(word for piece in pieces for word in _words(piece))
    return Line(reading, pieces[0].polygon_of(whole), words)


def _words(piece: Sighting) -> Iterator[Word]:
    for word in re.finditer(r"[^ ]+", piece.reading.text):
        confidence = piece.reading.confidence ** piece.doubt_share(*word.span())
        yield Word(word[0], confidence, piece.polygon_of(piece.place_of(*word.span())))


def _chars(piece: Sighting, direction: Points, origin: float, row: int = 0) -> list[Char]:
    """Measure a piece's spans along another direction."""
    start, end = (piece.region.centre[[0, -1]] @ direction - origin).tolist()

    def span(char: Char) -> tuple[int, int]:
        left, right = sorted(
            max(round(start + x / piece.width * (end - start)), 0) for x in char.span
        )
        return left, right

    return [replace(char, span=span(char), row=row) for char in piece.reading.chars]


def _joined(placed: Sequence[tuple[Sighting, list[Char]]]) -> Reading:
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
