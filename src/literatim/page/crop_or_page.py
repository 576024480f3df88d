"""Decides whether an image that was read as a crop is a whole page.

The rule is a logistic regression, which scripts/fit_crop_or_page.py fits. Finding and reading an
image's lines costs time, so it is first asked with only what the crop's own reading shows.
"""

import math
import operator
import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels
from literatim.imaging.ribbons import Ribbon
from literatim.page.pieces import Page
from literatim.page.vertical import is_vertical
from literatim.recognition.crops import RecognisedCrop, legibility

# Of `crop_features` alone; and of those and `page_features` together.
CROP_WEIGHTS = (-8.94, 1.41, 0.85, -1.52, 1.72, -5.45, -3.64, 8.12, 0.46)
PAGE_WEIGHTS = (-8.79, 0.95, 0.38, 0.16, 0.78, -6.05, -5.24, 3.28, 0.76, 1.52, 0.09, 0.48)
MIN_PAGE_HEIGHT = 36  # pixels, for three lines
_MIN_PRIOR_LOGIT = -2.5  # below it, the detector is not asked
_REGISTRATION = re.compile(r"(?=(.*\d){2}|.*[A-Z].*\d|\d.*[A-Z])[A-Z\d][A-Z\d ·-]{3,11}")
_SMALL_PLATE = 128  # pixels of height
_CUT = 0.12  # of a region's thickness; more of it outside the image, and its letters are cut


def may_be_a_page(crop: RecognisedCrop) -> bool:
    if crop.size[1] < MIN_PAGE_HEIGHT:
        return False
    return _logit(CROP_WEIGHTS, crop_features(crop)) > _MIN_PRIOR_LOGIT


def holds_more(crop: RecognisedCrop, regions: Sequence[Ribbon]) -> bool:
    """Whether the regions are anything but the crop's own line, and pieces of its neighbours."""
    whole = [region for region in regions if not _is_cut(region, crop.size)]
    height = crop.box[3] - crop.box[1]
    return len(whole) > 1 or any(r.thickness < height / 3 or is_vertical(r) for r in whole)


def is_a_page(crop: RecognisedCrop, page: Page) -> bool:
    lines = page.lines
    if len(lines) == 1 and (
        page.rotation or all(is_vertical(p.region) and not p.is_stacked for p in lines[0])
    ):
        return False  # one line that is not upright, and only `rotate` turns a crop
    features = *crop_features(crop), *page_features(crop, page)
    return _logit(PAGE_WEIGHTS, features) > 0


def crop_features(crop: RecognisedCrop) -> tuple[float, ...]:
    (left, top, right, bottom), reading = crop.box, crop.reading
    assert crop.thumbnail is not None
    aspect = (right - left) / (bottom - top)
    is_a_plate = (
        1.4 < aspect < 6 and reading.confidence > 0.15 and _REGISTRATION.fullmatch(reading.text)
    )
    width, height = crop.size
    has_its_shape = (
        1.6 < width / height < 2.5 and height < _SMALL_PLATE and 2 < len(reading.text) < 13
    )
    depths = _row_gaps(crop.thumbnail)
    above, below = (half.max() for half in np.array_split(depths, 2))
    has_its_shape &= not (above < 0.3 and below > 0.8)  # a plate has a caption over its number
    return (
        1.0,
        math.log2(min(bottom - top, 1000) / MIN_PAGE_HEIGHT),
        math.log2(min(max(aspect, 0.5), 16)),
        math.sqrt(reading.confidence) * bool(reading.text),
        float(len(reading.text) < 3),
        float(bool(is_a_plate)),  # whose slogan and state are no part of its text
        float(has_its_shape and reading.text.isupper()),  # and so may be one that spells a word
        float(depths.max()),
        math.sqrt((depths > 0.5).mean()),
    )


def page_features(crop: RecognisedCrop, page: Page) -> tuple[float, ...]:
    """How many more characters are clear as a page, in how many lines, and whether in none."""
    size = page.size[::-1] if page.rotation % 180 else page.size
    lines = [[p for p in line if not _is_cut(p.region, size)] for line in page.lines]
    clear = sum(max(legibility(piece.reading), 0) for line in lines for piece in line)
    gain = clear - max(legibility(crop.reading), 0)
    return math.asinh(gain), math.log2(1 + sum(map(bool, lines))), float(not page.lines)


def _row_gaps(thumbnail: Pixels) -> NDArray[np.float64]:
    """For each row, how much emptier it is than the busiest rows on both sides, from 0 to 1."""
    grey = thumbnail[:, :, 1].astype(np.int16)
    busy = np.abs(grey[:, 1:] - grey[:, :-1]).sum(axis=1)
    around = np.minimum(np.maximum.accumulate(busy), np.maximum.accumulate(busy[::-1])[::-1])
    return np.divide(around - busy, around + 0.04 * busy.max() + 1)


def _is_cut(region: Ribbon, size: tuple[int, int]) -> bool:
    """Whether the image's edge runs through a region's letters."""
    inside = region.grown(-0.45, -0.11 - _CUT).outline
    return bool((inside < 0).any() or (inside > size).any())


def _logit(weights: Sequence[float], features: Sequence[float]) -> float:
    return sum(map(operator.mul, weights, features))
