"""Gives a view its colours: ground, shadow, outline and fill. Planes are (3, height, width)."""

import math
import random

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.effects.camera import CameraView
from literatim.synth.effects.degrade import FAINT
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.layout import Floats

_LUMA = np.array((0.299, 0.587, 0.114), np.float32)


def paint(view: CameraView, textures: Textures, rng: random.Random) -> tuple[Pixels, float]:
    """The RGB image, and the contrast of its text in grey levels."""
    ink = view.ink
    height, width = ink.shape
    if rng.random() < 0.06:  # flaking paint, or a failing print head
        wear = _variation(textures, rng, ink.shape, rng.uniform(0.2, 0.5))[0]
        ink = ink * (wear + np.float32(0.85)).clip(0.15, 1)
    ground, fill = _colours(rng)
    contrast = max(abs(float(_LUMA @ (fill - ground).ravel())), FAINT)
    planes = np.empty((3, height, width), np.float32)
    planes[:] = ground
    if rng.random() < 0.45:
        planes += _variation(textures, rng, ink.shape, contrast * rng.uniform(0.03, 0.3))
    if view.ornament is not None:
        _blend(planes, _colour(rng, rng.uniform(0, 255)), view.ornament)

    style = rng.random()
    unit = max(view.cap / 20, 0.8)
    if style < 0.16:  # a drop shadow, or the side of a raised letter
        angle, reach = rng.uniform(0, math.tau), unit * rng.uniform(0.8, 2.4)
        shadow = _moved(ink, reach * math.cos(angle), reach * math.sin(angle))
        if rng.random() < 0.5:
            shadow = np.asarray(cv2.blur(shadow, (3, 3)), np.float32)
        _blend(planes, _apart_from(fill, rng), shadow * np.float32(rng.uniform(0.5, 1)))
    if 0.12 < style < 0.26:
        outline = _spread(ink, unit * rng.uniform(0.5, 1.5))
        if style > 0.235:  # hollow letters: the outline carries them
            _blend(planes, fill, outline)
            fill = ground + (_colour(rng, rng.uniform(0, 255)) - ground) * np.float32(0.25)
        else:
            _blend(planes, _apart_from(fill, rng), outline)
    if 0.26 < style < 0.285:  # a glow
        _blend(planes, fill, np.asarray(cv2.blur(ink, (7, 7)), np.float32) * np.float32(0.8))
    if style > 0.95:  # embossed or engraved: light and shade on the letters' edges
        angle = rng.uniform(0, math.tau)
        x, y = unit * math.cos(angle), unit * math.sin(angle)
        _blend(planes, fill, ink * np.float32(rng.uniform(0.1, 0.8)))
        planes += (_moved(ink, x, y) - ink) * np.float32(contrast * rng.uniform(0.4, 0.8))
    else:
        _blend(planes, _vary_fill(fill, contrast, view, textures, rng), ink)

    if rng.random() < 0.3:  # uneven light
        spread = rng.uniform(0.05, 0.28)
        light = [[1 + rng.gauss(0, spread) for _ in range(4)] for _ in range(2)]
        planes *= cv2.resize(np.array(light, np.float32).clip(0.5, 1.4), (width, height))
    if ground.max() < 130 and rng.random() < 0.12:  # lit letters bleed into the dark, and clip
        planes = np.stack([cv2.blur(plane, (3, 3)) for plane in planes])
        planes += (planes - planes.min()) * np.float32(rng.uniform(0.3, 1.2))
    if rng.random() < 0.04:  # a wire or a twig in front
        wire = np.zeros((height, width), np.uint8)
        ends = (rng.randrange(width), -2), (rng.randint(-width, 2 * width), height + 2)
        cv2.line(wire, *ends, 255, 1, cv2.LINE_AA)
        _blend(planes, _colour(rng, rng.uniform(0, 255)), wire * np.float32(1 / 300))
    return _to_pixels(planes), contrast


def paint_blank(width: int, height: int, textures: Textures, rng: random.Random) -> Pixels:
    """A crop with no text: one colour, a gradient or a texture."""
    kind = rng.random()
    if kind < 0.65:
        return _to_pixels(textures.patch(rng, height, width))
    one, other = _colours(rng)
    share = np.zeros((height, width), np.float32)
    if kind < 0.9:
        angle = rng.choice((0, math.pi / 2, rng.uniform(0, math.tau)))
        share += np.arange(width) * math.cos(angle) + np.arange(height)[:, None] * math.sin(angle)
        share = (share - share.min()) / np.ptp(share)
    return _to_pixels(one + (other - one) * share)


def plain_colours(rng: random.Random) -> tuple[Floats, Floats]:
    """Ground and fill as RGB: black on white as often as any other pair."""
    if rng.random() < 0.5:
        dark = rng.choice((0, rng.uniform(0, 120)))
        return np.full(3, rng.choice((255, rng.uniform(220, 255)))), np.full(3, dark)
    ground, fill = _colours(rng)
    return ground.ravel(), fill.ravel()


def _vary_fill(
    fill: Floats, contrast: float, view: CameraView, textures: Textures, rng: random.Random
) -> Floats:
    kind = rng.random()
    if kind < 0.14:
        return fill + _variation(textures, rng, view.ink.shape, contrast * rng.uniform(0.1, 0.3))
    if kind < 0.19 and len(view.boxes) > 1:  # a logo that changes colour between two letters
        change = np.array([rng.uniform(-0.7, 0.7) * contrast for _ in range(3)], np.float32)
        after = np.arange(view.ink.shape[1]) > view.boxes[rng.randrange(len(view.boxes)), 0]
        return fill + change[:, None, None] * after
    if kind < 0.215:  # a colour for each letter
        shifts = [[rng.uniform(-0.7, 0.7) * contrast for _ in view.boxes] for _ in range(3)]
        letter = np.searchsorted(np.sort(view.boxes[1:, 0]), np.arange(view.ink.shape[1]))
        return fill + np.array(shifts, np.float32)[:, None, letter]
    return fill


def _colours(rng: random.Random) -> tuple[Floats, Floats]:
    """Ground and fill, which differ in brightness or else strongly in hue."""
    if rng.random() < 0.04:
        while True:
            one, other = (_colour(rng, rng.uniform(70, 170), 1.0) for _ in range(2))
            if np.abs(one - other).mean() > 55:
                return one, other
    contrast = rng.triangular(35, 255, 160)
    dark = rng.uniform(0, 255 - contrast)
    one, other = _colour(rng, dark), _colour(rng, dark + contrast)
    return (one, other) if rng.random() < 0.47 else (other, one)


def _colour(rng: random.Random, luma: float, saturation: float | None = None) -> Floats:
    """(3, 1, 1), about as bright as `luma`."""
    if saturation is None:
        saturation = rng.choice((0.0, 0.1, 0.2, 0.5, 1.0))
    red, green, blue = (rng.uniform(-130, 130) * saturation for _ in range(3))
    base = luma - (0.299 * red + 0.587 * green + 0.114 * blue)
    channels = [min(max(base + offset, 0), 255) for offset in (red, green, blue)]
    return np.array(channels, np.float32).reshape(3, 1, 1)


def _apart_from(colour: Floats, rng: random.Random) -> Floats:
    luma = float(_LUMA @ colour.ravel())
    return _colour(rng, rng.uniform(0, luma - 90) if luma > 125 else rng.uniform(luma + 90, 255))


def _variation(
    textures: Textures, rng: random.Random, shape: tuple[int, ...], strength: float
) -> Floats:
    """A texture with no mean and about this standard deviation."""
    patch = textures.patch(rng, *shape)
    sample = patch[:, ::4, ::4].reshape(3, -1)
    mean = sample.sum(axis=1, keepdims=True) / sample.shape[1]
    deviation = float(np.abs(sample - mean).sum()) / sample.size * 1.3
    patch -= mean[:, :, None]
    patch *= np.float32(strength / (deviation + 6))
    return patch


def _blend(planes: Floats, colour: Floats, coverage: Floats) -> None:
    change = colour - planes
    change *= coverage
    planes += change


def _moved(mask: Floats, x: float, y: float) -> Floats:
    moved = cv2.warpAffine(mask, np.array(((1, 0, x), (0, 1, y))), mask.shape[::-1])
    return np.asarray(moved, np.float32)


def _spread(mask: Floats, radius: float) -> Floats:
    return np.minimum(cv2.GaussianBlur(mask, (0, 0), radius) * np.float32(4), 1, dtype=np.float32)


def _to_pixels(planes: Floats) -> Pixels:
    return np.asarray(cv2.merge(list(planes.clip(0, 255).astype(np.uint8))), np.uint8)
