"""Decides whether an image that was read as a crop is a whole page."""

from collections.abc import Sequence

from literatim.decoding.notices import is_photo_sized
from literatim.detection.base import Detection
from literatim.page.assembly import as_reading
from literatim.page.pieces import Page
from literatim.page.vertical import is_vertical
from literatim.recognition.crops import RecognisedCrop, legibility

_MIN_PAGE_HEIGHT = 36  # pixels, for three lines
_UNSURE = 0.5  # the confidence below which a crop may be no crop
_ROOM_FOR_LINES = 64  # pixels, from which a lone letter may be a page that is too small to see
_FILLING, _LOST = 0.45, 0.25  # of a crop's height: text that fills it, and text that is lost in it
_CLEARER = 1.5  # letters, by which a page's reading must beat the crop's


def is_worth_detecting(crop: RecognisedCrop) -> bool:
    is_odd = len(crop.reading.text) < 3 and crop.box[3] - crop.box[1] >= _ROOM_FOR_LINES
    is_doubtful = crop.reading.confidence < _UNSURE or is_photo_sized(crop.box) or is_odd
    return crop.size[1] >= _MIN_PAGE_HEIGHT and is_doubtful


def is_worth_reading(crop: RecognisedCrop, regions: Sequence[Detection]) -> bool:
    is_large, height = is_photo_sized(crop.box), crop.box[3] - crop.box[1]
    thickest = max((each.ribbon.thickness for each in regions), default=0) / height
    if thickest > _FILLING and not (is_large and len(regions) > 2):
        return False
    if len(regions) < 3 and thickest > _LOST:
        return False
    return bool(regions) or (is_large and crop.reading.confidence < _UNSURE)


def is_page(crop: RecognisedCrop, page: Page) -> bool:
    reading, lines = crop.reading, page.lines
    if len(lines) == 1 and all(is_vertical(p.region) and not p.is_stacked for p in lines[0]):
        return False  # on its side, and only `rotate` turns a crop
    is_junk = reading.confidence < _UNSURE and reading.literal == reading.text
    is_clearer = legibility(as_reading(page)) >= legibility(reading) + _CLEARER
    return is_clearer or (is_junk and is_photo_sized(crop.box))
