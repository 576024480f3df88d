"""Bullets, check boxes and raised characters, drawn to suit any face. Few fonts have them all."""

import random
import unicodedata
from collections.abc import Callable
from dataclasses import replace

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.fonts.faces import CAP, Face, Glyph

_SIDE = 96  # a mark is drawn on a square of this size, and then shrunk
_DRAWN = "•☐☑"
# The corners of each bullet that is not round, from 0 to 1.
_BULLETS = (
    ((0, 0), (1, 0), (1, 1), (0, 1)),
    ((0, 0), (1, 0), (1, 1), (0, 1)),
    ((0.5, 0), (1, 0.5), (0.5, 1), (0, 0.5)),
    ((0, 0), (1, 0.5), (0, 1)),
    ((0, 0), (1, 0.5), (0, 1), (0.3, 0.5)),
)


def lowered(character: str) -> str:
    """The character that a raised one is a small copy of. Any other stays as it is."""
    is_raised = unicodedata.decomposition(character).startswith("<super>")
    if not is_raised or character in "™ªº":
        return character
    return unicodedata.normalize("NFKC", character).replace("\N{MINUS SIGN}", "-")


def without_marks(text: str) -> str:
    """What a font must have, for `WithMarks` to draw `text` in it."""
    return "".join(lowered(character) for character in text if character not in _DRAWN)


class WithMarks(Face):
    """Another face, with `•`, `☐`, `☑` and raised characters in one style, chosen at random."""

    def __init__(self, base: Face, rng: random.Random) -> None:
        super().__init__("")
        self._base, self._rng, self.name = base, rng, base.name
        self._scale = rng.uniform(0.52, 0.74)
        # Raised cents end level with the capitals, and a footnote's mark stands higher.
        self._top = CAP * rng.choice((1, rng.uniform(1, 1.28), rng.uniform(1, 1.28)))
        self._box = round(CAP * rng.uniform(0.8, 1.3))
        self._stroke, self._rounding = rng.randint(4, 10), rng.choice((0, 0, 0, 14))

    def covers(self, text: str) -> bool:
        return self._base.covers(without_marks(text))

    def _draw(self, character: str) -> Glyph:
        if character == "•":
            return self._bullet()
        if character in _DRAWN:
            return self._check_box(is_marked=character == "☑")
        glyph = self._base.glyph(lowered(character))
        return glyph if lowered(character) == character else self._raised(glyph)

    def _raised(self, glyph: Glyph) -> Glyph:
        scale = self._scale
        size = [max(round(side * scale), 1) for side in glyph.mask.shape[::-1]]
        mask = np.asarray(cv2.resize(glyph.mask, size, interpolation=cv2.INTER_AREA), np.uint8)
        top = round((glyph.top + CAP) * scale - self._top)
        return Glyph(mask, round(glyph.left * scale), top, glyph.advance * scale)

    def _bullet(self) -> Glyph:
        rng, canvas = self._rng, np.zeros((_SIDE, _SIDE), np.uint8)
        is_round, is_hollow = rng.random() < 0.55, rng.random() < 0.14
        if is_round:
            cv2.circle(canvas, (_SIDE // 2, _SIDE // 2), _SIDE // 2, 255, -1)
        else:
            corners = np.multiply(rng.choice(_BULLETS), _SIDE - 1).astype(np.int32)
            cv2.fillPoly(canvas, [corners], 255)
        if is_hollow:
            canvas[cv2.erode(canvas, np.ones((25, 25), np.uint8), borderValue=(0,)) > 0] = 0
        # A smaller one would be a middle dot, and a larger hollow one an o or a check box.
        size = CAP * rng.uniform(0.28, 0.48 if is_hollow else 0.58 if is_round else 0.8)
        return _placed(canvas, round(size), CAP * rng.uniform(0.36, 0.52))

    def _check_box(self, is_marked: bool) -> Glyph:
        canvas = np.full((_SIDE, _SIDE), 255, np.uint8)
        if self._rounding:
            canvas[[0, 0, -1, -1], [0, -1, 0, -1]] = 0
            canvas = np.asarray(cv2.erode(canvas, _disc(self._rounding)), np.uint8)
        inside = np.s_[self._stroke : -self._stroke, self._stroke : -self._stroke]
        if is_marked and self._rng.random() < 0.15:  # on a screen: a light tick in a filled box
            _tick(canvas, 0, self._rng)
        else:
            canvas[inside] = 0
            if is_marked:
                marks: tuple[Callable[..., None], ...] = (_tick, _tick, _tick, _cross, _cross, _dot)
                self._rng.choice(marks)(canvas, 255, self._rng)
        glyph = _placed(canvas, self._box, CAP * self._rng.uniform(0.42, 0.52))
        return replace(glyph, advance=glyph.advance + 2)


def _placed(canvas: Pixels, size: int, middle: float) -> Glyph:
    """Shrink a mark to `size`, with its middle so far above the baseline."""
    mask = np.asarray(cv2.resize(canvas, (size, size), interpolation=cv2.INTER_AREA), np.uint8)
    return Glyph(mask, 2, -round(middle + size / 2), size + 4)


def _disc(radius: int) -> Pixels:
    return np.asarray(cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (radius, radius)), np.uint8)


def _tick(canvas: Pixels, ink: int, rng: random.Random) -> None:
    _stroke(canvas, ((0.22, 0.52), (0.42, 0.76), (0.8, 0.2)), ink, rng)


def _cross(canvas: Pixels, ink: int, rng: random.Random) -> None:
    near = rng.uniform(0, 0.25)
    _stroke(canvas, ((near, near), (1 - near, 1 - near)), ink, rng)
    _stroke(canvas, ((near, 1 - near), (1 - near, near)), ink, rng)


def _dot(canvas: Pixels, ink: int, rng: random.Random) -> None:
    inset = rng.randint(_SIDE // 5, _SIDE // 3)
    canvas[inset:-inset, inset:-inset] = ink


def _stroke(
    canvas: Pixels, points: tuple[tuple[float, float], ...], ink: int, rng: random.Random
) -> None:
    shaken = [[_SIDE * (value + rng.gauss(0, 0.035)) for value in point] for point in points]
    cv2.polylines(canvas, [np.array(shaken, np.int32)], False, ink, rng.randint(6, 14))
