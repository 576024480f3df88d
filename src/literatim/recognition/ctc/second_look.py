"""Chooses the views in which an unsure crop is read again, and when to stop."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from literatim.decoding.candidates import MIN_GREEDY_PROB
from literatim.decoding.emissions import Emissions
from literatim.imaging.margins import Box
from literatim.imaging.preprocessing import Preprocessed, Preprocessing
from literatim.imaging.views import View, Viewer
from literatim.recognition.base import SecondLook
from literatim.recognition.ctc.lines import WordPart, joined, split_into_words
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
) -> SecondLook[Emissions] | None:
    if first.greedy.prob >= MIN_GREEDY_PROB:
        return None
    left, top, right, bottom = crop.box
    aspect = (right - left) / (bottom - top)
    if aspect <= _LONG_LINE:
        is_crowded = not crop.is_straightened and aspect < _CROWDED * len(first.greedy.text)
        return _WholeCrop(Viewer(source, crop.box, preprocessing), crop.is_straightened, is_crowded)
    if len(first.probs) > first.row_length:
        return None  # two long rows have no gaps in common to be cut at
    words = split_into_words(first, crop.pixels)
    unsure = [word for word in words if word.is_unsure][:_MAX_UNSURE_WORDS]
    return _UnsureWords(source, crop.box, preprocessing, words, unsure) if unsure else None


@dataclass(frozen=True)
class _WholeCrop:
    """A round of two or three views, and if those disagree, one of five or six more."""

    viewer: Viewer
    is_straightened: bool  # bands and shears gain nothing then
    is_crowded: bool

    def next_round(self, seen: Sequence[Emissions]) -> list[Preprocessed]:
        return list(map(self.viewer.render, self._next_views(seen)))

    def views(self, seen: Sequence[Emissions]) -> list[Emissions]:
        return list(seen)

    def _next_views(self, seen: Sequence[Emissions]) -> Sequence[View]:
        opening = (TIGHTER, FALLING, RISING) if self.is_crowded else (NARROW, ROOMY)
        if len(seen) == 1:
            return opening
        if len(seen) > 1 + len(opening) or self.is_straightened or _agree(seen):
            return ()
        if not self.is_crowded:
            return TIGHT, *SHEARS, RISING, LOOSE
        falls = seen[2].greedy.prob > seen[3].greedy.prob
        return ROOMY, UPPER, View(slope=0.5 if falls else -0.5), ARCHED, *SHEARS


@dataclass(frozen=True)
class _UnsureWords:
    """One round, in which only the unsure words of a long line are read again."""

    source: Image.Image
    box: Box
    preprocessing: Preprocessing
    words: Sequence[WordPart]
    unsure: Sequence[WordPart]

    def next_round(self, seen: Sequence[Emissions]) -> list[Preprocessed]:
        inputs: list[Preprocessed] = []
        for frames, emissions, _ in self.unsure if len(seen) == 1 else ():
            start, end = np.multiply(frames, self.source.width / seen[0].row_length)
            piece = self.source.crop((math.floor(start), 0, math.ceil(end), self.source.height))
            box = (emissions.left, self.box[1], emissions.right, self.box[3])
            inputs += map(Viewer(piece, box, self.preprocessing).render, _FOR_WORDS)
        return inputs

    def views(self, seen: Sequence[Emissions]) -> list[Emissions]:
        views, places = [seen[0]], [word.frames for word in self.unsure]
        for kind in range(len(_FOR_WORDS)):
            again = dict(zip(places, seen[1 + kind :: len(_FOR_WORDS)], strict=True))
            parts = [again.get(word.frames, word.emissions) for word in self.words]
            views.append(joined(seen[0], self.words, parts))
        return views


def _agree(views: Sequence[Emissions]) -> bool:
    return len({fold(view.greedy.text) for view in views}) == 1
