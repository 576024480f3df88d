"""Finds the ink that no region covers: a sign, a quote, a bullet, a lone cell."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from PIL import Image, ImageDraw

from literatim.detection.base import Detection, Kind
from literatim.imaging.morphology import Mask, component_boxes, dilated
from literatim.page.boxes import Box
from literatim.page.ink import Ink, is_level

# In thicknesses of a row's region, which are about 1.7 capitals:
_MARGIN = 0.25  # that a recogniser likes beyond the first and the last ink
_DUST, _SPECK = 0.08, 0.2  # a mark is larger than a speck, but for a dash or a full stop
_FLAT = 0.17  # a dash is lower than this
_BESIDE = 0.85  # the widest gap to the region or the mark that it is read with
_LETTER = 1.05  # the tallest mark that is a part of a row
_MAX_MARKS = 1500  # more are noise


@dataclass
class _Stretch:
    """A region or some marks, and whatever has joined them along their row."""

    box: Box  # of the ink
    row: Box  # gives the top and bottom that it is cut at
    region: Detection | None = None
    marks: int = 0
    is_extended: bool = False

    def take(self, other: "_Stretch") -> None:
        self.box, self.marks = Box.union((self.box, other.box)), self.marks + other.marks
        self.is_extended = True
        if other.region:
            self.region, self.row = other.region, other.row


def with_marks(regions: Sequence[Detection], ink: Ink) -> list[Detection]:
    """Extend the regions over the marks beside them, and add a region for each other group."""
    lines, others = list[_Stretch](), list[Detection]()
    for region in regions:
        if is_level(region.ribbon, ink.axes):
            row = Box.around(region.ribbon, ink.axes)
            inset = min(_MARGIN * region.ribbon.thickness, row.width / 3)
            lines.append(_Stretch(row.grown(-inset, 0), row, region))
        else:
            others.append(region)
    if not lines:
        return list(regions)
    rows, loose = np.array([line.row for line in lines]), list[_Stretch]()
    others = [each for each in others if not _is_a_lone_mark(each, rows, ink)]
    marks = _uncovered_marks([*others, *(line.region for line in lines if line.region)], ink)
    if len(marks) > _MAX_MARKS:
        return list(regions)
    for mark in marks:
        at = _row_of(mark, rows)
        line = None if at is None else lines[at]
        size = line.region.ribbon.thickness if line and line.region else ink.size
        extent = max(mark.width, mark.height) / size
        if (
            mark.height > _LETTER * size
            or not ink.is_on_plain_paper(mark)
            or _is_of_a_rule(mark, ink)
            or (not ink.is_whole(mark) and _hangs_from_a_row(mark, rows, ink))
        ):
            continue
        if line and is_bullet(mark, line.row, ink):
            others.append(_cut(mark, line.row, ink, Kind.BULLET))
        elif line and -mark.overlap_across(line.box) < (0.2 if extent < _SPECK else 0.3) * size:
            line.take(_Stretch(mark, line.row))
        elif _SPECK < extent < 6 or (
            line and (_is_dash(mark, line.row) or _is_quote(mark, line.row))
        ):
            is_in_step = line and size < 1.5 * ink.size
            row = line.row if line and is_in_step else mark.grown(0, (ink.size - mark.height) / 2)
            loose.append(_Stretch(mark, row, marks=1))
    joined = _joined(sorted(lines + loose, key=lambda each: each.box.left), ink)
    return [*others, *filter(None, (_as_region(each, ink) for each in joined))]


def _is_a_lone_mark(region: Detection, rows: np.ndarray, ink: Ink) -> bool:
    """Whether an upright region is only a digit or a dash, in a row of other cells."""
    ribbon, box = region.ribbon, Box.around(region.ribbon, ink.axes)
    is_upright = abs(ribbon.direction @ ink.axes[1]) > 0.9
    is_small = ribbon.length < 2.3 * ink.size and ribbon.thickness < 1.3 * ink.size
    is_in_a_row = (
        np.minimum(rows[:, 3], box.bottom) - np.maximum(rows[:, 1], box.top) > ink.size / 2
    )
    return bool(is_upright and is_small and is_in_a_row.sum() > 1)


def _uncovered_marks(regions: Sequence[Detection], ink: Ink) -> list[Box]:
    """The ink outside the regions and outside pictures. That in their end margins is uncovered."""
    covered = Image.new("1", ink.is_ink.shape[::-1])
    pen = ImageDraw.Draw(covered)
    for region in regions:
        ribbon = region.ribbon
        shrink = -min(0.12, 0.2 * ribbon.length / ribbon.thickness)
        outline = (ribbon.grown(shrink, 0.03).outline @ ink.axes.T - ink.origin) / ink.scale
        pen.polygon(outline.ravel().tolist(), 1)
    rest = _without_pictures(ink.is_ink & ~np.asarray(covered), round(ink.size / ink.scale))
    found = component_boxes(rest)[:, :4]
    extents = (found[:, 2:] - found[:, :2]).max(axis=1) * ink.scale
    return [ink.placed(Box(*box)) for box in found[extents > _DUST * ink.size].tolist()]


def _without_pictures(mask: Mask, side: int) -> Mask:
    """Clear each area in which nearly every block of that side has ink, five blocks across."""
    side = max(side, 2)
    padded = np.pad(mask, [(0, -length % side) for length in mask.shape])
    columns = padded.reshape(len(padded) // side, side, -1).max(axis=1)
    busy = columns.reshape(len(columns), -1, side).sum(axis=2) > side // 4
    around = np.lib.stride_tricks.sliding_window_view(np.pad(busy, 2), (5, 5)).sum(axis=(2, 3))
    if not (is_picture := around > 19).any():
        return mask
    near = dilated(dilated(is_picture, 3, 0), 3, 1).repeat(side, axis=0).repeat(side, axis=1)
    return mask & ~near[: len(mask), : mask.shape[1]]


def _row_of(mark: Box, rows: np.ndarray) -> int | None:
    """The nearest region at a mark's height."""
    left, top, right, bottom = rows.T
    sizes = bottom - top
    gaps = np.maximum(left - mark.right, mark.left - right)
    is_in_row = (mark.y > top + 0.1 * sizes) & (mark.y < bottom - 0.1 * sizes)
    is_in_row &= (mark.top > top - 0.2 * sizes) & (mark.bottom < bottom + 0.2 * sizes)
    return int(np.where(is_in_row, gaps, np.inf).argmin()) if is_in_row.any() else None


def _hangs_from_a_row(mark: Box, rows: np.ndarray, ink: Ink) -> bool:
    """Whether a mark touches a region's top or bottom, as a long ascender or descender does."""
    left, top, right, bottom = rows.T
    is_touching = np.maximum(top - mark.bottom, mark.top - bottom) < 0.15 * ink.size
    is_at_an_edge = np.abs(mark.y - (top + bottom) / 2) > 0.3 * (bottom - top)
    return bool(((left < mark.x) & (mark.x < right) & is_touching & is_at_an_edge).any())


def _is_of_a_rule(mark: Box, ink: Ink) -> bool:
    """Whether a thin mark lies in line with a rule, of which it is a broken piece."""
    near, reach, thin = 2 * ink.scale, 4 * ink.size, _FLAT * ink.size
    level = (
        r
        for r in ink.rules.across
        if mark.height < thin and r.grown(reach, near).holds(mark.x, mark.y)
    )
    upright = (
        r
        for r in ink.rules.down
        if mark.width < thin and r.grown(near, reach).holds(mark.x, mark.y)
    )
    return any(level) or any(upright)


def is_bullet(mark: Box, row: Box, ink: Ink) -> bool:
    """Whether a mark is a solid blot at half height, just before a line."""
    size = row.height
    is_placed = -0.13 < (mark.y - row.y) / size < 0.2 and -0.8 * size < row.left - mark.x < 3 * size
    if not (is_placed and 0.7 < mark.width / mark.height < 1.4 and 0.16 < mark.height / size < 0.6):
        return False
    if mark.height > 0.33 * size and mark.height < 7 * ink.scale:
        return False  # a coarse letter is as solid
    middle = ink.darkness[ink.window(mark.grown(-0.25 * mark.width, -0.25 * mark.height))]
    return bool(middle.size and middle.min() > 0.7 * middle.max()) and ink.is_whole(mark)


def _is_dash(mark: Box, row: Box) -> bool:
    is_flat = mark.height < _FLAT * row.height and mark.width >= 1.5 * mark.height
    is_placed = -0.15 < (mark.y - row.y) / row.height < 0.22
    return is_flat and is_placed and 0.13 < mark.width / row.height < 1.1


def _is_quote(mark: Box, row: Box) -> bool:
    return mark.height > max(0.12 * row.height, 1.2 * mark.width) and mark.y < row.y


def _joined(stretches: Sequence[_Stretch], ink: Ink) -> list[_Stretch]:
    """Join marks with their neighbours in a row. Two regions stay apart."""
    joined: list[_Stretch] = []
    ys = np.empty(len(stretches))
    for new in stretches:
        size = new.row.height
        near = np.flatnonzero(np.abs(ys[: len(joined)] - new.row.y) < 0.35 * size).tolist()
        old = max((joined[at] for at in near), key=lambda each: each.box.right, default=None)
        if (
            old
            and not (old.region and new.region)
            and new.box.left - old.box.right < _BESIDE * size
            and not ink.rules.beside(old.box, new.box)
        ):
            old.take(new)
        else:
            ys[len(joined)] = new.row.y
            joined.append(new)
    return joined


def _as_region(stretch: _Stretch, ink: Ink) -> Detection | None:
    box, row, region = stretch.box, stretch.row, stretch.region
    if region and stretch.is_extended:
        wide = box.grown(_MARGIN * region.ribbon.thickness, 0)
        start, end = ((x - row.left) / row.width for x in (wide.left, wide.right))
        return replace(region, ribbon=region.ribbon.part(min(start, 0), 0, max(end, 1), 1))
    if region:
        return region
    if stretch.marks == 1 and _is_dash(box, row) and ink.is_whole(box):
        return _cut(box, row, ink, Kind.DASH)
    if box.height < _FLAT * row.height and (stretch.marks > 3 or box.width > 1.3 * row.height):
        return None  # a dashed rule, or a blank to be filled in
    return _cut(box, row, ink, Kind.MARKS)


def _cut(box: Box, row: Box, ink: Ink, kind: Kind) -> Detection:
    cut = Box(box.left, min(row.top, box.top - 1), box.right, max(row.bottom, box.bottom + 1))
    return Detection(cut.grown(_MARGIN * row.height, 0).as_ribbon(ink.axes), 1, kind)
