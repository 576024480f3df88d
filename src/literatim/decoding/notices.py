"""The warnings that a reading can carry, and when it gets them."""

import warnings
from dataclasses import replace

from literatim.errors import NoMatchWarning, PhotoWarning, TooLongWarning, UnknownCharacterWarning
from literatim.imaging.margins import Box
from literatim.results import Reading
from literatim.text.charset import UNKNOWN

PHOTO = "this looks like a whole photo, not a crop of text; --detect (read_photo) finds its text"
UNKNOWN_CHARACTER = (
    f"{UNKNOWN} stands for a character that this model does not know; "
    "other scripts need another model"
)
NO_MATCH = "the image contradicts every allowed text, so the text is empty"
_CATEGORIES = {
    NO_MATCH: NoMatchWarning,
    PHOTO: PhotoWarning,
    UNKNOWN_CHARACTER: UnknownCharacterWarning,
}
_PHOTO_SIDE = 300  # pixels


def with_notices(reading: Reading, box: Box) -> Reading:
    """Add the warning that fits a reading of this part of an image, if any does."""
    if UNKNOWN in reading.text:  # whatever the image says, it is not this
        chars = (replace(c, confidence=0.0) if c.text == UNKNOWN else c for c in reading.chars)
        reading = replace(reading, confidence=0.0, chars=tuple(chars), warning=UNKNOWN_CHARACTER)
    is_unclear = reading.confidence < 0.8 or len(reading.text) < 3
    return replace(reading, warning=PHOTO) if is_unclear and is_photo_sized(box) else reading


def no_match(literal: str) -> Reading:
    """The reading of an image that says none of the allowed texts."""
    return Reading("", 0.0, literal, (), warning=NO_MATCH)


def warn_of(reading: Reading) -> None:
    """Issue the reading's warning, if it has one, through `warnings`."""
    if reading.warning:
        category = _CATEGORIES.get(reading.warning, TooLongWarning)
        warnings.warn(reading.warning, category, stacklevel=3)


def is_photo_sized(box: Box) -> bool:
    """Whether this part of an image is large and squat, as few crops are."""
    left, top, right, bottom = box
    short, long = sorted((right - left, bottom - top))
    return short >= _PHOTO_SIDE and long < 2.5 * short
