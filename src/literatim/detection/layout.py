"""Joins the readings of a photo's regions into lines and words."""

import itertools
from collections.abc import Sequence

from literatim.imaging.quads import Quad, part_of, reading_order, size_of, turned
from literatim.results import Line, Photo, Reading, Word

_MARGIN = 0.12  # of a row's height; spans are estimates, and would cut wide letters


def assemble(regions: Sequence[Quad], readings: Sequence[Reading], size: tuple[int, int]) -> Photo:
    """Join readings into a photo. A region in which nothing was read is no line."""
    lines = [
        _line(turned(region, reading.rotation), reading)
        for region, reading in zip(regions, readings, strict=True)
        if reading.text
    ]
    return Photo(tuple(lines[n] for n in reading_order([line.polygon for line in lines])), *size)


def _line(polygon: Quad, reading: Reading) -> Line:
    width, rows = max(size_of(polygon)[0], 1), 1 + max(char.row for char in reading.chars)
    margin = _MARGIN * size_of(polygon)[1] / rows
    runs = [
        list(run)
        for blank, run in itertools.groupby(reading.chars, lambda c: c.text == " ")
        if not blank
    ]
    # The line is right if all its words are. They share its doubt as their characters do.
    doubts = [sum(1.001 - char.confidence for char in run) for run in runs]
    words = []
    for run, doubt in zip(runs, doubts, strict=True):
        edges = (run[0].span[0] - margin, run[-1].span[1] + margin)
        left, right = (min(max(x / width, 0), 1) for x in edges)
        part = part_of(polygon, left, run[0].row / rows, right, (run[0].row + 1) / rows)
        confidence = reading.confidence ** (doubt / sum(doubts))
        words.append(Word("".join(char.text for char in run), confidence, part))
    return Line(reading, polygon, tuple(words))
