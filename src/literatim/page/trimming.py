"""Cuts a detector's regions where the ink shows something that is no part of their text."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from literatim.detection.base import Detection
from literatim.imaging.morphology import runs
from literatim.page.boxes import Box
from literatim.page.ink import Ink, is_level
from literatim.page.vertical import is_vertical

# In thicknesses of a region:
_MARGIN = 0.25  # beyond its first and last ink
_DOT, _DOT_PITCH = 0.27, 0.9  # the most that a leader's dot measures, and from one to the next
_COMB = 2.2  # rules that are closer than this hold single letters
_FAINT_STRETCH = 1.5
_MIN_LEADER = 6  # dots
FAINT = 0.36  # of the page's contrast


def trimmed(regions: Sequence[Detection], ink: Ink) -> list[Detection]:
    """Cut regions at upright rules, at dotted leaders, and where their ink turns faint.

    A column of lone characters that belong to the rows beside it is left out, and so becomes marks.
    """
    boxes = [Box.around(region.ribbon, ink.axes) for region in regions]
    level = [is_level(region.ribbon, ink.axes) for region in regions]
    rows = list(itertools.compress(boxes, level))
    result: list[Detection] = []
    for region, box, is_a_row in zip(regions, boxes, level, strict=True):
        if is_a_row:
            result += _parts(region, box, ink)
        elif not (is_vertical(region.ribbon) and _belongs_to_rows(box, rows, ink)):
            result.append(region)
    return result


def _parts(region: Detection, box: Box, ink: Ink) -> Iterator[Detection]:
    size = region.ribbon.thickness
    band = box.grown(0, -0.1 * size)
    rows, columns = ink.window(band)
    is_ink = ink.is_ink[rows, columns]
    if not is_ink.size:
        yield region
        return
    darkness = ink.darkness[rows, columns].max(axis=0)
    marks = runs(is_ink.any(axis=0))
    xs = ink.x_of(columns.start) + ink.scale * marks
    cuts = [*_at_rules(box, size, ink), *_leaders(xs, marks, is_ink, size / ink.scale)]
    is_strong = darkness > FAINT * ink.contrast
    if (
        not cuts
        and is_strong[: round(size / ink.scale)].any()
        and is_strong[-round(size / ink.scale) :].any()
    ):
        yield region
        return
    if ink.is_inverted(band):
        yield from _between(region, box, _at_rules(box, size, ink))
    elif not is_strong.any():
        yield replace(region, is_faint=True)
    else:
        yield from _inked_parts(region, box, cuts, xs, darkness, ink)


def _inked_parts(
    region: Detection,
    box: Box,
    cuts: list[tuple[float, float]],
    marks: np.ndarray,
    darkness: np.ndarray,
    ink: Ink,
) -> Iterator[Detection]:
    size = region.ribbon.thickness
    for left, right in _stretches(box, cuts):
        own = marks[(marks.mean(axis=1) > left) & (marks.mean(axis=1) < right)]
        if not len(own):
            continue
        start, end = max(own[0, 0] - _MARGIN * size, left), min(own[-1, 1] + _MARGIN * size, right)
        yield _part(region, box, start, end)
        for low, high in ((left, start), (end, right)):
            there = darkness[
                round((low - box.left) / ink.scale) : round((high - box.left) / ink.scale)
            ]
            if high - low > _FAINT_STRETCH * size and (there > 0.08 * ink.contrast).mean() > 0.4:
                yield replace(_part(region, box, low, high), is_faint=True)


def _between(region: Detection, box: Box, cuts: list[tuple[float, float]]) -> Iterator[Detection]:
    for left, right in _stretches(box, cuts):
        if right - left > 0.5 * region.ribbon.thickness:
            yield _part(region, box, left, right)


def _stretches(box: Box, cuts: list[tuple[float, float]]) -> list[tuple[float, float]]:
    edges = [box.left, *itertools.chain(*sorted(cuts)), box.right]
    return [(a, b) for a, b in zip(edges[::2], edges[1::2], strict=True) if a < b]


def _part(region: Detection, box: Box, left: float, right: float) -> Detection:
    start, end = ((x - box.left) / box.width for x in (left, right))
    return replace(region, ribbon=region.ribbon.part(start, 0, end, 1))


def _at_rules(box: Box, size: float, ink: Ink) -> list[tuple[float, float]]:
    """The upright rules that run through a region, unless they are the teeth of a comb."""
    rows, columns = ink.window(box.grown(0, -0.1 * size))
    is_rule = ink.is_upright_rule[rows, columns]
    if not is_rule.any():
        return []
    found = ink.x_of(columns.start) + ink.scale * runs(is_rule.mean(axis=0) > 0.7)
    rules = [(left, right) for left, right in found.tolist()]
    pitches = np.diff([left for left, _ in rules]) if len(rules) > 2 else np.array([np.inf])
    is_comb = pitches.max() < _COMB * size and np.ptp(pitches) < 0.15 * size
    return [] if is_comb else rules


def _leaders(
    xs: np.ndarray, marks: np.ndarray, is_ink: np.ndarray, size: float
) -> Iterator[tuple[float, float]]:
    """Yield the start and end of each long run of dots."""
    is_dot = np.diff(marks)[:, 0] < _DOT * size
    if is_dot.sum() < _MIN_LEADER:
        return
    is_dot &= np.maximum.reduceat(is_ink.sum(axis=0), marks[:, 0]) < _DOT * size
    for first, end in runs(is_dot).tolist():
        if (
            end - first >= _MIN_LEADER
            and np.median(np.diff(marks[first:end, 0])) < _DOT_PITCH * size
        ):
            yield xs[first, 0] - 1, xs[end - 1, 1] + 1


def _belongs_to_rows(column: Box, rows: Sequence[Box], ink: Ink) -> bool:
    """Whether most of a vertical region's characters stand in a row of text like themselves."""
    window = ink.window(column)
    blobs = runs(ink.is_ink[window].any(axis=1))
    ys = ink.origin[1] + ink.scale * (window[0].start + blobs.mean(axis=1))
    alike = [row for row in rows if 0.55 < row.height / column.width < 1.8]
    in_a_row = sum(any(abs(row.y - y) < 0.18 * row.height for row in alike) for y in ys)
    is_spaced = len(ys) > 1 and np.median(np.diff(ys)) > 0.75 * np.median(
        [r.height for r in alike] or 0
    )
    return bool(is_spaced and in_a_row >= 0.6 * len(ys))
