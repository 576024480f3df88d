"""Finds the quarter turn that makes a page upright."""

from collections.abc import Sequence

from PIL import Image

from literatim.detection.base import Detection
from literatim.imaging.ribbons import Ribbon
from literatim.page.vertical import downwards, is_vertical
from literatim.recognition.crops import legibility
from literatim.results import Reading

_SAMPLES, _SAMPLE_LENGTH = 8, 8  # regions; thicknesses of each
_MOSTLY = 0.6  # of the text's length
_MIN_LEGIBLE = 4.0  # clear characters, on which a page is turned
_CLEAR = 0.8  # digits and a few letters read nearly so well upside down
_CLEARER = 0.25  # of each character, by which the turn must read better than the other way up


def samples_of(image: Image.Image, regions: Sequence[Detection]) -> tuple[int, list[Image.Image]]:
    """Cut pieces from the longest lines that run as most do.

    Returns them with the turn that they were given: 0, or 90 on a page that lies on its side.
    """
    ribbons = sorted((each.ribbon for each in regions), key=_letters, reverse=True)
    vertical = [downwards(ribbon) for ribbon in ribbons if is_vertical(ribbon)]
    level = [r for r in ribbons if not is_vertical(r) and _letters(r) > 1.5]
    is_on_its_side = sum(map(_letters, vertical)) > _MOSTLY * sum(map(_letters, vertical + level))
    own = (vertical if is_on_its_side else level)[: 3 * _SAMPLES]
    own = own[:: max(len(own) // _SAMPLES, 1)][:_SAMPLES]
    parts = (r.part(0, 0, min(_SAMPLE_LENGTH / _letters(r), 1), 1) for r in own)
    return 90 * is_on_its_side, [part.cut_from(image) for part in parts]


def is_clear(readings: Sequence[Reading]) -> bool:
    """Whether samples read so well that the other way up can't be much better."""
    return _clarity(readings) > _CLEAR


def best_turn(turn: int, as_cut: Sequence[Reading], flipped: Sequence[Reading]) -> int:
    """Choose between the turn that the samples were given and its opposite, or else no turn."""
    one, other = (_clarity(as_cut), turn, as_cut), (_clarity(flipped), turn + 180, flipped)
    (worse, *_), (better, best, readings) = sorted((one, other), key=lambda each: each[0])
    is_legible = sum(map(legibility, readings)) >= _MIN_LEGIBLE and better > 0.3
    return best if is_legible and (turn or better > worse + _CLEARER) else 0


def _clarity(readings: Sequence[Reading]) -> float:
    """From -1 to 1. Letters that are upside down read as unknown or unsure ones."""
    count = sum(len(reading.text.replace(" ", "")) for reading in readings)
    return sum(map(legibility, readings)) / count if count else -1


def _letters(ribbon: Ribbon) -> float:
    return ribbon.length / ribbon.thickness
