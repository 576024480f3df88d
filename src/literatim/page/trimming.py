"""Mends a detector's regions by the ink, and cuts them where they hold more than one text."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from literatim.detection.base import Detection
from literatim.imaging.morphology import runs
from literatim.page.boxes import Box
from literatim.page.ink import Ink, is_level
from literatim.page.marks import is_bullet

# In thicknesses of a region:
_MARGIN = 0.25  # beyond its first and last ink
_SHORT = 3.0  # a shorter region's own slant is noise
_FAINT_STRETCH = 2.0
_FAINT = 0.33  # of the page's contrast


def trimmed(regions: Sequence[Detection], ink: Ink) -> list[Detection]:
    """Set short regions level, and cut regions at upright rules and where their ink turns faint.

    A bullet, a doubtful lone mark, and a column of lone characters that belong to the rows beside
    it are left out, and so come back as marks, which are cut as high as their rows.
    """
    level = [is_level(region.ribbon, ink.axes) for region in regions]
    rows = [Box.around(region.ribbon, ink.axes) for region in itertools.compress(regions, level)]
    result: list[Detection] = []
    for region, is_a_row in zip(regions, level, strict=True):
        if is_a_row and not _is_a_mark(region, rows, ink):
            for part in _between_rules(_levelled(region, ink), ink):
                result += _by_darkness(_after_bullet(part, ink), ink)
        elif is_a_row:
            continue
        elif not (
            abs(region.ribbon.direction @ ink.axes[1]) > 0.8 and _belongs_to_rows(region, rows, ink)
        ):
            result.append(region)
    return result


def _is_a_mark(region: Detection, rows: Sequence[Box], ink: Ink) -> bool:
    if region.ribbon.length > 2 * region.ribbon.thickness:
        return False
    box = Box.around(region.ribbon, ink.axes)
    if not (inked := ink.box_of_ink(box)) or ink.is_inverted(box) or not ink.is_whole(inked):
        return False
    beside = (
        row for row in rows if abs(row.y - box.y) < 0.3 * row.height and row.width > box.width
    )
    row = min(beside, key=lambda each: abs(each.x - box.x), default=None)
    return bool(
        row
        and inked.height < 0.45 * row.height
        and max(inked.width, inked.height) > 0.17 * row.height
    )


def _after_bullet(region: Detection, ink: Ink) -> Detection:
    box = Box.around(region.ribbon, ink.axes)
    start = box._replace(right=min(box.left + 2 * box.height, box.right))
    window = ink.window(start.grown(0, -0.15 * box.height))
    marks = ink.x_of(window[1].start) + ink.scale * runs(ink.is_ink[window].any(axis=0))
    if not len(marks) or box.width < 2.5 * box.height:
        return region
    left, right, following = [*marks.ravel().tolist(), start.right][:3]
    first = ink.box_of_ink(
        Box(left, box.top, right, box.bottom).grown(ink.scale, -0.15 * box.height)
    )
    if first and following - right > 0.2 * box.height and is_bullet(first, box, ink):
        return _part(
            region, box, max(following - _MARGIN * box.height, right + 2 * ink.scale), box.right
        )
    return region


def _levelled(region: Detection, ink: Ink) -> Detection:
    ribbon = region.ribbon
    if ribbon.length > _SHORT * ribbon.thickness:
        return region
    x, y = (ink.axes @ ribbon.centre.mean(axis=0)).tolist()
    box = Box(x, y, x, y).grown(ribbon.length / 2, ribbon.thickness / 2)
    return replace(region, ribbon=box.as_ribbon(ink.axes))


def _between_rules(region: Detection, ink: Ink) -> Iterator[Detection]:
    box = Box.around(region.ribbon, ink.axes)
    rows, columns = ink.window(box.grown(0, -0.1 * box.height))
    is_rule = ink.is_upright_rule[rows, columns]
    rules = runs(is_rule.mean(axis=0) > 0.7) if is_rule.any() else np.zeros((0, 2))
    if not len(rules):
        yield region
        return
    edges = [box.left, *(ink.x_of(columns.start) + ink.scale * rules).ravel().tolist(), box.right]
    for left, right in zip(edges[::2], edges[1::2], strict=True):
        inside = box._replace(left=left, right=right).grown(0, -0.1 * box.height)
        if right - left > 0.3 * box.height and (ink.box_of_ink(inside) or ink.is_inverted(inside)):
            yield _part(region, box, left, right)


def _by_darkness(region: Detection, ink: Ink) -> Iterator[Detection]:
    """Mark a region that is faint, and cut off each long, faint end as a region of its own."""
    box, size = Box.around(region.ribbon, ink.axes), region.ribbon.thickness
    band = box.grown(0, -0.1 * box.height)
    strong = np.flatnonzero(
        ink.darkness[ink.window(band)].max(axis=0, initial=0) > _FAINT * ink.contrast
    )
    if not len(strong):
        yield replace(region, is_faint=not ink.is_inverted(band))
        return
    start, end = (ink.x_of(ink.window(band)[1].start + at) for at in (strong[0], strong[-1] + 1))
    start = start - _MARGIN * size if start - box.left > _FAINT_STRETCH * size else box.left
    end = end + _MARGIN * size if box.right - end > _FAINT_STRETCH * size else box.right
    if (start, end) == (box.left, box.right):
        yield region
        return
    yield _part(region, box, start, end)
    for left, right in ((box.left, start), (end, box.right)):
        if left < right:
            yield replace(_part(region, box, left, right), is_faint=True)


def _part(region: Detection, box: Box, left: float, right: float) -> Detection:
    start, end = ((x - box.left) / box.width for x in (left, right))
    return replace(region, ribbon=region.ribbon.part(start, 0, end, 1))


def _belongs_to_rows(region: Detection, rows: Sequence[Box], ink: Ink) -> bool:
    """Whether most of a vertical region's characters stand in a row of text like themselves."""
    column = Box.around(region.ribbon, ink.axes)
    window = ink.window(column)
    blobs = runs(ink.is_ink[window].any(axis=1))
    ys = ink.origin[1] + ink.scale * (window[0].start + blobs.mean(axis=1))
    alike = [row for row in rows if 0.55 < row.height / column.width < 2.2]
    if len(ys) < 2 or not alike:
        return False
    in_a_row = sum(any(abs(row.y - y) < 0.2 * row.height for row in alike) for y in ys)
    is_spaced = np.median(np.diff(ys)) > 0.62 * np.median([row.height for row in alike])
    return bool(is_spaced and in_a_row >= 0.5 * len(ys))
