"""What comes between a painted sign and the lens: glare, shade, bars, dirt and clutter."""

import math
import random

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.effects.camera import CameraView
from literatim.synth.effects.shapes import clouds
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.layout import Floats


def occlude(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    """Add one occlusion, which leaves every letter at least partly visible."""
    return rng.choice((_glare, _shade, _bars, _dirt, _overexpose))(pixels, cap, rng)


def surround(pixels: Pixels, view: CameraView, textures: Textures, rng: random.Random) -> Pixels:
    """Add pictures wherever the text leaves room, as inside the arc of a logo."""
    height, width = view.ink.shape
    free = clouds(height, width, rng.uniform(15, 50), rng) > rng.uniform(-1, 0.3)
    gap = view.cap * rng.uniform(0.08, 0.3)
    for left, top, right, bottom in np.add(view.boxes, (-gap, -gap, gap, gap)).clip(0).tolist():
        free[int(top) : math.ceil(bottom), int(left) : math.ceil(right)] = False
    picture = cv2.merge(list(textures.patch(rng, height, width).astype(np.uint8)))
    cover = cv2.blur(free.astype(np.float32), (2, 2))
    return np.asarray(cv2.blendLinear(picture, pixels, cover, 1 - cover), np.uint8)


def shade_part(pixels: Pixels, rng: random.Random) -> Pixels:
    """Put some letters in deep shade behind a hard edge, or wash them out."""
    height, width = pixels.shape[:2]
    angle = rng.choice((0, math.pi)) + rng.choice((0, rng.gauss(0, 0.5)))
    beyond = _across(height, width, angle)
    beyond -= beyond[height // 2, int(width * rng.uniform(0.15, 0.85))]
    covered = (beyond * rng.choice((1, rng.uniform(0.1, 1)))).clip(0, 1)
    grey = 0 if rng.random() < 0.75 else rng.choice((255, int(pixels[0].mean())))
    return _cover(pixels, grey, covered * np.float32(rng.uniform(0.6, 0.93)))


def _glare(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    height, width = pixels.shape[:2]
    light = clouds(height, width, cap * rng.uniform(0.6, 2.5), rng)
    return _cover(pixels, rng.randint(200, 255), (light * 0.6).clip(0, rng.uniform(0.5, 0.8)))


def _shade(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    height, width = pixels.shape[:2]
    if rng.random() < 0.5:  # of leaves
        depth = clouds(height, width, cap * rng.uniform(0.4, 2), rng) * 3
    else:
        depth = _across(height, width, rng.choice((math.pi / 2, rng.uniform(0, math.tau))))
        depth -= depth[rng.randrange(height), rng.randrange(width)]
    return _cover(pixels, 0, (depth * rng.uniform(0.2, 1)).clip(0, 1) * rng.uniform(0.35, 0.7))


def _bars(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    """Add bars, as of shutters, tiles and fences."""
    height, width = pixels.shape[:2]
    angle = rng.choice((0, math.pi / 2, rng.uniform(0, math.pi))) + rng.gauss(0, 0.04)
    period, half = cap * rng.uniform(0.35, 2), cap * rng.uniform(0.02, 0.055)
    away = abs((_across(height, width, angle) + rng.uniform(0, period)) % period - period / 2)
    return _cover(pixels, rng.randint(0, 255), (half + 0.5 - away).clip(0, rng.uniform(0.5, 1)))


def _dirt(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    height, width = pixels.shape[:2]
    spots = clouds(height, width, max(cap * rng.uniform(0.1, 0.35), 1), rng) - rng.uniform(1, 1.6)
    return _cover(pixels, rng.randint(0, 255), (spots * 4).clip(0, 1))


def _overexpose(pixels: Pixels, cap: float, rng: random.Random) -> Pixels:
    """Overexpose, so that bright strokes swell and dark ones thin."""
    spread = cv2.GaussianBlur(pixels, (0, 0), max(cap * rng.uniform(0.035, 0.085), 0.3))
    low, high = (float(level) for level in np.sort(spread[::4, ::4].mean(axis=2), None)[[0, -1]])
    gain = (255 - low) / max(high - low, 30) * rng.uniform(1.1, 1.9)
    return np.asarray(cv2.addWeighted(spread, gain, spread, 0, low * (1 - gain)), np.uint8)


def _across(height: int, width: int, angle: float) -> Floats:
    """Each pixel's distance in the direction of `angle`."""
    x, y = np.arange(width, dtype=np.float32), np.arange(height, dtype=np.float32)[:, None]
    return x * math.cos(angle) + y * math.sin(angle)


def _cover(pixels: Pixels, grey: int, share: Floats) -> Pixels:
    covered = cv2.blendLinear(np.full_like(pixels, grey), pixels, share, 1 - share)
    return np.asarray(covered, np.uint8)
