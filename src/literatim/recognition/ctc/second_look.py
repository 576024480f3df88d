"""Chooses the views in which an unsure crop is read again, and when to stop."""

import math
from collections.abc import Sequence

import numpy as np
from PIL import Image

from literatim.decoding.candidates import SURE
from literatim.decoding.emissions import Emissions
from literatim.imaging.preprocessing import Preprocessed, Preprocessing
from literatim.imaging.views import View, Viewer
from literatim.recognition.base import Look
from literatim.recognition.ctc.lines import joined, split_into_words
from literatim.text.vocabulary import fold

# Crop heights for each character. Below this the text does not fill the crop's height, so it is
# slanted, curved or loosely cut, and bands pay most. Above it, it is small or blurred.
_CROWDED = 0.45
_LONG_LINE = 10  # crop heights
_MAX_UNSURE_WORDS = 12  # of one line; more are noise

NARROW, ROOMY = View(stretch=0.75), View(stretch=1.15, side_margin=0.2)
LOOSE, TIGHT, TIGHTER = View(margin=0.1, side_margin=0.12), View(margin=-0.08), View(margin=-0.16)
UPPER = View(margin=-0.15, lift=0.12)
FALLING, RISING = View(slope=0.3), View(slope=-0.3)
SHEARS = (View(shear=0.25), View(shear=-0.25))
ARCHED = View(arch=0.33)
_FOR_WORDS = (NARROW, ROOMY, TIGHT)


def second_look(
    source: Image.Image, crop: Preprocessed, first: Emissions, preprocessing: Preprocessing
) -> Look[Emissions]:
    """Yield each round's inputs, take their emissions, and return all the crop's views."""
    if first.greedy.prob >= SURE:
        return [first]
    left, top, right, bottom = crop.box
    aspect = (right - left) / (bottom - top)
    if aspect > _LONG_LINE and len(first.probs) > first.row_length:
        return [first]  # two long rows have no gaps in common to be cut at
    if aspect > _LONG_LINE:
        return (yield from _at_unsure_words(source, crop, first, preprocessing))
    viewer = Viewer(source, crop.box, preprocessing)
    if crop.is_straightened:  # bands and shears gain nothing on it
        return [first, *(yield list(map(viewer.render, (NARROW, ROOMY))))]
    is_crowded = aspect < _CROWDED * len(first.greedy.text)
    opening = (TIGHTER, FALLING, RISING) if is_crowded else (NARROW, ROOMY)
    views = [first, *(yield list(map(viewer.render, opening)))]
    if _agree(views):
        return views
    further: Sequence[View] = (TIGHT, *SHEARS, RISING, LOOSE)
    if is_crowded:
        falls = views[2].greedy.prob > views[3].greedy.prob
        further = (ROOMY, UPPER, View(slope=0.5 if falls else -0.5), ARCHED, *SHEARS)
    return [*views, *(yield list(map(viewer.render, further)))]


def _at_unsure_words(
    source: Image.Image, crop: Preprocessed, line: Emissions, preprocessing: Preprocessing
) -> Look[Emissions]:
    """Read only the unsure words of a long line again."""
    words = split_into_words(line, crop.pixels)
    unsure = [word for word in words if word.is_unsure][:_MAX_UNSURE_WORDS]
    if not unsure:
        return [line]
    inputs: list[Preprocessed] = []
    for (start, end), emissions, _ in unsure:
        columns = np.multiply((start, end), source.width / line.row_length)
        piece = source.crop((math.floor(columns[0]), 0, math.ceil(columns[1]), source.height))
        box = (emissions.left, crop.box[1], emissions.right, crop.box[3])
        inputs += map(Viewer(piece, box, preprocessing).render, _FOR_WORDS)
    seen, views = (yield inputs), [line]
    for kind in range(len(_FOR_WORDS)):
        again = dict(
            zip((word.frames for word in unsure), seen[kind :: len(_FOR_WORDS)], strict=True)
        )
        views.append(joined(line, words, [again.get(w.frames, w.emissions) for w in words]))
    return views


def _agree(views: Sequence[Emissions]) -> bool:
    return len({fold(view.greedy.text) for view in views}) == 1
