"""A picture that lines of text are written on, and that remembers where each went."""

from dataclasses import dataclass, field
from typing import TypeAlias

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.imaging.ribbons import Ribbon
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.layout import Spacing, paste, set_row

Colour: TypeAlias = tuple[float, float, float]


@dataclass(frozen=True)
class Lettering:
    """Ink, with the lines that it makes."""

    mask: Pixels
    lines: list[Ribbon]
    baseline: float = 0.0

    @classmethod
    def row(cls, text: str, face: Face, spacing: Spacing, by_word: bool = False) -> "Lettering":
        """One row, as a line or as a line for each word. It is at least as thick as a capital."""
        ink, lines, start = set_row(text, face, spacing), [], 0
        for part in text.split(" ") if by_word else [text]:
            quads, start = ink.quads[start : start + len(part)], start + len(part) + 1
            if spacing.bend:
                ends = (quads[0, 0] + quads[0, 3]) / 2, (quads[-1, 1] + quads[-1, 2]) / 2
                centre = np.array((ends[0], *quads[1:-1].mean(axis=1), ends[1]), np.float64)
                lines.append(Ribbon.along(centre, 1.08 * CAP))
            else:
                (left, top), (right, bottom) = quads.min(axis=(0, 1)), quads.max(axis=(0, 1))
                top, bottom = min(top, ink.baseline - CAP), max(bottom, ink.baseline)
                lines.append(Ribbon.of_box(left, top, right, bottom))
        return cls(ink.mask, lines, ink.baseline)

    @classmethod
    def column(cls, text: str, face: Face, gap: int) -> "Lettering":
        """Upright letters, one below the other. A space is a wider gap."""
        masks = [face.glyph(character).mask for character in text]
        width, top = max(mask.shape[1] for mask in masks), 0
        heights = [mask.shape[0] or CAP // 2 for mask in masks]
        column = np.zeros((sum(heights) + gap * (len(text) - 1), width), np.uint8)
        for mask, height in zip(masks, heights, strict=True):
            paste(column, mask, (width - mask.shape[1]) // 2, top)
            top += height + gap
        centre = np.array(((width / 2, 0), (width / 2, len(column))))
        return cls(column, [Ribbon.along(centre, max(width, CAP))])

    @classmethod
    def block(cls, rows: list["Lettering"], gap: int, margin: int, align: float) -> "Lettering":
        """Rows below each other, aligned from 0 (left) to 1 (right)."""
        width = max(row.mask.shape[1] for row in rows)
        height = sum(len(row.mask) + gap for row in rows) - gap
        mask, lines, y = np.zeros((height + 2 * margin, width + 2 * margin), np.uint8), [], margin
        for row in rows:
            x = margin + round(align * (width - row.mask.shape[1]))
            paste(mask, row.mask, x, y)
            lines += [line.mapped(((1, 0, x), (0, 1, y))) for line in row.lines]
            y += len(row.mask) + gap
        return cls(mask, lines)

    def scaled(self, factor: float, stretch: float = 1) -> "Lettering":
        height, width = self.mask.shape
        size = max(round(width * factor * stretch), 1), max(round(height * factor), 1)
        mask = np.asarray(cv2.resize(self.mask, size, interpolation=cv2.INTER_AREA), np.uint8)
        matrix = ((size[0] / width, 0, 0), (0, size[1] / height, 0))
        return Lettering(mask, [line.mapped(matrix) for line in self.lines], self.baseline * factor)


@dataclass
class Canvas:
    pixels: Pixels
    lines: list[Ribbon] = field(default_factory=list)
    unlabelled: list[Ribbon] = field(default_factory=list)  # neither text nor ground

    def write(self, lettering: Lettering, x: int, y: int, colour: Colour) -> None:
        self.stamp(lettering.mask, x, y, colour)
        self.lines += [line.mapped(((1, 0, x), (0, 1, y))) for line in lettering.lines]

    def stamp(self, mask: Pixels, x: int, y: int, paint: Colour | Pixels) -> None:
        """Paint through a mask whose corner is at (x, y). What falls outside is lost."""
        height, width = self.pixels.shape[:2]
        inside = np.s_[max(-y, 0) : max(height - y, 0), max(-x, 0) : max(width - x, 0)]
        cover = mask[inside][:, :, None] * np.float32(1 / 255)
        place = self.pixels[max(y, 0) :, max(x, 0) :][: cover.shape[0], : cover.shape[1]]
        colour = paint[inside] if isinstance(paint, np.ndarray) else paint
        place[:] = place + (np.asarray(colour, np.float32) - place) * cover

    def rectangle(self, box: tuple[float, ...], colour: Colour, thickness: int = 1) -> None:
        """Draw a frame, a rule, or with a negative `thickness` a filled box."""
        left, top, right, bottom = map(round, box)
        cv2.rectangle(self.pixels, (left, top), (right, bottom), colour, thickness)
