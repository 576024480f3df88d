"""Sets glyphs in rows and on arcs, and keeps track of where each character went."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels
from literatim.synth.fonts.faces import CAP, Face

Floats: TypeAlias = NDArray[np.float32]


@dataclass(frozen=True)
class Ink:
    mask: Pixels
    quads: Floats  # (characters, 4, 2): corners in the mask, clockwise from the top left
    baseline: float

    def scaled(self, factor: float, stretch: float = 1) -> "Ink":
        height, width = self.mask.shape
        size = (max(1, round(width * factor * stretch)), max(1, round(height * factor)))
        mask = np.asarray(cv2.resize(self.mask, size, interpolation=cv2.INTER_LINEAR), np.uint8)
        quads = self.quads * np.array((factor * stretch, factor), np.float32)
        return Ink(mask, quads, self.baseline * factor)


@dataclass(frozen=True)
class Spacing:
    tracking: float = 0.0  # pixels added after each character
    word_gap: float = 1.0  # a space's width against the usual one
    bend: float = 0.0  # radians that the row turns through; positive arches upward
    initial: float = 1.0  # the size of the first character against the rest
    final: float = 1.0  # and of the last
    wobble: Sequence[float] = ()  # pixels that each character is lowered by
    kerning: float = 0.0  # the share of the slack between two letters that is taken up


def set_row(text: str, face: Face, spacing: Spacing) -> Ink:
    """One row of `text`, which starts and ends with ink. A space gets a box too."""
    masks, boxes = [], []
    pen = 0.0
    for number, character in enumerate(text):
        glyph = face.glyph(character)
        mask, left, top, advance = glyph.mask, glyph.left, glyph.top, glyph.advance
        if character == " ":
            advance = max(advance, 0.36 * CAP) * spacing.word_gap + abs(spacing.tracking)
            boxes.append((round(pen), -CAP // 2, round(pen + advance), 0))
        else:
            if spacing.kerning and number and text[number - 1 : number + 1].isalpha():
                pen -= spacing.kerning * face.slack(text[number - 1], character)
            grow = spacing.initial if number == 0 else 1
            if number == len(text) - 1:
                grow *= spacing.final
            if grow != 1:
                mask = np.asarray(cv2.resize(mask, None, fx=grow, fy=grow), np.uint8)
                left, top, advance = round(left * grow), round(top * grow), advance * grow
            x, y = round(pen + left), top + (round(spacing.wobble[number]) if spacing.wobble else 0)
            boxes.append((x, y, x + mask.shape[1], y + mask.shape[0]))
        masks.append(mask)
        pen += advance + spacing.tracking
    quads = np.array(boxes, np.float32)[:, _CORNERS]
    if spacing.bend:
        return _on_arc(masks, quads, pen / spacing.bend)
    left, top = min(box[0] for box in boxes), min(box[1] for box in boxes)
    right, bottom = max(box[2] for box in boxes), max(box[3] for box in boxes)
    canvas = np.zeros((bottom - top, right - left), np.uint8)
    for mask, (x0, y0, x1, y1) in zip(masks, boxes, strict=True):
        if mask.size:
            place = canvas[y0 - top : y1 - top, x0 - left : x1 - left]
            np.maximum(place, mask, out=place)
    return Ink(canvas, quads - np.array((left, top), np.float32), -top)


def stack(upper: Ink, lower: Ink, gap: int, align: float) -> Ink:
    """Two rows, `align`ed from 0 (left) to 1 (right)."""
    width = max(upper.mask.shape[1], lower.mask.shape[1])
    below = upper.mask.shape[0] + gap
    canvas = np.zeros((below + lower.mask.shape[0], width), np.uint8)
    quads = []
    for row, y in ((upper, 0), (lower, below)):
        x = round((width - row.mask.shape[1]) * align)
        paste(canvas, row.mask, x, y)
        quads.append(row.quads + np.array((x, y), np.float32))
    # The break between the rows is a character of the label: an empty box where row two starts.
    quads.insert(1, np.tile(quads[1][0, 0], (1, 4, 1)))
    return Ink(canvas, np.concatenate(quads), below + lower.baseline)


def paste(canvas: Pixels, mask: Pixels, x: int, y: int) -> None:
    """Add `mask` with its corner at (x, y). What falls outside is lost."""
    mask = mask[max(-y, 0) :, max(-x, 0) :]
    x, y = max(x, 0), max(y, 0)
    place = canvas[y : y + mask.shape[0], x : x + mask.shape[1]]
    np.maximum(place, mask[: place.shape[0], : place.shape[1]], out=place)


def _on_arc(masks: list[Pixels], quads: Floats, radius: float) -> Ink:
    """Turn each glyph, whole, about the centre of a circle through the baseline."""
    centres = (quads[:, 0, 0] + quads[:, 1, 0]) / 2
    # Inside a circle the tops of letters crowd together, so measure the arc along their middles.
    along = radius + CAP / 2 if radius < 0 else radius + CAP / 4
    angles = (centres - (centres[0] + centres[-1]) / 2) / along
    cos, sin = np.cos(angles)[:, None], np.sin(angles)[:, None]
    x, y = quads[:, :, 0] - centres[:, None], quads[:, :, 1] - radius
    turned = np.stack((x * cos - y * sin, x * sin + y * cos), axis=2).astype(np.float32)
    turned -= turned.min(axis=(0, 1))
    width, height = turned.max(axis=(0, 1))
    canvas = np.zeros((math.ceil(height), math.ceil(width)), np.uint8)
    lows, highs = turned.min(axis=1).astype(int).tolist(), turned.max(axis=1).astype(int).tolist()
    for mask, (x0, y0), angle, low, high in zip(
        masks, turned[:, 0].tolist(), angles.tolist(), lows, highs, strict=True
    ):
        if mask.size:
            c, s = math.cos(angle), math.sin(angle)
            matrix = np.array(((c, -s, x0 - low[0]), (s, c, y0 - low[1])))
            size = (high[0] - low[0] + 1, high[1] - low[1] + 1)
            paste(canvas, np.asarray(cv2.warpAffine(mask, matrix, size), np.uint8), *low)
    return Ink(canvas, turned, float(height))


_CORNERS = np.array(((0, 1), (2, 1), (2, 3), (0, 3)))
