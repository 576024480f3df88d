"""Finds the ink that no region covers: a sign, a quote, a bullet, a lone cell, an initial."""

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
_SPECK = 0.2  # a mark is larger than this in one direction
_FLAT = 0.17  # and a dash is lower than this
_BESIDE = 0.85  # the widest gap to the region or the mark that it is read with
_LETTER = 1.05  # the tallest mark that is a part of a row
_INITIAL = (1.2, 5.0)  # the heights of a drop cap
_MAX_MARKS = 1500  # more are noise


@dataclass
class _Stretch:
    """A region or some marks, and whatever has joined them along their row."""

    box: Box  # of the ink
    row: Box  # gives the top and bottom that it is cut at
    region: Detection | None = None
    marks: int = 0
    is_extended: bool = False


def with_marks(regions: Sequence[Detection], ink: Ink) -> list[Detection]:
    """Extend the regions over the marks beside them, and add a region for each other group."""
    level = [each for each in regions if is_level(each.ribbon, ink.axes) and not each.is_faint]
    rows = [Box.around(each.ribbon, ink.axes) for each in level]
    stretches = [
        _Stretch(row.grown(-_MARGIN * each.ribbon.thickness, 0), row, each)
        for each, row in zip(level, rows, strict=True)
    ]
    others = (
        [each for each in regions if each not in set(level)] if len(level) < len(regions) else []
    )
    found = component_boxes(_uncovered(regions, ink))
    is_sizable = (found[:, 2:4] - found[:, :2]).max(axis=1) * ink.scale > 0.08 * ink.size
    if not rows or is_sizable.sum() > _MAX_MARKS:
        return list(regions)
    edges, loose, initials = np.array(rows), list[_Stretch](), []
    for *corners, area in found[is_sizable].tolist():
        mark = ink.placed(Box(*corners))
        fill = area * ink.scale**2 / (mark.width * mark.height)
        at = _row_of(mark, edges)
        row = rows[at] if at is not None else Box(0, 0, 0, ink.size)
        size = level[at].ribbon.thickness if at is not None else ink.size
        if mark.height > _LETTER * size:
            if _is_initial(mark, edges, ink.size):
                ribbon = mark.grown(0.1 * mark.height, 0.14 * mark.height).as_ribbon(ink.axes)
                initials.append(Detection(ribbon, 1, Kind.MARKS))
        elif at is not None and _is_bullet(mark, fill, row) and mark.x < row.left + 0.2 * size:
            ribbon = Box(mark.left, row.top, mark.right, row.bottom).grown(_MARGIN * size, 0)
            initials.append(Detection(ribbon.as_ribbon(ink.axes), 1, Kind.BULLET))
        elif at is not None and _is_beside(mark, stretches[at].box, size):
            stretches[at].box = Box.union((stretches[at].box, mark))
            stretches[at].is_extended = True
        elif _SPECK * size < max(mark.width, mark.height) and mark.width < 6 * size:
            if at is None or _gap(mark, row) > 12 * size:
                row = (
                    row
                    if at is not None and size < 1.3 * ink.size
                    else Box(0, mark.y - ink.size / 2, 0, mark.y + ink.size / 2)
                )
            loose.append(_Stretch(mark, row, marks=1))
    joined = _joined(sorted(stretches + loose, key=lambda each: each.box.left), ink)
    return [*others, *initials, *filter(None, (_as_region(each, ink) for each in joined))]


def _uncovered(regions: Sequence[Detection], ink: Ink) -> Mask:
    """The ink outside the regions and outside pictures. That in their end margins is uncovered."""
    covered = Image.new("1", ink.is_ink.shape[::-1])
    pen = ImageDraw.Draw(covered)
    for region in regions:
        ribbon = region.ribbon
        shrink = -min(0.12, 0.2 * ribbon.length / ribbon.thickness)
        outline = (ribbon.grown(shrink, 0.03).outline @ ink.axes.T - ink.origin) / ink.scale
        pen.polygon(outline.ravel().tolist(), 1)
    rest = ink.is_ink & ~np.asarray(covered)
    side = max(round(ink.size / ink.scale), 2)
    padded = np.pad(rest, [(0, -length % side) for length in rest.shape])
    blocks = padded.reshape(len(padded) // side, side, -1).any(axis=1)
    busy = blocks.reshape(len(blocks), -1, side).sum(axis=2) > side // 4
    around = np.lib.stride_tricks.sliding_window_view(np.pad(busy, 2), (5, 5)).sum(axis=(2, 3))
    if (is_picture := around > 19).any():
        near = dilated(dilated(is_picture, 3, 0), 3, 1)
        rest &= ~near.repeat(side, axis=0).repeat(side, axis=1)[: len(rest), : rest.shape[1]]
    return rest


def _row_of(mark: Box, rows: np.ndarray) -> int | None:
    """The nearest region at a mark's height, unless the mark lies above or below some text."""
    left, top, right, bottom = rows.T
    sizes = bottom - top
    gaps = np.maximum(left - mark.right, mark.left - right)
    is_in_row = (mark.y > top + 0.1 * sizes) & (mark.y < bottom - 0.1 * sizes)
    is_in_row &= (mark.top > top - 0.2 * sizes) & (mark.bottom < bottom + 0.2 * sizes)
    return int(np.where(is_in_row, gaps, np.inf).argmin()) if is_in_row.any() else None


def _gap(one: Box, other: Box) -> float:
    return -one.overlap_across(other)


def _is_beside(mark: Box, text: Box, size: float) -> bool:
    """Whether a mark touches a text's end. A speck must be in the region's own margin."""
    return _gap(mark, text) < (0.2 if max(mark.width, mark.height) < _SPECK * size else 0.3) * size


def _is_bullet(mark: Box, fill: float, row: Box) -> bool:
    is_solid = fill > 0.68 and 0.75 < mark.width / mark.height < 1.33
    is_centred = abs(mark.y - row.y) < 0.2 * row.height
    return is_solid and is_centred and 0.16 < mark.height / row.height < 0.6


def _is_initial(mark: Box, rows: np.ndarray, size: float) -> bool:
    """Whether a tall mark stands just before the start of a row."""
    left, top, _, bottom = rows.T
    is_after = (np.abs(left - mark.right) < 0.7 * size) & (top < mark.bottom) & (bottom > mark.top)
    is_letter = (
        _INITIAL[0] < mark.height / size < _INITIAL[1] and 0.3 < mark.width / mark.height < 1.6
    )
    return bool(is_letter and is_after.any())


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
            old.box, old.marks = Box.union((old.box, new.box)), old.marks + new.marks
            if new.region:
                old.region, old.row = new.region, new.row
            old.is_extended = True
        else:
            ys[len(joined)] = new.row.y
            joined.append(new)
    return joined


def _as_region(stretch: _Stretch, ink: Ink) -> Detection | None:
    box, row, region = stretch.box, stretch.row, stretch.region
    if region:
        if not stretch.is_extended:
            return region
        wide = box.grown(_MARGIN * region.ribbon.thickness, 0)
        start, end = ((x - row.left) / row.width for x in (wide.left, wide.right))
        return replace(region, ribbon=region.ribbon.part(min(start, 0), 0, max(end, 1), 1))
    if box.height < _FLAT * row.height and (stretch.marks > 3 or box.width > 1.3 * row.height):
        return None  # a dashed rule, or a blank to be filled in
    cut = Box(box.left, min(row.top, box.top - 1), box.right, max(row.bottom, box.bottom + 1))
    return Detection(cut.grown(_MARGIN * row.height, 0).as_ribbon(ink.axes), 1, Kind.MARKS)
