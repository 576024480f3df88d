"""The ink of a page, whether or not the detector took it for text."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from PIL import Image

from literatim.imaging.load import Pixels
from literatim.imaging.morphology import Mask, closed, component_boxes, dilated, eroded
from literatim.imaging.ribbons import Points, Ribbon, usual_thickness
from literatim.page.boxes import Box
from literatim.page.rules import Rules, find_rules
from literatim.page.skew import page_axes

_WORKING_SIZE = 17  # pixels; text is reduced until its lines are little thicker than this
_MAX_PIXELS = 16_000_000
_INK = 0.24  # of the contrast that the page's text has
_MAX_BUSY = 0.12  # the share of a page, outside its lines, that has any ink; a photo has more
_MOSTLY_PAPER = 0.75  # the share of pixels of one grey, from which an image is a page anyway
_MANY_LETTERS = 150  # thicknesses of text, which make a page whatever else it holds
_PLAIN = 0.3  # of the contrast, within which a ground is of one tone
_ASKEW = 0.99  # the cosine of the angle to the page, from which a region is not level
_BENT = 0.6  # thicknesses by which a level region's middle may rise or fall


@dataclass(frozen=True)
class Ink:
    """Maps of a page that is turned level and reduced. Boxes are in the page's own scale."""

    axes: Points
    origin: tuple[float, float]  # of the maps
    scale: int
    grey: Pixels  # with dark text, even if the page's is light
    darkness: Pixels  # how much darker each pixel is than the paper around it
    threshold: int  # the darkness from which a pixel is ink
    is_ink: Mask  # less the rules
    is_upright_rule: Mask
    rules: Rules
    size: float  # the usual thickness of a line's region
    contrast: float  # the usual darkness of its text
    is_light: bool  # its text is, on a dark ground

    @classmethod
    def of(cls, image: Image.Image, regions: Sequence[Ribbon]) -> "Ink | None":
        """Map a page's ink by the regions that were found on it, unless it is a photo."""
        axes = page_axes(regions)
        level = [region for region in regions if is_level(region, axes)]
        if 2 * len(level) <= len(regions) or axes[0, 0] < 0.7:
            return None
        size = usual_thickness(level)
        least = math.ceil(math.sqrt(image.width * image.height / _MAX_PIXELS))
        scale = max(int(size / _WORKING_SIZE), least)
        grey, origin = _levelled(image, axes, scale)
        if min(grey.shape) < 8:
            return None
        boxes = [Box.around(region, axes) for region in level]
        windows = [_window(box, origin, scale) for box in boxes]
        samples = np.concatenate([grey[window][::2, ::2].ravel() for window in windows])
        if not len(samples):
            return None
        low, paper, high = np.percentile(samples, (4, 50, 96))
        if is_light := bool(high - paper > paper - low):
            grey = 255 - grey
        darkness = closed(grey, max(round(size / scale / 2), 2)) - grey
        contrast = float(np.quantile([darkness[own].max(initial=0) for own in windows], 0.85))
        noise = 3 * float(np.median(darkness[::8, ::8]))
        threshold = round(min(max(_INK * contrast, noise), 0.45 * contrast))
        is_ink = darkness > threshold
        is_paper = np.abs(grey[::4, ::4] - np.median(grey[::8, ::8])) < 0.1 * contrast
        if is_paper.mean() < _MOSTLY_PAPER and _is_a_photo(is_ink, boxes, windows, size / scale):
            return None
        text, large = np.zeros_like(is_ink), np.zeros_like(is_ink)
        for box, window in zip(boxes, windows, strict=True):
            text[_window(box.grown(-0.12 * box.height, -0.05 * box.height), origin, scale)] = True
            large[window] |= box.height > 1.6 * size
        rules, is_level_rule, is_upright = find_rules(grey, text, large, size / scale, noise)
        placed = Rules(*(tuple(_placed(rule, origin, scale) for rule in own) for own in rules))
        is_ink &= ~(is_level_rule | is_upright)
        maps = grey, darkness, threshold, is_ink, is_upright
        return cls(axes, origin, scale, *maps, placed, size, contrast, is_light)

    @cached_property
    def marks(self) -> Points:
        """The box of each connected piece of ink, rules included: (count, 4)."""
        boxes = component_boxes(self.darkness > self.threshold)[:, :4]
        return self.scale * boxes.astype(np.float64) + self.origin * 2

    def is_dark(self, box: Box) -> Mask:
        """The ink in a box, rules included."""
        return self.darkness[self.window(box)] > self.threshold

    def is_on_plain_paper(self, box: Box) -> bool:
        """Whether the ground around a box is of one tone, unlike that of a picture."""
        window = self.window(box.grown(0.7 * self.size, 0.2 * self.size))
        paper = np.sort((self.grey[window] + self.darkness[window])[::2, ::2], axis=None)
        tenth = len(paper) // 10
        return bool(len(paper) and paper[-1 - tenth] - paper[tenth] < _PLAIN * self.contrast)

    def is_whole(self, mark: Box) -> bool:
        """Whether a mark is no mere part of a letter, whose other strokes are too pale for ink."""
        near, reach = 2 * self.scale, 0.25 * self.size
        over = mark._replace(top=mark.top - reach, bottom=mark.top - near)
        under = mark._replace(top=mark.bottom + near, bottom=mark.bottom + reach)
        own, *others = (self.darkness[self.window(b)].max(initial=0) for b in (mark, over, under))
        return bool(max(others) < 0.3 * own)

    def box_of_ink(self, box: Box) -> Box | None:
        rows, columns = self.window(box)
        ys, xs = np.nonzero(self.is_ink[rows, columns])
        if len(xs) < 3:
            return None
        x, y = columns.start + xs, rows.start + ys
        return self.placed(Box(*map(int, (x.min(), y.min(), x.max() + 1, y.max() + 1))))

    def window(self, box: Box) -> tuple[slice, slice]:
        """The part of a map that a box covers."""
        return _window(box, self.origin, self.scale)

    def placed(self, box: Box) -> Box:
        """Bring a box from the maps to the page."""
        return _placed(box, self.origin, self.scale)

    def x_of(self, column: float) -> float:
        return self.origin[0] + self.scale * column

    def is_inverted(self, box: Box) -> bool:
        """Whether this part has light text on dark, whose ink the maps do not show."""
        sample = np.sort(self.grey[self.window(box)][::2, ::3], axis=None)
        if not len(sample):
            return False
        low, middle, high = sample[[len(sample) // 50, len(sample) // 2, -1 - len(sample) // 50]]
        return int(high) - int(middle) > 1.5 * (int(middle) - int(low))


def is_level(region: Ribbon, axes: Points) -> bool:
    """Whether a region runs straight along the page's rows."""
    rise = np.ptp(region.centre @ axes[1])
    is_short = region.length < 3 * region.thickness
    along = region.direction @ axes[0] > (0.9 if is_short else _ASKEW)
    return bool(along and rise < _BENT * region.thickness)


def _is_a_photo(
    is_ink: Mask, boxes: Sequence[Box], windows: Sequence[tuple[slice, slice]], size: float
) -> bool:
    if sum(box.width / box.height for box in boxes) > _MANY_LETTERS:
        return False
    rest = is_ink.copy()
    for window in windows:
        rest[window] = False
    side = max(round(size / 3), 2)
    for axis in (0, 1):  # less the rules
        rest &= ~dilated(eroded(is_ink, 3 * side, axis), 3 * side, axis)
    return bool(dilated(dilated(rest, side, 0)[::side], side, 1).mean() > _MAX_BUSY)


def _levelled(image: Image.Image, axes: Points, scale: int) -> tuple[Pixels, tuple[float, float]]:
    grey = image if image.mode == "L" else image.convert("L")
    grey = grey.reduce(scale) if scale > 1 else grey
    if axes[0, 1] == 0:
        return np.asarray(grey), (0, 0)
    box = Box.around(Ribbon.of_box(0, 0, *grey.size), axes)
    corner = np.array(box[:2]) @ axes
    matrix = (*axes[:, 0], corner[0], *axes[:, 1], corner[1])
    size, paper = (round(box.width), round(box.height)), int(np.median(np.asarray(grey)[::9, ::9]))
    level = grey.transform(
        size, Image.Transform.AFFINE, matrix, Image.Resampling.BILINEAR, fillcolor=paper
    )
    return np.asarray(level), (scale * box.left, scale * box.top)


def _window(box: Box, origin: tuple[float, float], scale: int) -> tuple[slice, slice]:
    (left, top, right, bottom), (x, y) = box, origin
    return (
        slice(max(round((top - y) / scale), 0), max(round((bottom - y) / scale), 0)),
        slice(max(round((left - x) / scale), 0), max(round((right - x) / scale), 0)),
    )


def _placed(box: Box, origin: tuple[float, float], scale: int) -> Box:
    return Box(*(start + scale * edge for edge, start in zip(box, origin * 2, strict=True)))
