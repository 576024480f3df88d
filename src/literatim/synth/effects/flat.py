"""Type that no camera saw at an angle: on a screen, a scanned page or a receipt."""

import random

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.scene import Margins, Scene
from literatim.synth.effects.degrade import add_noise, compress
from literatim.synth.effects.paint import plain_colours
from literatim.synth.effects.shapes import clouds
from literatim.synth.fonts.faces import CAP, Face, FontFace, Glyph
from literatim.synth.fonts.layout import Floats, Ink

_STAMP_INKS = (
    (210, 30, 35),
    (210, 30, 35),
    (35, 60, 190),
    (110, 50, 170),
    (30, 130, 70),
    (110,) * 3,
)


class Pixelated(Face):
    """A font rasterised with capitals of a few pixels, and enlarged by `zoom` for layout."""

    def __init__(self, base: FontFace, cap: int, one_bit: bool) -> None:
        super().__init__("")
        self._small, self._one_bit = base.at_size(cap), one_bit
        self.name, self.zoom = f"{base.name} at {cap} pixels", round(CAP / cap)

    def covers(self, text: str) -> bool:
        return self._small.covers(text)

    def _draw(self, character: str) -> Glyph:
        glyph, zoom = self._small.glyph(character), self.zoom
        mask = glyph.mask
        if self._one_bit and mask.size:
            mask = np.where(mask > 0.38 * mask.max(), 255, 0).astype(np.uint8)
        mask = mask.repeat(zoom, axis=0).repeat(zoom, axis=1)
        return Glyph(mask, glyph.left * zoom, glyph.top * zoom, round(glyph.advance) * zoom)


def on_screen(text: Ink, margins: Margins, zoom: int, rng: random.Random) -> tuple[Pixels, Floats]:
    """Sharp type in plain colours, `zoom` times smaller. Returns the image and the boxes."""
    coverage, boxes = _with_margins(text, margins, zoom)
    size = (coverage.shape[1] // zoom, coverage.shape[0] // zoom)
    coverage = np.asarray(cv2.resize(coverage, size, interpolation=cv2.INTER_AREA), np.float32)
    ground, fill = plain_colours(rng)
    pixels = (ground + (fill - ground) * coverage[:, :, None]).astype(np.uint8)
    if rng.random() < 0.25 and np.abs(fill - ground).mean() > 80:
        pixels = np.asarray(compress(pixels, rng.randint(60, 95)), np.uint8)
    return pixels, boxes / np.float32(zoom)


def on_page(text: Ink, margins: Margins, cap: float, rng: random.Random) -> tuple[Pixels, Floats]:
    """Print scanned so coarsely that a capital is `cap` pixels. Returns the image and the boxes."""
    coverage, boxes = _with_margins(text, margins, 1)
    spread = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.05, 0.4) * CAP / cap)
    columns, rows = (max(round(side * cap / CAP), 2) for side in coverage.shape[::-1])
    small = cv2.resize(spread, (columns, rows), interpolation=cv2.INTER_AREA)
    paper = rng.choice((255, rng.uniform(190, 255)))
    grey = paper - small ** rng.uniform(0.7, 1.3) * rng.uniform(0.5, 1) * paper
    image = add_noise(cv2.merge([grey.astype(np.uint8)] * 3), rng.triangular(0, 6, 0), rng)
    if rng.random() < 0.5:
        image = compress(image, rng.randint(60, 95))
    scale = np.array((columns / coverage.shape[1], rows / coverage.shape[0]) * 2, np.float32)
    limits = np.array((columns, rows) * 2, np.float32)
    return np.asarray(image, np.uint8), np.minimum(boxes * scale, limits)


def scan(scene: Scene, cap: float, rng: random.Random, opaque: bool) -> tuple[Pixels, Floats]:
    """Print a scene, and scan it with capitals of `cap` pixels. Returns the image and the boxes.

    The scene's ornament is a stamp's ink, through which the text shows, unless it is `opaque`.
    """
    left, top, right, bottom = np.add(scene.box, np.multiply(scene.margins, (-1, -1, 1, 1)))
    window = np.s_[round(top) : round(bottom), round(left) : round(right)]
    height, width = scene.ink[window].shape
    size = max(round(width * cap / CAP * rng.uniform(0.88, 1.08)), 2), round(height * cap / CAP)
    spread = rng.choice((0.01, rng.uniform(0.05, 0.5))) * CAP / cap

    def coverage(mask: Pixels) -> Floats:
        soft = cv2.GaussianBlur(mask[window], (0, 0), spread)
        small = cv2.resize(soft, size, interpolation=cv2.INTER_AREA)
        return np.multiply(small, 1 / 255, dtype=np.float32)

    ink = coverage(scene.ink) ** rng.uniform(0.7, 1.25)
    if cap > 13 and rng.random() < 0.2:  # a scan in black and white, with ragged edges
        ragged = ink + clouds(size[1], size[0], 1.5, rng) * rng.uniform(0, 0.12)
        ink = (ragged > rng.uniform(0.28, 0.48) * ink.max()).astype(np.float32)
    ground, fill = plain_colours(rng) if rng.random() < 0.2 else _paper_and_ink(rng)
    image = ground + (fill - ground) * ink[:, :, None]
    if scene.ornament is not None:
        cover = coverage(scene.ornament)[:, :, None]
        if opaque:
            colour = ground + (fill - ground) * rng.uniform(0.3, 0.9)
            image += (colour + [rng.gauss(0, 25) for _ in range(3)] - image) * cover
        else:
            image *= 1 - cover * rng.uniform(0.5, 1) * (1 - np.divide(rng.choice(_STAMP_INKS), 255))
    pixels = add_noise(image.clip(0, 255).astype(np.uint8), max(rng.uniform(-5, 5), 0), rng)
    if rng.random() < 0.35:
        pixels = compress(pixels, rng.randint(55, 95))
    corners = (scene.quads - (round(left), round(top))) * np.divide(size, (width, height))
    boxes = np.concatenate((corners.min(axis=1), corners.max(axis=1)), axis=1)
    return np.asarray(pixels, np.uint8), boxes.clip(0, size * 2).astype(np.float32)


def _paper_and_ink(rng: random.Random) -> tuple[Floats, Floats]:
    paper, ink = rng.choice((255, rng.uniform(195, 255))), rng.choice((0, rng.uniform(0, 100)))
    return np.full(3, paper, np.float32), np.full(3, ink, np.float32)


def on_receipt(text: Ink, margins: Margins, rng: random.Random) -> tuple[Pixels, Floats]:
    """Narrow thermal print, faded and with dead pins. Returns the image and the boxes."""
    stretch = rng.uniform(0.6, 1)
    coverage, boxes = _with_margins(text.scaled(1, stretch), margins, 1)
    height, width = coverage.shape
    patches = clouds(height, width, rng.uniform(1.5, 5), rng)
    coverage *= (1 + patches * rng.uniform(0, 0.45)).clip(0.15, 1)
    if rng.random() < 0.4:  # whole strokes fade, where the head was cool or the paper rubbed
        wear = clouds(height, width, rng.uniform(5, 25), rng) * rng.uniform(0.15, 0.35)
        coverage *= (0.75 + wear).clip(0.22, 1)
    for _ in range(rng.choice((0, 0, 1 + width // 120, 1 + width // 40))):
        at = rng.randrange(width)
        coverage[:, at : at + rng.choice((1, 1, 2, 3))] *= rng.uniform(0, 0.3)
    blurred = cv2.GaussianBlur(coverage, (0, 0), rng.uniform(0.4, 1.1))
    paper = rng.uniform(205, 255)
    grey = (paper - blurred * rng.uniform(80, paper)).astype(np.uint8)
    noisy = add_noise(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), rng.uniform(0, 5), rng)
    return np.asarray(compress(noisy, rng.randint(50, 92)), np.uint8), boxes


def _with_margins(text: Ink, margins: Margins, grid: int) -> tuple[Floats, Floats]:
    """Coverage from 0 to 1, whose margins and sides are multiples of `grid`, and the boxes."""
    left, top, right, bottom = (grid * max(round(margin / grid), 0) for margin in margins)
    height, width = text.mask.shape
    padded = np.pad(text.mask, ((top, bottom + -height % grid), (left, right + -width % grid)))
    corners = text.quads + np.array((left, top), np.float32)
    boxes = np.concatenate((corners.min(axis=1), corners.max(axis=1)), axis=1)
    limits = np.array(padded.shape[::-1] * 2, np.float32)
    return np.multiply(padded, 1 / 255, dtype=np.float32), boxes.clip(0, limits)
