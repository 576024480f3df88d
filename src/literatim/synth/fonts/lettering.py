"""Lettering that machines make: dot-matrix, stencilled and seven-segment."""

import random
from dataclasses import replace

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.fonts.faces import CAP, Face, Glyph


class _Restyled(Face):
    def __init__(self, base: Face, style: str) -> None:
        super().__init__("")
        self._base = base
        self.name = f"{base.name} {style}"

    def covers(self, text: str) -> bool:
        return self._base.covers(text)


class DotMatrix(_Restyled):
    """Another face, sampled on a grid of seven or nine dots to the capital."""

    def __init__(self, base: Face, rng: random.Random) -> None:
        super().__init__(base, "dot-matrix")
        self._pitch = rng.choice((3, 4))
        across = np.arange(self._pitch) - (self._pitch - 1) / 2
        radius = self._pitch * rng.uniform(0.3, 0.55)
        self._dot = np.clip(radius + 0.5 - np.hypot(across[:, None], across), 0, 1) * 255

    def _draw(self, character: str) -> Glyph:
        glyph = self._base.glyph(character)
        if not glyph.mask.size:
            return glyph
        rows, columns = (max(1, round(side / self._pitch)) for side in glyph.mask.shape)
        cells = cv2.resize(glyph.mask, (columns, rows), interpolation=cv2.INTER_AREA)
        dots = np.kron(cells >= 0.45 * cells.max(), self._dot)
        return replace(glyph, mask=dots.astype(np.uint8))


class Stencil(_Restyled):
    """Another face, with the bridges that hold a stencil together."""

    def __init__(self, base: Face, rng: random.Random) -> None:
        super().__init__(base, "stencil")
        self._bridge = rng.choice((2, 2, 3))
        self._place = rng.uniform(0.3, 0.5)

    def _draw(self, character: str) -> Glyph:
        glyph = self._base.glyph(character)
        width = glyph.mask.shape[1]
        if width < CAP // 2 or character in "1IJTYfijlty":  # a bridge would take out the stem
            return glyph
        mask = glyph.mask.copy()
        start = round(width * self._place)
        mask[:, start : start + self._bridge] = 0
        return replace(glyph, mask=mask)


# Segments by their usual letters, as start and end on a grid one wide and two high.
_SEGMENTS = {
    "a": (0, 0, 1, 0), "b": (1, 0, 1, 1), "c": (1, 1, 1, 2), "d": (0, 2, 1, 2),
    "e": (0, 1, 0, 2), "f": (0, 0, 0, 1), "g": (0, 1, 1, 1),
}  # fmt: skip
_LIT = {
    "0": "abcdef", "1": "bc", "2": "abdeg", "3": "abcdg", "4": "bcfg", "5": "acdfg",
    "6": "acdefg", "7": "abc", "8": "abcdefg", "9": "abcdfg", "-": "g", "A": "abcefg",
    "C": "adef", "E": "adefg", "F": "aefg", "H": "bcefg", "L": "def", "P": "abefg", " ": "",
}  # fmt: skip
_DOTS = {".": (1.0,), ":": (0.25, 0.75)}


class SevenSegment(Face):
    """An LCD's or LED's digits. Its point is small, often faint, and may take no room."""

    name = "seven-segment"

    def __init__(self, rng: random.Random) -> None:
        super().__init__("".join([*_LIT, *_DOTS]))
        self._width = rng.randint(13, 19)
        self._stroke = rng.randint(2, 4)
        self._gap = rng.randint(0, 2)
        self._unlit = rng.choice((0, 0, 20, 40))  # a display's idle segments show faintly
        self._slant = rng.choice((0, rng.uniform(0.05, 0.2)))
        self._dot = max(self._stroke + rng.choice((-1, 0, 0, 1)), 2)
        self._dot_ink = rng.choice((255, rng.randint(130, 255)))
        self._between = self._dot + rng.randint(2, 5)  # from one digit to the next
        self._point_advance = rng.choice((0, 0, self._dot + 2))

    def _draw(self, character: str) -> Glyph:
        if character == " ":
            return Glyph(np.zeros((0, 0), np.uint8), 0, 0, self._width + self._between)
        if character in _DOTS:
            advance = self._point_advance if character == "." else self._dot + 3
            left = (advance - self._between - self._dot) // 2
            return Glyph(self._slanted(self._dots(character)), left, -CAP, advance)
        return Glyph(self._slanted(self._segments(character)), 0, -CAP, self._width + self._between)

    def _dots(self, character: str) -> Pixels:
        mask = np.zeros((CAP, self._dot), np.uint8)
        for place in _DOTS[character]:
            top = round(place * (CAP - self._dot))
            mask[top : top + self._dot] = self._dot_ink
        return mask

    def _segments(self, character: str) -> Pixels:
        stroke, inset = self._stroke, self._stroke // 2 + self._gap
        mask = np.zeros((CAP, self._width), np.uint8)
        x_step, y_step = self._width - stroke, (CAP - stroke) // 2
        for name, (x0, y0, x1, y1) in _SEGMENTS.items():
            left, right, top, bottom = x0 * x_step, x1 * x_step, y0 * y_step, y1 * y_step
            if y0 == y1:
                segment = mask[top : top + stroke, left + inset : right + stroke - inset]
            else:
                segment = mask[top + inset : bottom + stroke - inset, left : left + stroke]
            np.maximum(segment, 255 if name in _LIT[character] else self._unlit, out=segment)
        return mask

    def _slanted(self, mask: Pixels) -> Pixels:
        lean = self._slant * CAP
        shear = np.array(((1, -self._slant, lean), (0, 1, 0)), np.float32)
        return np.asarray(cv2.warpAffine(mask, shear, (mask.shape[1] + round(lean), CAP)), np.uint8)
