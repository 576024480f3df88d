"""A crop becomes the network's input, by rules that look at that crop alone."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from literatim.imaging.load import Pixels
from literatim.imaging.margins import Box, content_box, is_one_mark


@dataclass(frozen=True)
class Preprocessed:
    pixels: Pixels  # (height, width, 3)
    box: Box  # the part of the crop that `pixels` shows
    is_straightened: bool = False  # it was cut along its text, so that neither slopes nor bends


@dataclass(frozen=True)
class Preprocessing:
    """How a crop becomes the network's input. It is stored with the weights."""

    height: int = 32
    widths: tuple[int, ...] = (48, 64, 80, 96, 112, 128, 160, 192, 224, 256, 320)
    # Text is drawn wider than it is, so that a narrow letter still spans two frames.
    stretch: float = 1.25
    # Squat crops hold slanted or curved words, which need more frames than their shape suggests.
    extra_width: int = 32
    # As PARSeq's authors do: the whole crop at the one width, whatever its shape, and bicubic.
    fixed: bool = False

    def __post_init__(self) -> None:
        if self.fixed:
            if len(self.widths) != 1 or not all(0 < s <= 4096 for s in (self.height, *self.widths)):
                raise ValueError("a fixed size is a height and one width, each from 1 to 4096")
            return
        steps = (self.height, *self.widths)
        if not self.widths or any(size < 16 or size % 16 for size in steps):
            raise ValueError("height and widths must be multiples of 16")
        if sorted(self.widths) != list(self.widths) or self.widths[-1] < 128 or self.stretch <= 0:
            raise ValueError("widths must rise to 128 or more, and stretch must be positive")

    def apply(self, image: Image.Image) -> Preprocessed:
        """Trim empty margins and resize. A long line comes out wider than any of `widths`."""
        box = (0.0, 0.0, float(image.width), float(image.height))
        if self.fixed:
            size = (self.widths[0], self.height)
            return Preprocessed(np.asarray(image.resize(size, Image.Resampling.BICUBIC)), box)
        pixels = self._resize(image, box)
        if inner := content_box(pixels, image.size):
            trimmed = self._resize(image, inner)
            # Only its place in the crop tells a dash from an underscore or a dot.
            if not is_one_mark(trimmed):
                return Preprocessed(trimmed, inner)
        return Preprocessed(pixels, box)

    def width_for(self, aspect: float, stretch: float = 1.0) -> int:
        """Choose the input's width for a crop of this shape, and `stretch` times the usual."""
        natural = self.height * aspect
        wanted = stretch * max(natural + self.extra_width, natural * self.stretch)
        if wanted > 1.1 * self.widths[-1]:
            return self.height * math.ceil(min(wanted / self.height, _MAX_HEIGHTS))
        return min(self.widths, key=lambda width: abs(width - wanted))

    def _resize(self, image: Image.Image, box: Box) -> Pixels:
        left, top, right, bottom = box
        width = self.width_for(aspect := (right - left) / (bottom - top))
        if width > self.widths[-1]:
            # Crowded letters share frames, and one of a double is lost. Roomy ones waste time.
            pitch = _stem_pitch(image, box) * width / (right - left)
            width = self.width_for(aspect, min(max(_PITCH / pitch, _NARROWEST), _WIDEST))
        size = (width, self.height)
        return np.asarray(image.resize(size, Image.Resampling.BILINEAR, box, reducing_gap=2.0))


def _stem_pitch(image: Image.Image, box: Box) -> float:
    """The usual distance in pixels from one stroke to the next, along the middle of a line."""
    left, top, right, bottom = box
    middle = int(top + 0.55 * (bottom - top))
    row = np.asarray(image.crop((int(left), middle, int(right), middle + 1)).convert("L"))[0]
    edges = np.flatnonzero(np.diff(row > (int(row.min()) + 2 * row.mean() + int(row.max())) / 4))
    if len(edges) < 8:
        return math.inf
    pitches = np.sort(edges[2:] - edges[:-2])
    return float(pitches[: 3 * len(pitches) // 4].mean())  # the rest span spaces


_PITCH = 8.5  # pixels of input from one stroke to the next, which a long line is scaled to
_NARROWEST, _WIDEST = 0.85, 1.4  # times the usual width
_MAX_HEIGHTS = 400  # bounds the work when trimming leaves a sliver
