"""Finds a page's rules: its printed lines, and the edges of its shaded cells."""

from typing import NamedTuple

import numpy as np

from literatim.imaging.load import Pixels
from literatim.imaging.morphology import Mask, component_boxes, dilated, eroded
from literatim.page.boxes import Box

_MIN_EDGE = 14  # grey levels
# In thicknesses of the page's text, which no letter's stroke reaches:
_MIN_LENGTH = {"across": 2.4, "down": 1.45}
_BREAK = 0.5  # the widest one within a rule, as where another crosses it
_MAX_WIDTH = 0.6


class Rules(NamedTuple):
    across: tuple[Box, ...] = ()
    down: tuple[Box, ...] = ()

    def between(self, upper: Box, lower: Box) -> bool:
        """Whether a rule runs between two boxes, the one above the other."""
        x = (max(upper.left, lower.left) + min(upper.right, lower.right)) / 2
        return any(upper.y < r.y < lower.y and r.left <= x <= r.right for r in self.across)

    def beside(self, left: Box, right: Box) -> bool:
        """Whether a rule runs between two boxes of one row."""
        return any(left.x < r.x < right.x and r.top < left.y < r.bottom for r in self.down)

    def within(self, box: Box) -> "Rules":
        def meet(rules: tuple[Box, ...]) -> tuple[Box, ...]:
            return tuple(r for r in rules if min(box.overlap_across(r), box.overlap_down(r)) >= 0)

        return Rules(meet(self.across), meet(self.down))


def find_rules(
    grey: Pixels, text: Mask, ignored: Mask, size: float, noise: float
) -> tuple[Rules, Mask, Mask]:
    """Find the long, straight edges of an image whose text is `size` thick.

    `text` marks where letters are, and `ignored` where they are large enough to pass for rules.
    Returns the rules, and the pixels of the level ones and of the upright ones.
    """
    least = max(_MIN_EDGE, noise)
    across, level = _level_rules(grey, text, ignored, size, least, _MIN_LENGTH["across"])
    down, upright = _level_rules(grey.T, text.T, ignored.T, size, least, _MIN_LENGTH["down"])
    turned = tuple(Box(top, left, bottom, right) for left, top, right, bottom in down)
    return Rules(tuple(across), turned), level, upright.T


def _level_rules(
    grey: Pixels, text: Mask, ignored: Mask, size: float, least: float, length: float
) -> tuple[list[Box], Mask]:
    upper, lower, reach = grey[:-2], grey[2:], round(length * size / 2)
    mask, least = np.zeros_like(grey, np.bool_), round(least)
    # An edge keeps its sign all along. The tops and feet of letters do not.
    for one, other in ((upper, lower), (lower, upper)):
        edge = np.maximum(one, other) - other > least
        # Away from the letters, a rule may waver by a pixel and have small breaks.
        free = dilated(edge & ~text[1:-1], 1, 0)
        mask[1:-1] |= eroded(edge | eroded(dilated(free, 1, 1), 1, 1), reach, 1)
    mask &= ~ignored
    rows = np.flatnonzero(dilated(mask.max(axis=1, keepdims=True), 1, 0))
    if not len(rows):
        return [], mask
    # Few rows hold a rule, and the rest is done in those alone.
    mask[rows] = dilated(mask[rows], reach, 1)
    slack = round(_BREAK * size / 2)
    boxes = component_boxes(dilated(mask[rows], slack, 1)).tolist()
    return [
        Box(left + slack, int(rows[top]), right - slack, int(rows[bottom - 1]) + 1)
        for left, top, right, bottom, area in boxes
        if area / (right - left) < _MAX_WIDTH * size + 4
    ], mask
