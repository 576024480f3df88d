"""Cuts training patches from whole images, and draws the maps that the detector should give."""

import math
import random
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from literatim.detection.cores import STRIDE, THICKEST, THINNEST, UNIT_THICKNESS, core_of
from literatim.imaging.load import Pixels
from literatim.imaging.ribbons import Points, Ribbon
from literatim.synth.effects.degrade import add_noise, compress, shake
from literatim.synth.pages.canvas import Canvas

SIDE = 160
# Beyond these, text counts as ground: another level of the pyramid will find it.
_TOO_THIN, _TOO_THICK = 0.8 * THINNEST, 1.4 * THICKEST
_LONE_WEIGHT = 5  # of a lone character's few cells
_BITS = 3  # of OpenCV's fractional coordinates


class Patch(NamedTuple):
    pixels: Pixels
    maps: NDArray[np.float32]  # (3, rows, columns): the core, log thickness, and the loss's weight


def cut_patch(page: Canvas, rng: random.Random, is_rendered: bool) -> Patch:
    """Cut a patch at a random scale and angle, most often around some text."""
    height, width = page.pixels.shape[:2]
    centre = np.array((rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height))
    zoom = 2 ** rng.uniform(-0.6, 0.8)
    if is_rendered:  # at about the size it was drawn in, and often to the pixel
        centre = np.array([rng.randint(SIDE // 3, side - SIDE // 3) for side in (width, height)])
        octaves = rng.choices(((0, 0), (-0.4, 0.4), (0, 1.5), (-3, -0.7)), (4, 4, 1, 1))[0]
        zoom = 2 ** rng.uniform(*octaves)
    elif page.lines and rng.random() < 0.72:
        line = rng.choice(page.lines)
        wanted = 7 * (THICKEST / 7) ** rng.random() * rng.choices((1, 3, 0.25), (18, 1, 1))[0]
        zoom = min(max(wanted / line.thickness, 0.6 * SIDE / max(width, height)), 2.5)
        along = line.part(at := rng.random(), 0, at, 1).centre[0]
        centre = along + np.array([rng.uniform(-0.35, 0.35) * SIDE / zoom for _ in "xy"])
    linear = zoom * _distortion(rng)
    matrix = np.column_stack((linear, SIDE / 2 - linear @ centre))
    lines, unlabelled = (_visible(each, matrix) for each in (page.lines, page.unlabelled))
    thinnest = min((line.thickness for line in lines), default=20)
    pixels = _degraded(_warped(page.pixels, matrix, zoom, rng), thinnest, rng)
    return Patch(pixels, maps_of(lines, unlabelled))


def _distortion(rng: random.Random) -> NDArray[np.float64]:
    kind = rng.random()
    if kind < 0.36:
        return np.eye(2)
    angle = rng.gauss(0, 0.06 if kind < 0.82 else 0.4)
    if kind > 0.94:
        angle = angle / 3 + rng.choice((1, -1, 2)) * math.pi / 2
    cos, sin = math.cos(angle), math.sin(angle)
    # Seen from the side, a sign is narrow and its lines slope, while its stems stay upright.
    squeeze = 2 ** rng.triangular(-1.2, 0.3, -0.2) if kind < 0.66 else 1
    slope = rng.gauss(0, 0.28) * squeeze if kind < 0.66 else 0
    return np.array(((cos, -sin), (sin, cos))) @ np.array(((squeeze, 0), (slope, 1)))


def _visible(lines: list[Ribbon], matrix: NDArray[np.float64]) -> list[Ribbon]:
    moved = (line.mapped(matrix) for line in lines)
    return [m for m in moved if (o := m.outline).max(0).min() > 0 and o.min(0).max() < SIDE]


def _warped(pixels: Pixels, matrix: NDArray[np.float64], zoom: float, rng: random.Random) -> Pixels:
    over = min(math.ceil(0.75 / zoom), 5)  # drawn larger and then averaged, against aliasing
    # OpenCV puts a pixel's centre at a whole number, and a ribbon its corner.
    larger = over * matrix
    larger[:, 2] += larger[:, :2].sum(axis=1) / 2 - 0.5
    beyond = [rng.uniform(0, 255)] * 3 if rng.random() < 0.5 else pixels[0, 0].tolist()
    warped = cv2.warpAffine(pixels, larger, (over * SIDE, over * SIDE), borderValue=beyond)
    return np.asarray(cv2.resize(warped, (SIDE, SIDE), interpolation=cv2.INTER_AREA), np.uint8)


def _degraded(pixels: Pixels, thinnest: float, rng: random.Random) -> Pixels:
    """Vary colour, light, focus and noise, as far as leaves the thinnest line legible."""
    image: cv2.typing.MatLike = pixels
    contrast = rng.choice((1, 1, rng.uniform(0.35, 1.2)))
    mix = np.eye(3)[rng.sample(range(3), 3) if rng.random() < 0.3 else [0, 1, 2]]
    mix = contrast * (mix + (1 / 3 - mix) * rng.choice((0, 0, rng.random(), 1)))
    offset = (1 - contrast) * rng.uniform(0, 255)
    if rng.random() < 0.12:
        mix, offset = -mix, 255 - offset
    image = cv2.transform(image, np.column_stack((mix, [offset] * 3)))
    if rng.random() < 0.2:
        light = np.array([[rng.uniform(0.5, 1.2) for _ in range(3)] for _ in range(3)], np.float32)
        image = cv2.convertScaleAbs(image * cv2.resize(light, (SIDE, SIDE))[:, :, None])
    focus = rng.random()
    if focus < 0.4:
        across, down = (rng.uniform(0.3, 0.4 + 0.08 * min(thinnest, 24)) for _ in "xy")
        image = cv2.GaussianBlur(image, (0, 0), across, sigmaY=down)
    elif focus < 0.52:
        image = shake(image, rng.uniform(0.1, 0.3) * min(thinnest, 24), rng)
    if contrast > 0.6 and rng.random() < 0.3:  # dim, or so bright that lit letters bleed
        gain = rng.choices((rng.uniform(0.22, 0.6), rng.uniform(1.1, 1.7)), (3, 1))[0]
        image, contrast = cv2.convertScaleAbs(image, alpha=gain), contrast * min(gain, 1)
    if rng.random() < 0.4:
        image = add_noise(image, contrast * rng.triangular(0, 14, 2), rng)
    if rng.random() < 0.35:
        image = compress(image, rng.randint(30, 90))
    return np.asarray(image, np.uint8)


def maps_of(lines: list[Ribbon], unlabelled: list[Ribbon]) -> NDArray[np.float32]:
    fine = np.zeros((SIDE, SIDE), np.float32)
    cores, thickness, weight = maps = np.zeros((3, SIDE // STRIDE, SIDE // STRIDE), np.float32)
    weight[:] = 1
    marked = [line for line in lines if THINNEST <= line.thickness <= THICKEST]
    for line in (
        *unlabelled,
        *(n for n in lines if n not in marked and _TOO_THIN < n.thickness < _TOO_THICK),
    ):
        _fill(weight, line.outline / STRIDE, 0)
    for line in marked:
        core = core_of(line)
        _fill(fine, core.grown(-0.5 / core.thickness, -0.5 / core.thickness).outline, 1)
        _fill(
            thickness,
            line.outline / STRIDE,
            math.log(line.thickness / UNIT_THICKNESS),
        )
    cores[:] = cv2.resize(fine, cores.shape, interpolation=cv2.INTER_AREA)
    weight[cores > 0] = 1
    for line in (each for each in marked if each.length < each.thickness):
        _fill(weight, core_of(line).outline / STRIDE, _LONE_WEIGHT)
    return maps


def _fill(plane: NDArray[np.float32], outline: Points, value: float) -> None:
    """Fill a polygon. OpenCV takes in every pixel that the outline touches."""
    cv2.fillPoly(plane, [((outline - 0.5) * 2**_BITS).round().astype(np.int32)], value, shift=_BITS)
