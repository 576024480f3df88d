"""Round badges and seals: a word on a ring, among rims, other words and an emblem."""

import math
import random

import cv2
import numpy as np

from literatim.synth.crops.scene import Scene
from literatim.synth.effects.shapes import emblem
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.layout import Floats, Spacing, paste, set_row

_MAX_BEND, _MAX_BEND_A_LETTER = 2.7, 0.36  # radians
_MIN_RADIUS = 2 * CAP
_MAX_RISE = 2.2 * CAP  # of the arc; a higher one leaves letters too small for the crop


def seal(text: str, face: Face, rng: random.Random) -> Scene:
    """Set `text` along a ring. Other letters go on round it, beyond the crop's edge."""
    length = _length(text, face)
    most = min(
        _MAX_BEND, _MAX_BEND_A_LETTER * len(text), 8 * _MAX_RISE / length, length / _MIN_RADIUS
    )
    bend = rng.uniform(0.35, 1) * most * rng.choice((1, 1, -1))
    letters = text.replace(" ", "")
    before = f"{rng.choice(letters)}  " * (rng.random() < 0.3)
    after = f"  {rng.choice(letters)}" * (rng.random() < 0.3)
    row = before + text + after
    ink = set_row(row, face, Spacing(rng.uniform(-1, 4), bend=bend * _length(row, face) / length))
    left, top, right, bottom = (rng.uniform(-0.05, 0.2) * CAP for _ in range(4))
    scene = Scene.around(ink, (left, top, right, bottom), spare=2 * CAP)
    scene.quads = scene.quads[len(before) :][: len(text)]
    low, high = scene.quads.min(axis=(0, 1)), scene.quads.max(axis=(0, 1))
    scene.box = int(low[0]), int(low[1]), int(high[0]), int(high[1])
    scene.steep = rng.random() < 0.5
    _add_rims(scene, rng)
    return scene


def _length(text: str, face: Face) -> float:
    return max(sum(face.glyph(character).advance for character in text), CAP)


def _add_rims(scene: Scene, rng: random.Random) -> None:
    centre = _centre(scene.quads)
    radii = np.linalg.norm(scene.quads - centre, axis=2)
    layer = scene.ornament_layer()
    at = round(centre[0]), round(centre[1])
    inner = max(round(radii.min() - rng.uniform(3, 12)), 0)
    outer = round(radii.max() + rng.uniform(2, 10))
    if inner > 8 and rng.random() < 0.6:
        width = min(round(inner * rng.uniform(1.1, 1.6)), 6 * CAP)
        towards = scene.quads.mean(axis=(0, 1)) - centre
        x, y = centre + towards / np.linalg.norm(towards) * (inner - width * 0.6)
        paste(layer, emblem(width, width, rng), round(x - width / 2), round(y - width / 2))
        layer &= cv2.circle(np.zeros_like(layer), at, inner, 255, -1).astype(np.uint8)
    for radius, away in ((inner, -1), (outer, 1)):
        for _ in range(rng.choice((0, 1, 1, 2))):
            thickness = rng.choice((1, 2, 3, 5, CAP))
            middle = max(radius + away * math.ceil(thickness / 2), 0)
            in_text_colour = thickness < CAP and rng.random() < 0.5
            if middle > thickness:
                cv2.circle(scene.ink if in_text_colour else layer, at, middle, 255, thickness)
            radius += away * (thickness + rng.randint(2, 6))


def _centre(quads: Floats) -> Floats:
    """The point where the upright axes of the characters meet."""
    along = quads[:, 1] - quads[:, 0]
    centre, *_ = np.linalg.lstsq(along, (along * quads.mean(axis=1)).sum(axis=1))
    return np.asarray(centre, np.float32)
