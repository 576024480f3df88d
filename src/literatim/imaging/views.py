"""Other views of a crop, for test-time augmentation: wider, tighter, sheared, sloped or arched."""

import itertools
import math
from dataclasses import dataclass

import numpy as np
from PIL import Image

from literatim.imaging.margins import Box
from literatim.imaging.preprocessing import Preprocessed, Preprocessing

_WORKING_HEIGHT = 1.5  # in heights of the network's input; enough for a band to keep its detail
_PADDING = 0.3  # in heights of the crop, for views that reach beyond it
_ARCH_STRIPS = 6
_MAX_ASPECT = 300


@dataclass(frozen=True)
class View:
    """How to look at a crop. Lengths are in heights of the crop."""

    stretch: float = 1.0  # of the input's width
    margin: float = 0.0  # added above and below; negative for a tighter cut
    side_margin: float = 0.0
    shear: float = 0.0
    slope: float = 0.0  # by which a band falls from left to right; it fills the rest of the height
    arch: float = 0.0  # by which a band's middle rises
    lift: float = 0.0  # by which the cut moves up

    @property
    def band(self) -> float:
        """The height of what the view shows."""
        return 1 - abs(self.slope) - abs(self.arch) + 2 * self.margin

    @property
    def beyond(self) -> float:
        """How far it reaches past each side, so that no view cuts the first letter or the last."""
        return self.side_margin + abs(self.shear) * self.band / 2


def source_of(image: Image.Image, box: Box, height: int) -> Image.Image:
    """Copy the part of an image that views are made from, reduced if it is large."""
    left, top, right, bottom = box
    factor = max(int((bottom - top) / (_WORKING_HEIGHT * height)), 1)
    whole = (math.floor(left), math.floor(top), math.ceil(right), math.ceil(bottom))
    return image.reduce(factor, whole) if factor > 1 else image.crop(whole)


class Viewer:
    """Renders views of `source`, which shows `box` of the original image."""

    def __init__(self, source: Image.Image, box: Box, preprocessing: Preprocessing) -> None:
        self._box, self._preprocessing = box, preprocessing
        self._height = round(_WORKING_HEIGHT * preprocessing.height)
        self._aspect = min((box[2] - box[0]) / (box[3] - box[1]), _MAX_ASPECT)
        self._width = max(round(self._aspect * self._height), 1)
        resized = source.resize((self._width, self._height), Image.Resampling.BICUBIC)
        self._pad = math.ceil(_PADDING * self._height)
        rows, columns = (
            np.arange(-self._pad, size + self._pad).clip(0, size - 1)
            for size in (self._height, self._width)
        )
        self._padded = Image.fromarray(np.asarray(resized).take(rows, 0).take(columns, 1))

    def render(self, view: View) -> Preprocessed:
        aspect = (self._aspect + 2 * view.beyond) / view.band
        width = self._preprocessing.width_for(aspect, view.stretch)
        height, strips = self._preprocessing.height, _ARCH_STRIPS if view.arch else 1
        mesh = []
        for start, end in itertools.pairwise(width * n // strips for n in range(strips + 1)):
            top_left, bottom_left = self._edge(view, start / width)
            top_right, bottom_right = self._edge(view, end / width)
            corners = (*top_left, *bottom_left, *bottom_right, *top_right)
            mesh.append(((start, 0, end, height), corners))
        pixels = self._padded.transform(
            (width, height), Image.Transform.MESH, mesh, Image.Resampling.BILINEAR
        )
        left, top, right, bottom = self._box
        reach = view.beyond * (bottom - top)
        return Preprocessed(np.asarray(pixels), (left - reach, top, right + reach, bottom))

    def _edge(self, view: View, across: float) -> tuple[tuple[float, float], tuple[float, float]]:
        """Locate the band's top and bottom in the padded image, from 0 to 1 across it."""
        centred = 2 * across - 1
        middle = 0.5 - view.lift + view.slope * centred / 2 + view.arch * (centred**2 - 0.5)
        x = self._pad + across * self._width + centred * view.beyond * self._height
        y, half = self._pad + middle * self._height, view.band * self._height / 2
        return (x + view.shear * half, y - half), (x - view.shear * half, y + half)
