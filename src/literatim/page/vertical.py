"""Letters that stand upright, one below the other, as on containers and shop signs."""

import itertools
from collections.abc import Sequence

import numpy as np
from PIL import Image

from literatim.detection.base import Detection
from literatim.imaging.ribbons import Ribbon, axes_of

_STEEP = 0.8  # the sine of the angle from which a region runs down, and not across
_LONG = 1.4  # thicknesses
_ABOVE, _BELOW = 0.15, 0.3  # room around a letter, in its usual height
_INK = 0.3  # of the way from the ground to the usual ink, from which a row holds a letter


def is_vertical(ribbon: Ribbon) -> bool:
    return abs(ribbon.direction[1]) > _STEEP and ribbon.length > _LONG * ribbon.thickness


def downwards(ribbon: Ribbon) -> Ribbon:
    return ribbon.turned(180) if ribbon.direction[1] < 0 else ribbon


def with_whole_columns(regions: Sequence[Detection]) -> list[Detection]:
    """Join each vertical region with the pieces and lone letters that carry it on."""
    left = sorted(regions, key=lambda each: each.ribbon.length * is_vertical(each.ribbon))
    joined = []
    while left and is_vertical(left[-1].ribbon):
        column = left.pop()
        while more := next(
            (
                each
                for each in left
                if _carries_on(column.ribbon, each.ribbon) and not _is_in_a_row(each, regions)
            ),
            None,
        ):
            left.remove(more)
            points = np.concatenate((column.ribbon.outline, more.ribbon.outline))
            column = Detection(Ribbon.around(points, column.ribbon.direction), column.score)
        joined.append(column)
    return joined + left


def _is_in_a_row(letter: Detection, regions: Sequence[Detection]) -> bool:
    """Whether several other pieces of text stand level with a lone letter, as in a table."""
    y, size = letter.ribbon.centre[:, 1].mean(), letter.ribbon.thickness
    level = (each.ribbon for each in regions if not is_vertical(each.ribbon))
    return sum(abs(other.centre[:, 1].mean() - y) < 0.3 * size for other in level) > 2


def _carries_on(column: Ribbon, other: Ribbon) -> bool:
    size = column.thickness
    if not (
        0.7 < other.thickness / size < 1.4 and (is_vertical(other) or other.length < _LONG * size)
    ):
        return False
    along, across = axes_of(column.direction) @ (other.outline - column.centre[0]).T
    gap = max(along.min() - column.length, -along.max())
    return bool(abs(across.mean()) < 0.3 * size and gap < 0.7 * size)


def as_row(column: Image.Image) -> Image.Image | None:
    """Cut an upright column into its letters, and set them side by side."""
    pixels = np.asarray(column, np.float32)
    height, width = pixels.shape[:2]
    rim = max(width // 10, 1)
    # Each row is measured against its own sides, since light and paint vary along a column.
    ground = np.median(np.concatenate((pixels[:, :rim], pixels[:, -rim:]), axis=1), axis=1)
    apart = np.abs(pixels - ground[:, None]).mean(axis=2)
    apart = np.abs(apart - np.quantile(apart, 0.15, axis=0))  # less ribs, which run all the way
    profile = np.quantile(apart, 0.95, axis=1)
    low, high = np.quantile(profile, (0.03, 0.7))
    edges = np.flatnonzero(
        np.diff(profile > low + _INK * (high - low), prepend=False, append=False)
    )
    letters = _letters(edges.reshape(-1, 2).tolist(), width)
    if len(letters) < 2:
        return None
    size = float(np.median([end - start for start, end in letters]))
    bounds = [0, *((a[1] + b[0]) // 2 for a, b in itertools.pairwise(letters)), height]
    cells = []
    for (start, end), (least, most) in zip(letters, itertools.pairwise(bounds), strict=True):
        # A letter that is taller than the rest hangs below the line, as J and Q do.
        top = min(start, (start + end - size) / 2) - _ABOVE * size
        rows = np.arange(round((_ABOVE + 1 + _BELOW) * size)) + round(top)
        own = rows.clip(least, most - 1)
        cell = np.where((own == rows)[:, None, None], pixels[own], ground[own, None])
        inked = np.flatnonzero(apart[start:end].max(axis=0) > low + 0.5 * (high - low))
        left, right = (inked[0], inked[-1] + 1) if len(inked) else (0, width)
        margin = round(0.12 * size)
        cells.append(cell[:, max(left - margin, 0) : right + margin])
    return Image.fromarray(np.concatenate(cells, axis=1).astype(np.uint8))


def _letters(runs: list[list[int]], width: int) -> list[tuple[int, int]]:
    """Drop specks, join a letter's parts, and divide letters that touch."""
    sizes = [end - start for start, end in runs if 0.4 * width < end - start < 1.3 * width]
    usual = float(np.median(sizes)) if sizes else 0.75 * width
    whole: list[list[int]] = []
    for start, end in runs:
        if whole and end - whole[-1][0] < 1.15 * usual:
            whole[-1][1] = end
        else:
            whole.append([start, end])
    letters: list[tuple[int, int]] = []
    for start, end in whole:
        # Where letters touch, it is mostly a tail that reaches down, so each lasts until the next.
        count = round((end - start) / (1.05 * usual))
        tops = np.linspace(start, end - min(usual, (end - start) / max(count, 1)), count)
        letters += itertools.pairwise([*tops.round().astype(int).tolist(), end])
    return letters
