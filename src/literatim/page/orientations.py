"""The ways in which the text of a region may run."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from PIL import Image, ImageOps

from literatim.detection.base import Detection
from literatim.imaging.ribbons import Ribbon
from literatim.page.vertical import as_row, downwards, is_vertical

_SLOPED = 0.12  # the sine of the angle from which a line's stems may be vertical, or square to it


class Orientation(NamedTuple):
    """A region, cut out so that its text would run from left to right."""

    crop: Image.Image
    ribbon: Ribbon
    is_stacked: bool = False


def orientations(image: Image.Image, region: Detection) -> Iterator[Orientation]:
    """A sloped line is turned or sheared. A vertical one runs down, up, or in upright letters."""
    ribbon = region.ribbon
    if region.parts:
        yield Orientation(
            _side_by_side([part.cut_from(image) for part in region.parts], ribbon), ribbon
        )
        return
    if not is_vertical(ribbon):
        yield Orientation(ribbon.cut_from(image), ribbon)
        if _SLOPED < abs(ribbon.direction[1]) < ribbon.direction[0]:
            sheared = ribbon.sheared_upright()
            yield Orientation(sheared.cut_from(image), sheared)
        return
    down = downwards(ribbon)
    crop = down.cut_from(image)
    if row := as_row(crop.transpose(Image.Transpose.ROTATE_270)):
        yield Orientation(row, down, is_stacked=True)
    yield Orientation(crop, down)
    yield Orientation(crop.transpose(Image.Transpose.ROTATE_180), down.turned(180))


def _side_by_side(parts: list[Image.Image], whole: Ribbon) -> Image.Image:
    """Join the parts in a row, on plain paper as high as the whole region."""
    row = np.concatenate([np.asarray(part.resize(parts[0].size)) for part in parts], axis=1)
    margin = max(round((whole.thickness - len(row)) / 2), 0)
    paper = np.quantile(row.reshape(-1, 3), 0.8, axis=0).astype(int).tolist()
    return ImageOps.expand(Image.fromarray(row), margin, tuple(paper))
