"""Changes the letters of a scene, as sign writers, cloth and worn printers do."""

import math
import random

import cv2
import numpy as np

from literatim.synth.crops.scene import Scene
from literatim.synth.effects.shapes import clouds
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.layout import Floats, paste


def vary(scene: Scene, rng: random.Random) -> None:
    """Change the proportions within each letter, which makes a new typeface of a known one."""
    height, width = scene.ink.shape
    grain = rng.uniform(9, 22)
    reach = grain * rng.uniform(0.03, 0.085)
    x, y = _grid(scene)
    # The same shift along a whole row moves the waist of every letter alike.
    waist = clouds(height, 1, 14, rng) * rng.uniform(0, 1.6)
    across, down = (clouds(height, width, grain, rng) * reach for _ in range(2))
    _resample(scene, x + across, y + down + waist)


def wave(scene: Scene, rng: random.Random) -> None:
    """Warp into an arch, a flag or a bulge, in which upright strokes stay upright."""
    left, top, right, bottom = scene.box
    middle, length = (top + bottom) / 2, max(right - left, CAP)
    turns, phase = rng.choice(((1, 0), (1, 0), (rng.uniform(1, 2.5), rng.uniform(-1, 1))))
    rise = rng.uniform(-1, 1) * min(0.9 * CAP, 0.2 * length / turns)
    swell = rng.choice((0, rng.uniform(-0.35, 0.35)))

    def crest(x: Floats) -> Floats:
        return np.cos(((x - left) / length - 0.5) * math.pi * turns + phase, dtype=np.float32)

    x, y = _grid(scene)
    source = middle + (y - middle - rise * crest(x)) / (1 + swell * crest(x))
    _resample(scene, np.broadcast_to(x, source.shape), source.astype(np.float32))
    at = crest(scene.quads[:, :, 0])
    scene.quads[:, :, 1] = middle + (scene.quads[:, :, 1] - middle) * (1 + swell * at) + rise * at


def roughen(scene: Scene, rng: random.Random) -> None:
    """Break and blot strokes, as in a till's print after scanning."""
    height, width = scene.ink.shape
    grit = clouds(height, width, rng.uniform(1.5, 4), rng) * rng.uniform(0.1, 0.3)
    if rng.random() < 0.4:  # dead elements in the print head
        grit += np.minimum(clouds(1, width, 2, rng) + 0.8, 0) * 0.5
    soft = cv2.blur(scene.ink, (3, 3)) * (1 + grit)
    level = scene.ink.max() * rng.uniform(0.25, 0.55)
    scene.ink = ((soft - level) * 5 + 128).clip(0, 255).astype(np.uint8)


def extrude(scene: Scene, rng: random.Random) -> None:
    """Draw the sides of deep letters, which hide the gaps between them."""
    layer, angle = scene.ornament_layer(), rng.uniform(0, math.tau)
    sides = np.asarray(cv2.convertScaleAbs(scene.ink, alpha=rng.uniform(0.45, 0.8)), np.uint8)
    for depth in range(1, rng.randint(4, 8)):
        paste(layer, sides, round(depth * math.cos(angle)), round(depth * math.sin(angle)))


def _grid(scene: Scene) -> tuple[Floats, Floats]:
    height, width = scene.ink.shape
    return np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]


def _resample(scene: Scene, x: Floats, y: Floats) -> None:
    scene.ink = np.asarray(cv2.remap(scene.ink, x, y, cv2.INTER_LINEAR), np.uint8)
    if scene.ornament is not None:
        scene.ornament = np.asarray(cv2.remap(scene.ornament, x, y, cv2.INTER_LINEAR), np.uint8)
