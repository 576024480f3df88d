"""Finds triple quotes that stand alone on a line, as they do at the end of a docstring.

With no letter beside them to give the scale, a recogniser takes them for `111` or `nun`.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from literatim.detection.base import Detection, Kind
from literatim.imaging.morphology import runs
from literatim.page.boxes import Box
from literatim.page.ink import Ink

# In thicknesses of a line's region:
_HEIGHTS, _WIDTHS = (0.12, 0.34), (0.7, 1.6)  # of all three quotes
_ABOVE = 0.2  # from the top of their line's region
_MAX_STROKES = 300  # more, outside the lines, are dirt


def with_triple_quotes(regions: Sequence[Detection], ink: Ink) -> list[Detection]:
    """Give each set a region of its own, in place of any that the detector gave it."""
    boxes = [Box.around(region.ribbon, ink.axes) for region in regions]
    lines = [box for box in boxes if box.width > (_WIDTHS[1] + 0.8) * ink.size]
    groups = [(box, kind) for box in _groups(lines, ink) if (kind := _kind_of(box, ink))]
    cuts = [
        Box(box.left, top := box.top - _ABOVE * ink.size, box.right, top + ink.size)
        for box, _ in groups
    ]
    kept = (
        [
            region
            for region, box in zip(regions, boxes, strict=True)
            if box in lines
            or not any(cut.grown(0, _ABOVE * ink.size).holds(box.x, box.y) for cut in cuts)
        ]
        if cuts
        else list(regions)
    )
    return kept + [
        Detection(cut.grown(0.2 * ink.size, 0).as_ribbon(ink.axes), 1, kind)
        for cut, (_, kind) in zip(cuts, groups, strict=True)
    ]


def _groups(lines: Sequence[Box], ink: Ink) -> Iterator[Box]:
    """Yield the box of each row of short strokes that lies outside the lines."""
    widths, heights = (ink.marks[:, 2:] - ink.marks[:, :2]).T / ink.size
    marks = ink.marks[(heights > _HEIGHTS[0]) & (heights < _HEIGHTS[1]) & (widths < 0.4)]
    middles, edges = (marks[:, None, :2] + marks[:, None, 2:]) / 2, np.reshape(lines, (-1, 4))
    is_inside = ((middles > edges[:, :2]) & (middles < edges[:, 2:])).all(axis=2).any(axis=1)
    strokes = sorted(Box(*mark) for mark in marks[~is_inside].tolist())
    groups = list[Box]()
    for stroke in strokes if len(strokes) <= _MAX_STROKES else ():
        for at, group in enumerate(groups):
            if stroke.left - group.right < 0.6 * ink.size and abs(stroke.y - group.y) <= ink.scale:
                groups[at] = Box.union((group, stroke))
                break
        else:
            groups.append(stroke)
    return (box for box in groups if _WIDTHS[0] < box.width / ink.size < _WIDTHS[1])


def _kind_of(box: Box, ink: Ink) -> Kind | None:
    """Count the strokes, which must be alone, alike and upright, in three even steps."""
    around = box._replace(bottom=box.bottom + 0.3 * ink.size).grown(0.7 * ink.size, ink.scale)
    if ink.is_dark(around).sum() > 1.1 * ink.is_dark(box).sum():
        return None
    profile = ink.darkness[ink.window(box)].mean(axis=0)
    glyphs = np.array_split(profile, 3)
    counts = {len(runs(glyph > 0.75 * _weaker_peak(glyph))) for glyph in glyphs}
    inked = ink.is_dark(box).any(axis=0).mean() * box.width / 3  # the width of one quote
    if 2 in counts and counts <= {1, 2} and inked > 0.5 * box.height:
        return Kind.QUOTES
    return Kind.APOSTROPHES if counts == {1} and box.height > 1.4 * inked else None


def _weaker_peak(profile: np.ndarray) -> float:
    """The darkness of the paler of two strokes; or of the only one."""
    padded = np.pad(profile, 1)
    peaks = np.sort(profile[(profile >= padded[:-2]) & (profile > padded[2:])])
    return float(peaks[peaks > 0.4 * profile.max()][-2:].min(initial=profile.max()))
