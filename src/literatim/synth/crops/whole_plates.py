"""Licence plates as they are on a car: narrow type among captions, stickers and pictures."""

import random
import string
from collections.abc import Callable

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.scene import Scene, draw_seal
from literatim.synth.effects.shapes import clouds, emblem
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Ink, paste

# Families like those that are stamped into metal: even strokes, and mostly narrow or squarish.
_STAMPED = """
abel antonio b612 b612-mono barlow barlow-condensed barlow-semi-condensed bebas-neue blinker
big-shoulders-text chakra-petch dosis encode-sans-condensed fira-sans-extra-condensed
ibm-plex-sans-condensed khand league-gothic national-park norwester ocr-b opendin osifont oswald
overpass overpass-mono oxanium play rajdhani roadgeek roboto-condensed routed-gothic saira
saira-condensed saira-extra-condensed share-tech share-tech-mono teko ubuntu-condensed
"""


def stamped_fonts(fonts: Fonts) -> Fonts:
    upright = {
        name: [face for face in fonts.families.get(name, ()) if "italic" not in face.name.lower()]
        for name in _STAMPED.split()
    }
    found = {name: faces for name, faces in upright.items() if faces}
    return Fonts(found) if found else fonts


def registration(rng: random.Random) -> str:
    """Draw a plate's number.

    Groups that are all letters or all digits, which is what tells an O from a 0.
    """
    kinds = rng.sample((string.ascii_uppercase, string.digits), 2)
    sizes = rng.choice(((3, 3), (3, 4), (4, 3), (2, 4), (2, 5), (2, 3, 2), (1, 3, 3), (3, 2, 2)))
    text = ""
    for number, size in enumerate(sizes):
        text += rng.choice(("", " ", " ", "-")) * bool(number)
        text += "".join(rng.choices(kinds[number % 2], k=size))
    return text


def whole_plate(text: Ink, label: str, caption: Callable[[], Ink], rng: random.Random) -> Scene:
    tall = rng.random() < 0.6  # twice as wide as high, with a state's name and a slogan
    text = _at_pitch(text, len(label), rng.uniform(0.55, 0.85) if tall else rng.uniform(0.7, 1.05))
    above = rng.uniform(0.4, 0.75) if tall else rng.uniform(0.1, 0.3)
    below = above if not tall or rng.random() < 0.7 else rng.uniform(0.12, 0.3)
    beside = [rng.uniform(0.1, 0.45) for _ in range(2)]
    if rng.random() < (0.3 if tall else 0.6):  # for a picture, or a country's band
        beside[tall and rng.random() < 0.25] = rng.uniform(0.6, 1.3 if tall else 0.9)
    room = [round(side * CAP) for side in (beside[0], above, beside[1], below)]
    loose = rng.choice((0.1, 0.1, 0.35)) * CAP
    left, top, right, bottom = (side + rng.uniform(-0.1 * CAP, loose) for side in room)
    scene = Scene.around(text, (left, top, right, bottom), spare=CAP + 4)
    _add_ground(scene, room, rng)
    _add_captions(scene, room, caption, rng)
    _add_pictures(scene, room, label, tall, rng)
    return scene


def _at_pitch(text: Ink, characters: int, pitch: float) -> Ink:
    stretch = pitch * CAP * characters / text.mask.shape[1]
    if stretch < 0.8:  # or its upright strokes would be the thinner ones
        bolder = cv2.dilate(text.mask, np.ones((1, 2), np.uint8))
        text = Ink(np.asarray(bolder, np.uint8), text.quads, text.baseline)
    return text.scaled(1, stretch)


def _add_ground(scene: Scene, room: list[int], rng: random.Random) -> None:
    """Add the car, the rim, and a faint landscape or a coloured band behind the text."""
    layer = scene.ornament_layer()
    left, top, right, bottom = scene.box
    x0, y0, x1, y1 = left - room[0], top - room[1], right + room[2], bottom + room[3]
    layer[:] = rng.randint(120, 255)
    plate, kind = layer[y0:y1, x0:x1], rng.random()
    plate[:] = 0
    if kind < 0.25:
        hills = clouds(y1 - y0, x1 - x0, rng.uniform(8, 40), rng) * rng.uniform(40, 300)
        plate[:] = hills.clip(0, rng.uniform(50, 130))
    elif kind < 0.5:
        fade = np.linspace(rng.uniform(120, 255), rng.uniform(-300, 0), y1 - y0).clip(0)
        plate[:] = fade[:: rng.choice((1, 1, -1)), None]
    if rng.random() < 0.6:
        cv2.rectangle(scene.ink, (x0, y0), (x1, y1), 255, rng.randint(1, 2))


def _add_captions(
    scene: Scene, room: list[int], caption: Callable[[], Ink], rng: random.Random
) -> None:
    left, top, right, bottom = scene.box
    for space, above in ((room[1], True), (room[3], False)):
        if space < 0.35 * CAP:
            continue
        layer = rng.choice((scene.ornament_layer(), scene.ink))
        small = caption()
        size = min(space - 3, rng.uniform(0.25, 0.5) * CAP) / small.mask.shape[0]
        stretch = min(rng.uniform(0.9, 1.6), (right - left) / (size * small.mask.shape[1]))
        mask, gap = small.scaled(size, stretch).mask, rng.randint(1, 3)
        y = top - gap - len(mask) if above else bottom + gap
        paste(layer, mask, (left + right - mask.shape[1]) // 2, y)
        for x in (left - room[0] + 2, right + room[2] - 17):
            if rng.random() < 0.4:
                sticker = _sticker(space - 3, rng)
                paste(layer, sticker, x, top - space + 1 if above else bottom + 2)


def _sticker(height: int, rng: random.Random) -> Pixels:
    paper = rng.choice((0, 255))
    sticker = np.full((min(height, 12), 15), paper, np.uint8)
    cv2.putText(sticker, f"{rng.randrange(100):02}", (0, len(sticker) - 2), 0, 0.35, 255 - paper)
    return sticker


def _add_pictures(
    scene: Scene, room: list[int], label: str, tall: bool, rng: random.Random
) -> None:
    layer = scene.ornament_layer()
    left, top, right, bottom = scene.box
    for x, width in ((left - room[0], room[0]), (right + 2, room[2])):
        if width > 0.55 * CAP and tall:
            picture = emblem(round(CAP * rng.uniform(0.7, 1.3)), width - 2, rng)
            y = (top + bottom - len(picture)) // 2
            paste(scene.ink if rng.random() < 0.3 else layer, picture, x, y)
        elif width > 0.55 * CAP:
            layer[top - room[1] : bottom + room[3], x : x + width - 4] = 255
            cv2.circle(layer, (x + width // 2 - 2, top + 5), width // 4, 90, 1)
            country = "".join(rng.choices(string.ascii_uppercase, k=rng.randint(1, 2)))
            cv2.putText(layer, country, (x + 1, bottom), 0, 0.3, 0)
    if " " in label and rng.random() < 0.6:
        gap = scene.quads[label.index(" "), :, 0]
        middle, width = round(gap.mean()), round(np.ptp(gap))
        if rng.random() < 0.5 or width < 6:
            draw_seal(layer, middle, (top + bottom) // 2, max(width, 4), rng)
        else:
            picture = emblem(rng.randint(CAP // 3, CAP), width, rng)
            paste(layer, picture, middle - width // 2, (top + bottom - len(picture)) // 2)
