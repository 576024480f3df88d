"""Finds what misleads a detector on a page: dotted leaders, drop caps, and letters in boxes.

Such things are erased, and the lines are detected again. What is text among them is read apart.
"""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageDraw

from literatim.detection.base import Detection, Kind
from literatim.imaging.morphology import dilated, runs
from literatim.page.boxes import Box
from literatim.page.ink import Ink

# In thicknesses of the page's lines:
_DOT, _DOT_PITCH = 0.25, 0.95  # the most that a leader's dot measures, and from one to the next
_INITIAL = (1.25, 5.5)  # the heights of a drop cap
_CELL = (0.75, 2.8)  # the sides of a box that holds one letter
_MIN_LEADER, _MIN_CELLS = 7, 3
_MAX_DOTS = 12_000  # more are a halftone


class Clutter(NamedTuple):
    box: Box
    region: Detection | None = None  # if it is text


def find_clutter(ink: Ink) -> list[Clutter]:
    return [*_leaders(ink), *_initials(ink), *_combs(ink)]


def erased(image: Image.Image, clutter: Sequence[Clutter], ink: Ink) -> Image.Image:
    """Paint over each thing with the colour of the paper around it."""
    clean = image.copy()
    for box, _ in clutter:
        around = np.asarray(
            box.grown(ink.size / 2, ink.size / 2).as_ribbon(ink.axes).cut_from(image)
        )
        paper = np.median(around[::2, ::2].reshape(-1, 3), axis=0).astype(int).tolist()
        outline = box.grown(ink.scale, ink.scale).as_ribbon(ink.axes).outline
        ImageDraw.Draw(clean).polygon(outline.ravel().tolist(), tuple(paper[: len(image.mode)]))
    return clean


def _leaders(ink: Ink) -> Iterator[Clutter]:
    """Yield each long row of evenly spaced dots, with nothing close over or under them."""
    widths, heights = (ink.marks[:, 2:] - ink.marks[:, :2]).T
    is_round = np.abs(widths - heights) <= np.maximum(0.3 * heights, ink.scale)
    small = ink.marks[is_round & (np.maximum(widths, heights) < _DOT * ink.size)]
    if not _MIN_LEADER <= len(small) <= _MAX_DOTS:
        return
    rows: dict[int, list[list[Box]]] = defaultdict(list)  # chains, by the height of their last dot
    tolerance = max(0.06 * ink.size, ink.scale)
    for dot in sorted(Box(*corners) for corners in small.tolist()):
        level = round(dot.y / (2 * tolerance))
        near = (chain for at in (level - 1, level, level + 1) for chain in rows[at][-1:])
        if chain := next((c for c in near if _carries_on(c, dot, tolerance, ink)), None):
            chain.append(dot)
        else:
            rows[level].append([dot])
    for chain in itertools.chain(*rows.values()):
        if len(chain) >= _MIN_LEADER and not _is_bare(chain[0], ink):
            del chain[0]
        if len(chain) >= _MIN_LEADER:
            yield Clutter(Box.union(chain))


def _carries_on(chain: list[Box], dot: Box, tolerance: float, ink: Ink) -> bool:
    last = chain[-1]
    pitch = dot.x - last.x
    if abs(dot.y - last.y) > tolerance or not last.width < pitch < _DOT_PITCH * ink.size:
        return False
    is_even = len(chain) < 3 or abs(pitch - (last.x - chain[-2].x)) <= 1.5 * tolerance
    between = dot._replace(left=last.right + ink.scale, right=dot.left - ink.scale)
    is_clear = not ink.is_dark(between).any()
    return is_even and is_clear and _is_bare(dot._replace(left=last.right), ink)


def _is_bare(box: Box, ink: Ink) -> bool:
    top, bottom = box.top - 2 * ink.scale, box.bottom + 2 * ink.scale
    over = Box(box.left, top - 0.3 * ink.size, box.right, top)
    under = Box(box.left, bottom, box.right, bottom + 0.15 * ink.size)
    return not (ink.is_ink[ink.window(over)].any() or ink.is_ink[ink.window(under)].any())


def _initials(ink: Ink) -> Iterator[Clutter]:
    """Yield each lone, tall shape that has rows of small letters close on its right."""
    left, top, right, bottom = ink.marks.T
    heights, xs, ys = bottom - top, (left + right) / 2, (top + bottom) / 2
    is_tall = (heights > _INITIAL[0] * ink.size) & (heights < _INITIAL[1] * ink.size)
    for corners in ink.marks[is_tall & (right - left < 1.7 * heights)][:50].tolist():
        box = Box(*corners)
        is_level = (ys > box.top) & (ys < box.bottom) & (heights > 0.25 * ink.size)
        is_before = is_level & (xs > box.left - 0.8 * ink.size) & (xs < box.right)
        is_after = is_level & (xs >= box.right) & (left < box.right + 3 * ink.size)
        if is_before.sum() > 2 or is_after.sum() < 6 or heights[is_after].max() > 0.9 * ink.size:
            continue
        is_close = left[is_after].min() < box.right + 0.7 * ink.size
        is_solid = ink.is_dark(box).mean() > 0.12 and box.width > 0.12 * box.height
        if is_close and is_solid and np.ptp(ys[is_after]) > 0.6 * ink.size:
            cut = box.grown(0.15 * box.height, 0.15 * box.height).as_ribbon(ink.axes)
            yield Clutter(box, Detection(cut, 1, Kind.INITIAL, (box.as_ribbon(ink.axes),)))


def _combs(ink: Ink) -> Iterator[Clutter]:
    """Yield each row of equal boxes that hold a letter each."""
    widths, heights = (ink.marks[:, 2:] - ink.marks[:, :2]).T / ink.size
    may_be = (heights > _CELL[0]) & (heights < _CELL[1]) & (widths > _CELL[0])
    cells = [cell for frame in ink.marks[may_be].tolist() for cell in _cells_in(Box(*frame), ink)]
    rows: list[list[Box]] = []
    for cell in sorted(cells):
        if row := next((row for row in rows if _follows(row[-1], cell)), None):
            row.append(cell)
        else:
            rows.append([cell])
    for row in rows:
        if len(row) >= _MIN_CELLS and (region := _as_one_line(row, ink)):
            yield Clutter(Box.union(row).grown(0.2 * ink.size, 0.2 * ink.size), region)


def _cells_in(frame: Box, ink: Ink) -> Iterator[Box]:
    """Yield the inside of each box of a frame, which has a thin floor and thin walls."""
    is_dark = ink.is_dark(frame)
    floors, walls = (runs(dilated(is_dark, 1, axis).mean(axis=1 - axis) > 0.85) for axis in (0, 1))
    thin = 0.16 * ink.size / ink.scale + 3
    if not (0 < len(floors) <= 2 and len(walls) > 1) or np.diff([*floors, *walls]).max() > thin:
        return
    top = floors[0, 1] if len(floors) == 2 else 0
    for left, right in zip(walls[:-1, 1], walls[1:, 0], strict=True):
        inside = np.multiply((left, top, right, floors[-1, 0]), ink.scale) + frame[:2] * 2
        cell = Box(*inside.tolist())
        if 0.5 < cell.width / ink.size < _CELL[1] and cell.height > 0.7 * cell.width:
            yield cell


def _follows(cell: Box, following: Box) -> bool:
    is_alike = abs(cell.width - following.width) < 0.15 * cell.width + 2
    is_next = 0 < following.left - cell.right < 0.6 * cell.width
    return is_alike and is_next and abs(cell.y - following.y) < 0.2 * cell.height


def _as_one_line(cells: Sequence[Box], ink: Ink) -> Detection | None:
    """Make a region whose parts are the letters, each cut equally wide. An empty box is a space."""
    letters = [ink.box_of_ink(cell) for cell in cells]
    filled = [at for at, letter in enumerate(letters) if letter]
    if len(filled) < 2:
        return None
    found = list(filter(None, letters))
    band, widest = Box.union(found), max(letter.width for letter in found)
    if np.median([letter.width / letter.height for letter in found]) > 1.1:
        return None  # each holds more than a letter
    half = min(widest / 2 + 0.06 * band.height, cells[0].width / 2)
    top = max(band.top - 0.2 * band.height, cells[0].top)
    bottom = min(band.bottom + 0.2 * band.height, cells[0].bottom)
    own, parts = slice(filled[0], filled[-1] + 1), []
    for cell, letter in zip(cells[own], letters[own], strict=True):
        x = min(max((letter or cell).x, cell.left + half), cell.right - half)
        parts.append(Box(x - half, top, x + half, bottom).as_ribbon(ink.axes))
    whole = Box.union(cells[own])._replace(top=top, bottom=bottom)
    return Detection(whole.as_ribbon(ink.axes), 1, Kind.LINE, tuple(parts))
