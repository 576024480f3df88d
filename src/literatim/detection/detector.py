"""Finds lines of text with our own detector, at every size and in an image of any extent."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np
from PIL import Image

from literatim._util.deadline import check_deadline
from literatim._util.threads import SERIAL, Executor
from literatim.detection.base import Detection
from literatim.detection.cores import GRID, STRIDE, THICKEST, UNIT_THICKNESS
from literatim.detection.tracing import CoreMaps, Plane
from literatim.errors import ModelError
from literatim.imaging.ribbons import Ribbon, usual_thickness
from literatim.models.config import GRAPH, ModelConfig
from literatim.models.session import open_session

_TILE = (768, 1280)  # the most pixels along an image's longer side, and along the other
_OVERLAP = 32
_STEP = 3  # from one level of the pyramid to the next
_HANDOVER = (9.0, 12.0)  # thicknesses in a coarser level's pixels, over which it takes over
_SURE, _MANY = 0.6, 8  # a region's score; and how many such make a page of text
_LARGE, _BEST = 62, 30  # thicknesses of regions: from which they are found again, and at which
_PLAIN = 6  # grey levels, within which a cell of the grid is blank

_Tile: TypeAlias = tuple[int, int, int, int]  # left, top, right and bottom


class _PyramidLevel:
    """An image of the pyramid, with the maps that its tiles fill in."""

    def __init__(self, image: Image.Image) -> None:
        self.image = image
        self._width, self._height = (-(-side // GRID) * GRID for side in image.size)
        size = (self._height // STRIDE, self._width // STRIDE)
        self.cores, self.thickness = np.zeros(size, np.float32), np.ones(size, np.float32)
        pixels = np.asarray(image)
        padding = (0, self._height - image.height), (0, self._width - image.width), (0, 0)
        self.pixels = np.pad(pixels, padding[: pixels.ndim], "edge")

    def inked_part(self, tile: _Tile) -> _Tile | None:
        """A tile less its blank margins, or None if all of it is blank."""
        left, top, right, bottom = tile
        pixels = self.pixels[top:bottom, left:right]
        bands = pixels.reshape(len(pixels) // GRID, GRID, -1)
        lightest, darkest = (
            each.reshape(len(bands), (right - left) // GRID, -1)
            for each in (bands.max(axis=1), bands.min(axis=1))
        )
        rows, columns = np.nonzero(lightest.max(axis=2) - darkest.min(axis=2) >= _PLAIN)
        if not len(rows):
            return None
        # A core reaches beyond its letters' edges, as in the middle of a very bold one.
        x, y = (GRID * max(int(each.min()) - 1, 0) for each in (columns, rows))
        width, height = (GRID * (int(each.max()) + 2) for each in (columns, rows))
        return left + x, top + y, min(left + width, right), min(top + height, bottom)

    def tiles(self) -> list[_Tile]:
        return _tiles(self._width, self._height)

    def planes(self) -> tuple[Plane, Plane]:
        inside = np.s_[: -(-self.image.height // STRIDE), : -(-self.image.width // STRIDE)]
        return self.cores[inside], self.thickness[inside]


class CoreDetector:
    """Tiles and levels are joined as maps, so no line is lost or doubled between them."""

    def __init__(self, folder: Path, device: str) -> None:
        if not ModelConfig.load(folder).capabilities.detects:
            raise ModelError(f"{folder}: this is a recogniser, and no detector; give it as --model")
        self._session = open_session(folder / GRAPH, device=device, keeps_memory=False)

    def find(self, image: Image.Image, executor: Executor = SERIAL) -> list[Detection]:
        found = self._maps(image, executor).lines()
        sure = [each.ribbon for each in found if each.score > _SURE]
        if len(sure) < _MANY or (usual := usual_thickness(sure)) < _LARGE:
            return found
        # Large type falls between two levels, or is drowned by the edges of its own strokes.
        factor = round(usual / _BEST)
        shift = (factor, 0, 0), (0, factor, 0)
        coarse = self._maps(image.reduce(factor), executor).lines()
        large = [replace(each, ribbon=each.ribbon.mapped(shift)) for each in coarse]
        return _with_small_lines(large, found, 0.45 * usual)

    def _maps(self, image: Image.Image, executor: Executor) -> CoreMaps:
        """Run the network on each level of a pyramid. Each adds the text too large for the last."""
        levels = [_PyramidLevel(image)]
        while min(levels[-1].image.size) >= 0.8 * THICKEST:
            levels.append(_PyramidLevel(levels[-1].image.reduce(_STEP)))
        tiles = [(level, tile) for level in levels for tile in level.tiles()]
        list(executor.map(lambda job: self._fill(*job), tiles, ahead=len(tiles)))
        maps = CoreMaps(*levels[0].planes())
        for number, level in enumerate(levels[1:], 1):
            cores, thickness = level.planes()
            cores *= ((thickness - _HANDOVER[0]) / (_HANDOVER[1] - _HANDOVER[0])).clip(0, 1)
            maps.add_coarser(CoreMaps(cores, _STEP**number * thickness), _STEP**number)
        return maps

    def _fill(self, level: _PyramidLevel, tile: _Tile) -> None:
        """Run the network on a tile and what lies around it, less what is blank."""
        check_deadline()
        if not (inked := level.inked_part(tile)):
            return
        left, top, right, bottom = inked
        x, y = max(left - _OVERLAP, 0), max(top - _OVERLAP, 0)
        pixels = level.pixels[y : bottom + _OVERLAP, x : right + _OVERLAP]
        if pixels.ndim == 2:
            pixels = np.asarray(Image.fromarray(pixels).convert("RGB"))
        outputs = self._session.run(None, {"pixels": np.ascontiguousarray(pixels[None])})[0][0]
        logits, logs = outputs[:, _cells(top - y, bottom - y), _cells(left - x, right - x)]
        thickness = UNIT_THICKNESS * np.exp(logs.clip(-2, 2))
        fading = ((1.25 * THICKEST - thickness) / (0.25 * THICKEST)).clip(0, 1)
        place = _cells(top, bottom), _cells(left, right)
        level.cores[place], level.thickness[place] = (
            (0.5 + 0.5 * np.tanh(logits / 2)) * fading,
            thickness,
        )


def _cells(start: int, end: int) -> slice:
    return slice(start // STRIDE, end // STRIDE)


def _with_small_lines(
    large: list[Detection], fine: list[Detection], limit: float
) -> list[Detection]:
    """Take lines that are thicker than `limit` from a reduced image, and the others from `fine`."""
    kept = [each for each in large if each.ribbon.thickness >= limit]
    outlines = (each.ribbon.outline for each in kept if each.score > _SURE)
    low, high = np.reshape([(o.min(axis=0), o.max(axis=0)) for o in outlines], (-1, 2, 2)).swapaxes(
        0, 1
    )

    def is_free(line: Ribbon) -> bool:
        middle = line.centre.mean(axis=0)
        return not ((low < middle) & (middle < high)).all(axis=1).any()

    return kept + [
        each for each in fine if each.ribbon.thickness < 2 * limit and is_free(each.ribbon)
    ]


def _tiles(width: int, height: int) -> list[_Tile]:
    """Divide an area evenly, at multiples of the grid. Threads share the tiles."""

    def spans(side: int, most: int) -> Iterator[tuple[int, int]]:
        count = -(-side // most)
        return itertools.pairwise(side // GRID * n // count * GRID for n in range(count + 1))

    across, down = _TILE if width >= height else _TILE[::-1]
    return [
        (left, top, right, bottom)
        for (top, bottom), (left, right) in itertools.product(
            spans(height, down), spans(width, across)
        )
    ]
