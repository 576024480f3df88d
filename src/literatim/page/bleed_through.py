"""Removes the faint mirror image of the text on the back of a leaf."""

from collections.abc import Sequence

import numpy as np
from PIL import Image, ImageDraw

from literatim.detection.base import Detection
from literatim.imaging.morphology import closed, dilated
from literatim.page.boxes import Box
from literatim.page.ink import Ink
from literatim.recognition.crops import legibility
from literatim.results import Reading

_CLEARER = 1.0  # letters, by which one of the two ways must read better than the other
_DARKEST = 1.35  # times the darkness of the mirrored lines


def without_bleed_through(
    image: Image.Image, faint: Sequence[tuple[Detection, Reading, Reading]], ink: Ink
) -> Image.Image:
    """`faint` has each faint region, as it reads and as its mirror image reads.

    If some read better mirrored, all ink that faint is removed, but for what reads better as it is.
    """
    leads = [legibility(mirrored) - legibility(plain) for _, plain, mirrored in faint]
    boxes = [Box.around(region.ribbon, ink.axes) for region, *_ in faint]
    levels = [
        ink.darkness[ink.window(box)].max(initial=0)
        for box, lead, (*_, mirrored) in zip(boxes, leads, faint, strict=True)
        if lead > _CLEARER and legibility(mirrored) > 0
    ]
    if not levels or ink.is_light:
        return image
    grey = np.asarray(image.convert("L"))
    paper = closed(grey, max(round(ink.size / 2), 2))
    kept = Image.fromarray(
        dilated(dilated(paper - grey > _DARKEST * np.median(levels), 1, 0), 1, 1)
    )
    for (region, *_), lead in zip(faint, leads, strict=True):
        if lead < -_CLEARER:
            ImageDraw.Draw(kept).polygon(region.ribbon.outline.ravel().tolist(), 1)
    return Image.composite(image, Image.fromarray(paper).convert(image.mode), kept)
