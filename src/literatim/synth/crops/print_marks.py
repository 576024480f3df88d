"""What a page puts around its text and across it: leaders, boxes, rules, stamps and strokes."""

import random
from collections.abc import Callable

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.scene import Scene
from literatim.synth.effects.shapes import clouds
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.layout import Floats, Ink, Spacing, paste, set_row

MIN_LEADER = 7  # dots; a run of up to five is text


def with_leader(before: str, after: str, face: Face, rng: random.Random) -> Ink:
    """Set two texts, either of which may be empty, with a leader that counts as one space."""
    dots = rng.choice((".", ".", " .", " .")) * rng.randint(MIN_LEADER, 18)
    gaps = rng.choice(("", " ")) * bool(before), " " * bool(after)
    leader = gaps[0] + dots.strip() + gaps[1]
    ink = set_row(before + leader + after, face, Spacing(word_gap=rng.uniform(0.6, 1.1)))
    start, end = len(before), len(before) + len(leader)
    space = [start] if before and after else []
    kept = [*range(start), *space, *range(end, end + len(after))]
    return Ink(ink.mask, ink.quads[kept], ink.baseline)


def in_boxes(text: str, face: Face, rng: random.Random) -> Ink:
    """Set each character in a box of its own, with some empty boxes after the last."""
    widest = max(face.glyph(character).mask.shape[1] for character in text)
    width = max(round(CAP * rng.uniform(1.2, 2.3)), widest + 8)
    height, stroke = round(CAP * rng.uniform(1.5, 2.7)), rng.choice((1, 2, 2, 3))
    gap = rng.choice((0, 0, 0, rng.randint(3, 10)))
    cells = len(text) + (0 if gap else rng.choice((0, 0, 1, 2, 3)))
    mask = np.zeros((height + stroke, cells * (width + gap) + stroke), np.uint8)
    baseline, shade = (height + CAP) // 2 + rng.randint(-2, 2), rng.choice((255, 255, 140))
    teeth = height * 2 // 3 if not gap and rng.random() < 0.2 else 0  # a comb, open at the top
    for left in range(0, cells * (width + gap), width + gap):
        box = mask[teeth:, left : left + width + stroke]
        box[:, :stroke] = box[:, -stroke:] = box[-stroke:] = shade
        box[: 0 if teeth else stroke] = shade
    quads = []
    for cell, character in enumerate(text):
        glyph = face.glyph(character)
        rows, columns = glyph.mask.shape
        x = cell * (width + gap) + (width + stroke - columns) // 2 + rng.randint(-1, 1)
        y = baseline + glyph.top
        paste(mask, glyph.mask, x, y)
        quads.append(((x, y), (x + columns, y), (x + columns, y + rows), (x, y + rows)))
    return Ink(mask, np.array(quads, np.float32), baseline)


def add_cell_edges(scene: Scene, gaps: Floats, rng: random.Random) -> None:
    """Add upright rules beside the text and in its `gaps`. Unlike an `I`, each leaves the crop."""
    left, top, right, bottom = scene.box
    stroke, shade = rng.choice((1, 2, 2, 3)), rng.choice((255, 255, 150))
    places = [round(gap[:, 0].mean()) for gap in gaps]
    for side in rng.choice(((0,), (2,), (0, 2))):
        away = round(rng.uniform(0.45, 1) * scene.margins[side]) - stroke
        places.append(left - away - stroke if side == 0 else right + away)
    for x in places:
        scene.ink[:, x : x + stroke] = shade
    for y in (top - rng.randint(4, 12), bottom + rng.randint(3, 12)):
        if rng.random() < 0.3:
            scene.ink[y : y + stroke] = shade


def invert_cell(scene: Scene, rng: random.Random) -> None:
    """Put the text in a filled box, whose edges the crop may show."""
    left, top, right, bottom = scene.box
    x0, y0, x1, y1 = (round(rng.uniform(0.15, 0.6) * CAP) for _ in range(4))
    box = scene.ink[top - y0 : bottom + y1, left - x0 : right + x1]
    np.subtract(255, box, out=box)


def add_close_lines(
    scene: Scene, baseline: float, other_text: Callable[[], Ink], rng: random.Random
) -> None:
    """Add the lines above and below, so close that their descenders and ascenders reach in."""
    pitch = CAP * rng.triangular(1.15, 1.75, 1.35)
    for side in rng.choice(((-1,), (-1, 1), (-1, 1), (1,))):
        other, x = other_text(), -rng.randrange(CAP)
        y = round(scene.box[1] + baseline + side * pitch - other.baseline)
        for left in range(x, scene.ink.shape[1], other.mask.shape[1] + CAP // 2):
            paste(scene.ink, other.mask, left, y)


def add_bleed_through(scene: Scene, other: Ink, rng: random.Random) -> None:
    """Add the faint mirror image of the text on the back of the leaf."""
    mirrored = cv2.blur(other.mask[:, ::-1], (3, 3)) * rng.uniform(0.12, 0.4)
    y = scene.box[1] + rng.randint(-CAP, CAP)
    for x in range(-rng.randrange(CAP), scene.ink.shape[1], mirrored.shape[1] + CAP // 2):
        paste(scene.ink, mirrored.astype(np.uint8), x, y)


def add_stamp(scene: Scene, word: Ink, rng: random.Random) -> None:
    """Add a piece of a rubber stamp: its rim, and at times its large, slanting word."""
    layer = scene.ornament_layer()
    left, top, right, bottom = scene.box
    through = np.array((rng.uniform(left, right), rng.uniform(top, bottom)))
    radius, angle = CAP * rng.choice((rng.uniform(3, 9), 100)), rng.uniform(0, 2 * np.pi)
    x, y = (through + radius * np.array((np.cos(angle), np.sin(angle)))).astype(int).tolist()
    for inset in rng.choice(((0,), (0, rng.randint(7, 18)))):
        cv2.circle(layer, (x, y), round(radius) - inset, 255, rng.randint(2, 5), cv2.LINE_AA)
    if rng.random() < 0.45:
        middle = np.divide(word.mask.shape[::-1], 2)
        turn = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(-35, 35), rng.uniform(1.7, 3.5))
        turn[:, 2] += through - middle + (0, rng.uniform(-CAP, CAP))
        np.maximum(layer, cv2.warpAffine(word.mask, turn, layer.shape[::-1]), out=layer)
    height, width = layer.shape
    wear = (clouds(height, width, rng.uniform(2, 8), rng) * rng.uniform(0, 0.4) + 0.9).clip(0, 1)
    scene.ornament = (layer * wear).astype(np.uint8)


def add_stroke(scene: Scene, characters: slice, y: float, rng: random.Random) -> None:
    """Draw a line along some of the characters, `y` pixels below the top of the text."""
    edges = scene.quads[characters, :, 0]
    left, right = round(edges.min()) - rng.randint(0, 5), round(edges.max()) + rng.randint(0, 5)
    middle = round(scene.box[1] + y)
    cv2.line(scene.ink, (left, middle), (right, middle), 255, rng.choice((1, 1, 2)), cv2.LINE_AA)


def strike_out(scene: Scene, characters: slice, baseline: float, rng: random.Random) -> None:
    """Strike characters out: with one level line, with two, or with a slanting one."""
    y, kind = baseline - CAP * rng.uniform(0.3, 0.55), rng.random()
    if kind < 0.85:
        for offset in (0,) if kind < 0.75 else (-3, 3):
            add_stroke(scene, characters, y + offset, rng)
        return
    edges, rise = scene.quads[characters, :, 0], rng.choice((-1, 1, 1)) * rng.randint(4, 12)
    middle = round(scene.box[1] + y)
    ends = (round(edges.min()) - 3, middle + rise), (round(edges.max()) + 3, middle - rise)
    cv2.line(rng.choice((scene.ink, scene.ornament_layer())), *ends, 255, 2, cv2.LINE_AA)


def hide(scene: Scene, at: int, baseline: float, rng: random.Random) -> None:
    """Cover one character wholly, with a blot of mud or ink or with a sticker."""
    (left, top), (right, bottom) = scene.quads[at, 0].tolist(), scene.quads[at, 2].tolist()
    scene.ink[int(top) : int(bottom), int(left) : int(right)] = 0
    line = scene.box[1] + baseline
    top, bottom = min(top, line - CAP) - rng.uniform(0, 5), max(bottom, line) + rng.uniform(0, 5)
    width = max(right - left + rng.uniform(0, 6), 0.45 * CAP)
    blot = _blot(round(bottom - top), round(width), rng)
    layer = scene.ink if rng.random() < 0.25 else scene.ornament_layer()
    paste(layer, blot, round((left + right - width) / 2), round(top))


def _blot(height: int, width: int, rng: random.Random) -> Pixels:
    y, x = np.linspace(-1, 1, height)[:, None], np.linspace(-1, 1, width)
    power = rng.choice((2, 2.5, 3, 4, 12))  # from an oval to a rectangle
    outside = (abs(x) ** power + abs(y) ** power) ** (1 / power)
    outside += clouds(height, width, rng.uniform(4, 10), rng) * rng.uniform(0, 0.12)
    return ((1.05 - outside) * 10 * 255).clip(0, 255).astype(np.uint8)
