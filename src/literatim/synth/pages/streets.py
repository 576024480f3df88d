"""Draws scenes for the detector: signs and lettering among things that are no text."""

import math
import random

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.camera import CameraView
from literatim.synth.effects.paint import paint
from literatim.synth.effects.shapes import emblem
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.layout import Spacing
from literatim.synth.fonts.lettering import DotMatrix, SevenSegment, Stencil
from literatim.synth.pages.canvas import Canvas, Colour, Lettering
from literatim.synth.strings.general import Strings, fill

_TEXT_FREE, _COLUMNS = 0.15, 0.14  # of scenes, and of signs
_SERIALS = ("AAAA######", "AAAA #######", "AAAA ###### #", "XXXXXX", "XXX", "####")


class StreetRenderer:
    """Each word of a sign is a line of its own, as in the public sets of scenes."""

    def __init__(self, materials: Materials, rng: random.Random, side: int = 320) -> None:
        self._materials, self._rng, self._side = materials, rng, side
        self._strings = Strings(materials.words, 0.3, rng)

    def draw(self) -> Canvas:
        rng, side = self._rng, self._side
        ground = self._materials.textures.patch(rng, side, side).transpose(1, 2, 0)
        if rng.random() < 0.3:  # a wall
            ground = (ground - ground.mean()) * rng.uniform(0.05, 0.4) + self._colour()
        canvas = Canvas(ground.clip(0, 255).astype(np.uint8, order="C"))
        for _ in range(rng.choice((0, 1, 2, 4))):
            self._clutter(canvas)
        taken = np.zeros((side, side), np.bool_)
        for _ in range(0 if rng.random() < _TEXT_FREE else rng.randint(3, 9)):
            if sign := self._sign():
                self._place(canvas, sign, taken)
        return canvas

    def _sign(self) -> Lettering | None:
        rng, strings = self._rng, self._strings
        texts = [strings.draw() for _ in range(rng.choice((1, 1, 1, 2, 2, 3, 4)))]
        kind, margin = rng.random(), rng.randint(5, 30)
        if kind < _COLUMNS:
            texts = [fill(rng.choice(_SERIALS), rng) if rng.random() < 0.6 else strings.word()]
        if kind < 0.26:
            texts = [text.upper() for text in texts]
        if not (face := self._materials.fonts.pick(rng, "".join(texts))):
            return None
        if kind < _COLUMNS:
            column = Lettering.column(texts[0], face, round(rng.triangular(2, 24, 8)))
            return Lettering.block([column], 0, margin, 0)
        if kind > 0.98:
            face, texts = SevenSegment(rng), [strings.display()]
        elif kind > 0.94:
            face = rng.choice((DotMatrix, Stencil))(face, rng)
        rows: list[Lettering] = []
        for text in texts:
            tracking = rng.choice((0, 0, rng.uniform(-1, 5), rng.uniform(0, 14)))
            is_bent = kind < 0.26 and len(text) > 3 and not rows
            bend = is_bent * rng.uniform(0.3, 1) * min(0.35 * len(text), 3) * rng.choice((1, 1, -1))
            row = Lettering.row(text, face, Spacing(tracking, rng.uniform(1, 1.6), bend), True)
            rows.append(row.scaled(rng.choice((1, 1, rng.uniform(0.5, 1.3)))))
        return Lettering.block(rows, rng.randint(3, 18), margin, rng.choice((0, 0.5, 0.5)))

    def _place(self, canvas: Canvas, sign: Lettering, taken: np.ndarray) -> None:
        """Paint a sign, and set it at an angle in a place that is still free."""
        rng, cap = self._rng, 7 * 5 ** self._rng.random()
        stretch = rng.choice((1, rng.uniform(0.55, 1.3)))
        sign = sign.scaled(min(cap / CAP, 1.2 * self._side / max(sign.mask.shape)), stretch)
        height, width = sign.mask.shape
        if min(height, width) < 6:
            return
        matrix, (across, down) = self._perspective(width, height)
        cover = cv2.warpPerspective(np.full_like(sign.mask, 255), matrix, (across, down))
        x, y = (rng.randint(0, max(self._side - extent, 0)) for extent in (across, down))
        room = taken[y : y + down, x : x + across]
        if (room & (own := cover[: room.shape[0], : room.shape[1]] > 0)).any():
            return
        room |= own
        behind = canvas.pixels[y : y + down, x : x + across]
        paints: Colour | Pixels
        if rng.random() < 0.5 and behind[::3, ::3].std(axis=(0, 1)).mean() < 35:  # on the ground
            cover = cv2.warpPerspective(sign.mask, matrix, (across, down))
            paints = self._colour(*((0, 60) if behind.mean() > 125 else (195, 255)))
        else:
            boxes = np.array([(0, 0, width, height)], np.float32)
            view = CameraView(
                ink=np.float32(1 / 255) * sign.mask.astype(np.float32),
                ornament=None,
                boxes=boxes,
                cap=cap,
            )
            panel = paint(view, self._materials.textures, rng)[0]
            edge = cv2.BORDER_REPLICATE
            warped = cv2.warpPerspective(panel, matrix, (across, down), borderMode=edge)
            paints = np.asarray(warped, np.uint8)
        canvas.stamp(np.asarray(cover, np.uint8), x, y, paints)
        moved = np.array(((1, 0, x), (0, 1, y), (0, 0, 1))) @ matrix
        canvas.lines += [line.mapped(moved) for line in sign.lines]

    def _perspective(self, width: int, height: int) -> tuple[np.ndarray, tuple[int, int]]:
        rng = self._rng
        slope, lean, depth = (rng.choice((0, rng.gauss(0, most))) for most in (0.25, 0.08, 0.2))
        depth = min(max(depth, -0.3), 0.4) / max(width, height)
        matrix = np.array(((1, lean, 0), (slope, 1, 0), (depth, 0, 1)))
        corners = (
            np.array(((0, 0, 1), (width, 0, 1), (width, height, 1), (0, height, 1))) @ matrix.T
        )
        corners = corners[:, :2] / corners[:, 2:]
        (left, top), (across, down) = corners.min(axis=0), np.ptp(corners, axis=0)
        moved = np.array(((1, 0, -left), (0, 1, -top), (0, 0, 1))) @ matrix
        return moved, (math.ceil(across), math.ceil(down))

    def _clutter(self, canvas: Canvas) -> None:
        """Rows of windows, railings, rivets, ribs and badges, which repeat as letters do."""
        rng, colour, side = self._rng, self._colour(), self._side
        size, kind = rng.randint(4, 30), rng.random()
        wide = rng.randint(1, size) if kind < 0.55 else size
        step, slope = wide + rng.randint(2, size + 4), rng.choice((0, rng.gauss(0, 0.2)))
        left, top = rng.randrange(side), rng.randrange(side)
        rows, columns = rng.choice((1, 1, 2, 5)), rng.randint(1, 14)
        if kind < 0.15:
            rows, size, top = 1, rng.randint(60, side), top - side // 2
        for row, column in np.ndindex(rows, columns):
            x = left + step * (column - columns // 2)
            y = round(top + row * (size + step - wide) + slope * step * column)
            if kind < 0.55:
                canvas.rectangle((x, y, x + wide, y + size), colour, -1 if kind < 0.4 else 1)
            elif kind < 0.7:
                cv2.circle(canvas.pixels, (x, y), size // 2, colour, rng.choice((-1, -1, 1)), 16)
            elif column < 3:
                canvas.stamp(emblem(size + 6, size + 6, rng), x, y, colour)

    def _colour(self, least: float = 0, most: float = 255) -> Colour:
        grey, tint = self._rng.uniform(least, most), self._rng.choice((5, 20, 70))
        red, green, blue = (min(max(grey + self._rng.uniform(-tint, tint), 0), 255) for _ in "rgb")
        return red, green, blue
