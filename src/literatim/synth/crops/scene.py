"""The flat sign around the text: margins, pieces of its neighbours, rules, bands and seals."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeAlias

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.layout import Floats, Ink, paste

Margins: TypeAlias = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Scene:
    ink: Pixels  # all that is painted like the text
    quads: Floats  # the label's characters
    margins: Margins
    box: tuple[int, int, int, int]  # of the labelled text
    ornament: Pixels | None = None  # painted in another colour
    steep: bool = False  # always seen at a slant

    @classmethod
    def around(cls, text: Ink, margins: Margins, spare: int = CAP) -> "Scene":
        """Start a scene around the ink.

        `spare` is drawn beyond the margins, for what a tilted view brings into the crop.
        """
        left, top, right, bottom = (max(round(margin), 0) + spare for margin in margins)
        height, width = text.mask.shape
        ink = np.zeros((top + height + bottom, left + width + right), np.uint8)
        ink[top : top + height, left : left + width] = text.mask
        quads = text.quads + np.array((left, top), np.float32)
        return cls(ink, quads, margins, (left, top, left + width, top + height))

    def ornament_layer(self) -> Pixels:
        if self.ornament is None:
            self.ornament = np.zeros_like(self.ink)
        return self.ornament


def draw_margins(text: Ink, rng: random.Random) -> Margins:
    """Choose margins: mostly tight, as detectors cut; now and then loose, as people do."""
    kind = rng.random()
    uniform = rng.uniform
    if kind < 0.5:
        sides = [uniform(-0.05, 0.14) for _ in range(4)]
    elif kind < 0.87:
        sides = [uniform(0, 0.4) for _ in range(4)]
    elif kind < 0.975:
        sides = [uniform(0.1, 0.9), uniform(0.1, 0.6), uniform(0.1, 0.9), uniform(0.1, 0.6)]
    else:
        sides = [uniform(0, 2) ** 2, uniform(0.4, 1.2), uniform(0, 2) ** 2, uniform(0.4, 1.2)]
    left, top, right, bottom = (side * CAP for side in sides)
    height, width = text.mask.shape
    if height < CAP / 2 or rng.random() < 0.15:  # cut to the line, whatever letters it holds
        top += max(CAP - text.baseline, 0)
        bottom += max(text.baseline + CAP / 4 - height, 0)
    if width < CAP / 2:  # a lone stem that fills its crop would be a blank
        left, right = left + uniform(2, 8), right + uniform(2, 8)
    return left, top, right, bottom


def clip(scene: Scene, rng: random.Random) -> None:
    """Move one edge of the crop into the letters, as a careless box does. Most of each stays."""
    side = rng.randrange(4)
    first, last = (float(np.ptp(scene.quads[at, :, 0])) for at in (0, -1))
    extent = (first, CAP * 0.6, last, CAP * 0.6)[side]
    if extent > CAP / 2:  # a narrow letter would be lost
        left, top, right, bottom = (
            -rng.uniform(0.08, 0.22) * extent if at == side else margin
            for at, margin in enumerate(scene.margins)
        )
        scene.margins = left, top, right, bottom


def add_swash(scene: Scene, rng: random.Random) -> None:
    """Add the tapering stroke that sweeps under a word in a logo."""
    left, _, right, bottom = scene.box
    along = np.linspace(0, 1, 16)
    x = left + (right - left) * (rng.uniform(-0.05, 0.3) + along * rng.uniform(0.6, 0.8))
    y = bottom + rng.uniform(-2, 4) + rng.uniform(0, 8) * (along - rng.random()) ** 2
    thickness = rng.uniform(2, 7) * rng.choice((along, 1 - along, np.sin(np.pi * along)))
    outline = np.concatenate((np.stack((x, y), 1), np.stack((x, y + thickness), 1)[::-1]))
    cv2.fillPoly(scene.ink, [outline.round().astype(np.int32)], 255, cv2.LINE_AA)
    margins = scene.margins
    scene.margins = *margins[:3], max(margins[3], rng.uniform(5, 12))


def add_neighbours(scene: Scene, other_text: Callable[[], Ink], rng: random.Random) -> None:
    """Add other text, always cut by the crop's edge: whole, it would belong in the label."""
    left, top, right, bottom = scene.box
    other = other_text().mask
    height, width = other.shape
    for side in rng.sample((0, 1, 1, 2, 3, 3), rng.choice((1, 2, 2, 3))):
        margin = scene.margins[side]
        if side % 2:
            gap = round(max(rng.uniform(0.12, 0.4) * CAP, margin - 0.45 * min(height, CAP)))
            y = top - gap - height if side == 1 else bottom + gap
            paste(scene.ink, other, rng.randint(left - width // 2, right - CAP // 3 + 9), y)
        else:
            gap = round(max(rng.uniform(0.1, 0.5) * CAP, margin - 0.22 * CAP))
            paste(scene.ink, other, left - gap - width if side == 0 else right + gap, top)


def add_lines(scene: Scene, other_text: Callable[[], Ink], rng: random.Random) -> None:
    """Add the lines above and below, which run on past both ends of the text."""
    _, top, _, bottom = scene.box
    gap = rng.randint(CAP // 5, CAP * 2 // 3)
    for above in rng.choice(((True,), (False,), (True, False), (True, False))):
        word, x = other_text().mask, -rng.randrange(CAP)
        while x < scene.ink.shape[1]:
            paste(scene.ink, word, x, top - gap - len(word) if above else bottom + gap)
            x += word.shape[1] + CAP // 2


def add_rules(scene: Scene, rng: random.Random) -> None:
    """Add underlines, frames and the edges of the sign."""
    layer = scene.ink if rng.random() < 0.3 else scene.ornament_layer()
    left, top, right, bottom = scene.box
    far = 10_000
    for side in rng.sample((0, 1, 1, 2, 3, 3), rng.randint(1, 3)):
        gap = rng.randint(2, 10)
        # Beside the text a thin rule could be taken for an I, so only edges go there.
        end = gap + (rng.choice((1, 2, 3, 5, far)) if side % 2 else far)
        rows, columns = [
            (slice(None), slice(0, max(left - gap, 0))),
            (slice(max(top - end, 0), max(top - gap, 0)), slice(None)),
            (slice(None), slice(right + gap, None)),
            (slice(bottom + gap, bottom + end), slice(None)),
        ][side]
        (layer if end < far else scene.ornament_layer())[rows, columns] = 255


def plate_margins(rng: random.Random) -> Margins:
    tall = rng.random() < 0.5  # room for a state's name and a slogan
    top, bottom = (rng.uniform(0.45, 0.8) if tall else rng.uniform(0.12, 0.35) for _ in range(2))
    left = rng.uniform(0.2, 0.5) if tall else rng.uniform(0.3, 1.0)
    return left * CAP, top * CAP, rng.uniform(0.15, 0.5) * CAP, bottom * CAP


def add_plate(scene: Scene, label: str, caption: Callable[[], Ink], rng: random.Random) -> None:
    """Add what a plate carries besides its text: frame, band, seal and small print."""
    layer = scene.ornament_layer()
    left, top, right, bottom = scene.box
    x0, y0, x1, y1 = (round(margin * rng.uniform(0.75, 1)) for margin in scene.margins)
    frame = (left - x0, top - y0), (right + x1, bottom + y1)
    cv2.rectangle(rng.choice((layer, scene.ink)), *frame, 255, rng.randint(1, 3))
    if x0 > 0.45 * CAP:
        cv2.rectangle(layer, frame[0], (left - 4, bottom + y1), 255, -1)
        cv2.circle(layer, (left - x0 // 2 - 2, top + 5), x0 // 4, 90, 1)
        cv2.putText(layer, rng.choice("DFEIP"), (left - x0 + 2, bottom), 0, 0.35, 0)
    for room, above in ((y0, True), (y1, False)):
        if room > 0.35 * CAP:
            small = caption().scaled(min(room - 4, rng.uniform(0.22, 0.4) * CAP) / CAP).mask
            y = top - 3 - small.shape[0] if above else bottom + 3
            paste(rng.choice((layer, scene.ink)), small, (left + right - small.shape[1]) // 2, y)
    if " " in label and rng.random() < 0.7:
        gap = scene.quads[label.index(" ")]
        draw_seal(layer, round(gap[:, 0].mean()), (top + bottom) // 2, np.ptp(gap[:, 0]), rng)


def draw_seal(layer: Pixels, x: int, y: int, room: float, rng: random.Random) -> None:
    radius = int(min(room / 2 - 1, CAP / 4))
    if rng.random() < 0.5:
        for centre in rng.choice(((y,), (y - radius - 1, y + radius + 1))):
            cv2.circle(layer, (x, centre), radius, 255, -1)
            cv2.circle(layer, (x, centre), radius // 2, rng.randint(60, 255), -1)
    else:
        corners = [(x + rng.randint(-radius, radius), y + rng.randint(-9, 9)) for _ in range(7)]
        cv2.fillPoly(layer, [np.array(corners, np.int32)], 255)
