"""The strip of an image that a line of text lies in, straight or bent."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from PIL import Image

Point: TypeAlias = tuple[float, float]
Quad: TypeAlias = tuple[Point, Point, Point, Point]  # clockwise from the text's top left
Points: TypeAlias = NDArray[np.float64]  # (count, 2)

_AS_GOOD_AS_LEVEL = 0.12  # thicknesses, by which an edge may rise or fall
_REDUCED_LATER = 56  # pixels of thickness, from which the finer interpolation is lost again
_LONG = 6  # thicknesses; a shorter ribbon is cut exactly, which costs little
_UNEVEN = 2.5  # the most by which a labelled ribbon's thickness varies


@dataclass(frozen=True, eq=False)
class Ribbon:
    """Two edges of as many points each, from the start of the text to its end."""

    top: Points
    bottom: Points

    @classmethod
    def of_box(cls, left: float, top: float, right: float, bottom: float) -> "Ribbon":
        return cls.of_quad(((left, top), (right, top), (right, bottom), (left, bottom)))

    @classmethod
    def of_quad(cls, corners: ArrayLike) -> "Ribbon":
        points = np.asarray(corners, np.float64)
        return cls(points[:2], points[:1:-1])

    @classmethod
    def along(cls, centre: Points, thickness: ArrayLike) -> "Ribbon":
        beside = np.concatenate((centre[:1], centre, centre[-1:]))
        down = _unit(beside[2:] - beside[:-2])[:, ::-1] * (-1, 1)
        half = down * np.reshape(thickness, (-1, 1)) / 2
        return cls(centre - half, centre + half)

    @classmethod
    def of_polygon(cls, polygon: Sequence[Point]) -> "Ribbon":
        """Take an outline that runs along the top and back, or else the rectangle around it."""
        points = np.asarray(polygon, np.float64)
        x, y = points.T
        if np.dot(x, np.roll(y, -1)) < np.dot(y, np.roll(x, -1)):  # anticlockwise
            points = points[::-1] if len(points) > 4 else np.roll(points[::-1], 1, axis=0)
        half, is_odd = divmod(len(points), 2)
        if not is_odd:
            ribbon = cls(points[:half], points[: half - 1 : -1])
            across = np.hypot(*(ribbon.top - ribbon.bottom).T)
            if half == 2 or across.max() <= _UNEVEN * across.min():
                return ribbon
        return cls.around(points, main_direction(points))

    @classmethod
    def around(cls, points: Points, direction: Points) -> "Ribbon":
        """The smallest rectangle in this direction that holds the points."""
        axes = axes_of(direction)
        turned = points @ axes.T
        box = cls.of_box(*turned.min(axis=0), *turned.max(axis=0))
        return cls(box.top @ axes, box.bottom @ axes)

    @classmethod
    def spanning(cls, parts: Sequence["Ribbon"]) -> "Ribbon":
        """The ribbon around some parts of one row."""
        if len(parts) == 1:
            return parts[0]
        direction = _unit(parts[-1].centre[-1] - parts[0].centre[0])
        return cls.around(np.concatenate([part.outline for part in parts]), direction)

    @cached_property
    def centre(self) -> Points:
        return (self.top + self.bottom) / 2

    @cached_property
    def _distances(self) -> list[float]:
        steps = itertools.starmap(math.dist, itertools.pairwise(self.centre.tolist()))
        return list(itertools.accumulate(steps, initial=0.0))

    @property
    def length(self) -> float:
        return self._distances[-1]

    @cached_property
    def thickness(self) -> float:
        return sum(map(math.dist, self.top.tolist(), self.bottom.tolist())) / len(self.top)

    @cached_property
    def direction(self) -> Points:
        return _unit(self.centre[-1] - self.centre[0])

    @property
    def outline(self) -> Points:
        return np.concatenate((self.top, self.bottom[::-1]))

    @property
    def quad(self) -> Quad:
        """Its corners, or if it is bent those of the rectangle around it."""
        straight = self if len(self.top) == 2 else self.around(self.outline, self.direction)
        a, b, c, d = ((x, y) for x, y in straight.outline.round(1).tolist())
        return a, b, c, d

    def mapped(self, matrix: ArrayLike) -> "Ribbon":
        """Apply an affine matrix (2, 3), or a homography (3, 3)."""
        rows = np.asarray(matrix, np.float64)
        points = np.stack((self.top, self.bottom)) @ rows[:, :2].T + rows[:, 2]
        return Ribbon(*(points if len(rows) == 2 else points[..., :2] / points[..., 2:]))

    def part(self, left: float, top: float, right: float, bottom: float) -> "Ribbon":
        """Take a part, by edges that run from 0 to 1. Beyond those, the ribbon goes straight on."""
        # A ribbon has so few points that plain floats are several times as quick as arrays.
        known = [each / max(self.length, 1e-9) for each in self._distances]
        rungs = np.concatenate((self.top, self.bottom), axis=1).tolist()
        upper, lower = [], []
        for place in (left, *(each for each in known[1:-1] if left < each < right), right):
            at = bisect.bisect_left(known, place, 1, len(known) - 1)
            share = (place - known[at - 1]) / max(known[at] - known[at - 1], 1e-9)
            x, y, u, v = (
                a + share * (b - a) for a, b in zip(rungs[at - 1], rungs[at], strict=True)
            )
            upper.append((x + top * (u - x), y + top * (v - y)))
            lower.append((x + bottom * (u - x), y + bottom * (v - y)))
        return Ribbon(np.array(upper), np.array(lower))

    def grown(self, ends: float, sides: float) -> "Ribbon":
        """Add margins, given in thicknesses. Negative ones shrink it."""
        more = ends * self.thickness / max(self.length, 1e-9)
        return self.part(-more, -sides, 1 + more, 1 + sides)

    def turned(self, degrees: int) -> "Ribbon":
        """The same region, as it runs once its crop has been turned anticlockwise."""
        if degrees % 180:
            return Ribbon.of_quad(np.roll(self.quad, -(degrees // 90), axis=0))
        return Ribbon(self.bottom[::-1], self.top[::-1]) if degrees % 360 else self

    def sheared_upright(self) -> "Ribbon":
        """The same band with vertical ends, as a sign has when it is seen from the side."""
        half = np.array((0, self.thickness / 2 / self.direction[0]))
        return Ribbon(self.centre - half, self.centre + half)

    def cut_from(self, image: Image.Image) -> Image.Image:
        """Cut it out and straighten it, at the image's own scale. The cut is always RGB."""
        box = self._as_level_box(image.size)
        cut = image.crop(box) if box else self._straightened(image)
        return cut if cut.mode == "RGB" else cut.convert("RGB")

    def _straightened(self, image: Image.Image) -> Image.Image:
        edges, height = list(map(round, self._distances)), max(round(self.thickness), 1)
        edges[-1] = max(edges[-1], 1)
        source, origin = _patch_around(self.outline, image)
        top, bottom = (self.top - origin).tolist(), (self.bottom - origin).tolist()
        mesh = [
            ((start, 0, end, height), (*top[at], *bottom[at], *bottom[at + 1], *top[at + 1]))
            for at, (start, end) in enumerate(itertools.pairwise(edges))
            if end > start
        ]
        size = (edges[-1], height)
        blend = Image.Resampling.BICUBIC if height < _REDUCED_LATER else Image.Resampling.BILINEAR
        return source.transform(size, Image.Transform.MESH, mesh, blend)

    def _as_level_box(self, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
        """The whole pixels that it covers, if it is long, nearly level, and inside the image."""
        if len(self.top) > 2 or self.length < _LONG * self.thickness:
            return None
        (a, b), (d, c) = self.top.tolist(), self.bottom.tolist()
        slack = _AS_GOOD_AS_LEVEL * (d[1] - a[1])
        slants = a[1] - b[1], d[1] - c[1], a[0] - d[0], b[0] - c[0]
        edges = a[0] + d[0], a[1] + b[1], b[0] + c[0], c[1] + d[1]
        left, top, right, bottom = (round(edge / 2) for edge in edges)
        is_inside = 0 <= left < right <= size[0] and 0 <= top < bottom <= size[1]
        return (left, top, right, bottom) if is_inside and max(map(abs, slants)) < slack else None


def _patch_around(points: Points, image: Image.Image) -> tuple[Image.Image, NDArray[np.intp]]:
    """An image that holds the points, and where its corner lies.

    Beyond the given image's edge, its last pixels go on: black would look like ink.
    """
    low, high = points.min(axis=0).astype(int) - 3, points.max(axis=0).astype(int) + 3
    if low.min() >= 0 and (high <= image.size).all():
        return image, np.zeros(2, np.intp)
    start = low.clip(0, np.subtract(image.size, 1))
    end = high.clip(start + 1, image.size)
    padding = np.transpose((start - low, high - end)).clip(0)
    patch = np.asarray(image.crop((*start.tolist(), *end.tolist())))
    padded = np.pad(patch, (*padding[::-1], (0, 0))[: patch.ndim], "edge")
    return Image.fromarray(padded), start - padding[:, 0]


def axes_of(direction: Points) -> Points:
    """A unit vector along a line of text, and the one that points down from it."""
    return np.array((direction, (-direction[1], direction[0])))


def main_direction(points: Points, weights: NDArray[np.float64] | None = None) -> Points:
    """The unit vector along which points spread most. It never points to the left."""
    weights = np.ones(len(points)) if weights is None else weights
    centred = points - weights @ points / weights.sum()
    (xx, xy), (_, yy) = ((centred.T * weights) @ centred).tolist()
    angle = math.atan2(2 * xy, xx - yy) / 2
    return np.array((math.cos(angle), math.sin(angle)))


def _unit(vectors: Points) -> Points:
    return vectors / np.maximum(np.hypot(vectors[..., :1], vectors[..., 1:]), 1e-9)


def usual_thickness(regions: Sequence[Ribbon]) -> float:
    """The median over the page's area of text, in which a thin row of dots counts for little."""
    sizes = np.array([region.thickness for region in regions])
    order, cap = np.argsort(sizes), np.quantile(sizes, 0.75)
    areas = np.cumsum([regions[at].length * min(sizes[at], cap) for at in order])
    return float(sizes[order[np.searchsorted(areas, areas[-1] / 2)]])
