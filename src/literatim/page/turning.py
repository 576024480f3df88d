"""Finds the quarter turn that makes a page upright, by reading samples of it in each."""

import math
from collections.abc import Mapping, Sequence

from PIL import Image

from literatim.imaging.ribbons import Ribbon
from literatim.page.vertical import downwards, is_vertical
from literatim.recognition.crops import legibility
from literatim.results import Reading

_FIRST_SAMPLES, _SAMPLES = 3, 14  # regions
# In thicknesses:
_SAMPLE_LENGTH = 7
_SHORT = 1.7  # a shorter region may run either way
_CLEAR = 0.8  # digits and a few letters read nearly so well upside down
_MIN_LEGIBLE = 4.0  # clear characters, on which a page is turned
_CLEARER = 0.2  # by which a turn must read better than the page as it is


def longest_lines(image: Image.Image, regions: Sequence[Ribbon]) -> list[Image.Image]:
    """Cut a few long lines, which settle most pages. There are none where many lines run down."""
    if 4 * sum(map(is_vertical, regions)) > len(regions):
        return []
    level = (region for region in regions if not is_vertical(region) and _letters(region) > 2.5)
    return [_cut(image, region) for region in sorted(level, key=_letters)[-_FIRST_SAMPLES:]]


def is_clear(readings: Sequence[Reading]) -> bool:
    return bool(readings) and sum(map(_clarity, readings)) / len(readings) > _CLEAR


def sample_counts(regions: Sequence[Ribbon]) -> tuple[int, ...]:
    """A few samples settle most photos, in which no line is clear enough to do so alone."""
    is_level = 4 * sum(map(is_vertical, regions)) <= len(regions)
    return (_FIRST_SAMPLES, _SAMPLES) if is_level and len(regions) > _FIRST_SAMPLES else (_SAMPLES,)


def is_surely_upright(readings: Mapping[int, Sequence[Reading]]) -> bool:
    upright, *turned = (sum(max(legibility(r), 0) for r in own) for own in readings.values())
    return upright > max(turned) + 1


def samples_by_turn(
    image: Image.Image, regions: Sequence[Ribbon], count: int
) -> dict[int, list[Image.Image]]:
    """Cut samples of all the regions. Each turn gets those that it would make level."""
    ordered = sorted(regions, key=_letters, reverse=True)
    samples: dict[int, list[Image.Image]] = {0: [], 90: [], 180: [], 270: []}
    may_be_on_its_side = any(map(is_vertical, regions)) or _letters(ordered[0]) < 3
    for region in ordered[:: math.ceil(len(ordered) / _SAMPLES)][:count]:
        turn = 90 * is_vertical(region)
        cut = _cut(image, downwards(region) if turn else region)
        for more in (
            (0, 90, 180, 270) if may_be_on_its_side and _letters(region) < _SHORT else (0, 180)
        ):
            samples[(turn + more) % 360].append(cut.rotate(more, expand=True))
    return samples


def best_turn(readings: Mapping[int, Sequence[Reading]]) -> int:
    """Choose the turn in which the samples are clearest. A long one counts for a little more."""
    weights = {turn: [math.sqrt(len(r.text)) or 1 for r in own] for turn, own in readings.items()}
    scores = {
        turn: sum(
            weight * max(_clarity(r), 0) for weight, r in zip(weights[turn], own, strict=True)
        )
        for turn, own in readings.items()
    }
    best = max(scores, key=scores.__getitem__)
    is_legible = sum(map(legibility, readings[best])) >= _MIN_LEGIBLE
    return best if is_legible and scores[best] > scores[0] + _CLEARER * sum(weights[best]) else 0


def _cut(image: Image.Image, region: Ribbon) -> Image.Image:
    return region.part(0, 0, min(_SAMPLE_LENGTH / _letters(region), 1), 1).cut_from(image)


def _clarity(reading: Reading) -> float:
    """From -1 to 1. Letters that are upside down read as unknown or unsure ones."""
    count = len(reading.text.replace(" ", ""))
    return legibility(reading) / count if count else -1


def _letters(ribbon: Ribbon) -> float:
    return ribbon.length / ribbon.thickness
