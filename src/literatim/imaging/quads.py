"""Four-sided regions of a photo: cutting them out, their parts, and their order."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np
from PIL import Image

Point: TypeAlias = tuple[float, float]
Quad: TypeAlias = tuple[Point, Point, Point, Point]  # clockwise from the text's top left


def size_of(quad: Quad) -> tuple[float, float]:
    return math.dist(quad[0], quad[1]), math.dist(quad[0], quad[3])


def cut_out(image: Image.Image, quad: Quad) -> Image.Image:
    """Cut a region out and straighten it, at the photo's own scale."""
    width, height = (max(round(side), 1) for side in size_of(quad))
    corners = [coordinate for at in (0, 3, 2, 1) for coordinate in quad[at]]
    return image.transform((width, height), Image.Transform.QUAD, corners, Image.Resampling.BICUBIC)


def turned(quad: Quad, degrees: int) -> Quad:
    """The same region, named from the corner that is top left after a turn anticlockwise."""
    a, b, c, d = (quad[(at + degrees // 90) % 4] for at in range(4))
    return a, b, c, d


def part_of(quad: Quad, left: float, top: float, right: float, bottom: float) -> Quad:
    """Take a part of a region, by edges that run from 0 to 1."""
    corners = np.array(quad)

    def at(x: float, y: float) -> Point:
        weights = np.array(((1 - x) * (1 - y), x * (1 - y), x * y, (1 - x) * y))
        across, down = (weights @ corners).round(1).tolist()
        return across, down

    return at(left, top), at(right, top), at(right, bottom), at(left, bottom)


def reading_order(quads: Sequence[Quad]) -> list[int]:
    """Order regions row by row, along the slant that most of the text has."""
    if not quads:
        return []
    corners = np.array(quads)
    along = corners[:, 1] - corners[:, 0]
    slant = np.median(np.arctan2(along[:, 1], along[:, 0]))
    cos, sin = np.cos(slant), np.sin(slant)
    xs, ys = (corners.mean(1) @ np.array(((cos, -sin), (sin, cos)))).T
    heights = [size_of(quad)[1] for quad in quads]
    rows: list[list[int]] = []
    for number in np.argsort(ys, kind="stable").tolist():
        first = rows[-1][0] if rows else number
        if rows and ys[number] - ys[first] < min(heights[number], heights[first]) / 2:
            rows[-1].append(number)
        else:
            rows.append([number])
    return [number for row in rows for number in sorted(row, key=lambda n: xs[n])]
