"""The ways in which the text of a region may run."""

from collections.abc import Iterator
from typing import NamedTuple

from PIL import Image

from literatim.imaging.ribbons import Ribbon
from literatim.page.vertical import as_row, downwards, is_vertical

_SLOPED = 0.12  # the sine of the angle from which a line's stems may be vertical, or square to it


class Orientation(NamedTuple):
    """A region, cut out so that its text would run from left to right."""

    crop: Image.Image
    ribbon: Ribbon
    is_stacked: bool = False


def orientations(image: Image.Image, ribbon: Ribbon) -> Iterator[Orientation]:
    """A sloped line is turned or sheared. A vertical one runs down, up, or in upright letters."""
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
