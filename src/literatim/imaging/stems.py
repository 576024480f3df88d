"""Gives room to a crop that was cut exactly to its ink.

The network can't tell how many stems an edge hides, and reads `tall` as `talll`.
"""

import numpy as np
from PIL import Image, ImageOps

from literatim.imaging.load import Pixels

_LEVELS = 8  # grey levels that count as one
_PLAIN = 0.3  # the share of pixels that have the ground's very colour, in print that is clean
_INK = 60  # grey levels from the ground
_STEM, _GAP = 0.55, 0.1  # the shares of a column that are ink, in a stem and beside one
_MOST_INK = (0.35, 0.62)  # on a dark ground, which may really be bold ink, and on a light one
_EDGE = 3  # columns of the thumbnail; the outermost may be a stem's faint rim
_WIDEST_STEM, _ROOM = 0.6, 0.15  # heights


def with_room(image: Image.Image, thumbnail: Pixels) -> tuple[Image.Image, int] | None:
    """Frame clean print that has a stem at its edge. Returns it with the frame's width."""
    grey = thumbnail[:, :, 1] // _LEVELS
    counts = np.bincount(grey.ravel())
    if counts.max() < _PLAIN * grey.size:
        return None
    level, reach = counts.argmax(), round(_WIDEST_STEM * len(grey))
    is_ink = np.abs(grey.astype(np.int16) - level) > _INK // _LEVELS
    shares = is_ink.mean(axis=0)
    sides = shares[:reach], shares[: -reach - 1 : -1]
    has_stem = any(side[:_EDGE].max() > _STEM and side.min() < _GAP for side in sides)
    is_cut_to_ink = is_ink[0].any() and is_ink[-1].any()
    has_letters = ((shares > _GAP) & (shares < 1 - _GAP)).mean() > _GAP  # and not just stripes
    if not (
        has_stem
        and is_cut_to_ink
        and has_letters
        and shares.mean() < _MOST_INK[int(level * _LEVELS > 127)]
    ):
        return None
    ground = np.median(thumbnail[grey == level], axis=0).astype(int).tolist()
    room = max(round(_ROOM * image.height), 1)
    return ImageOps.expand(image, room, tuple(ground)), room
