"""Draws labelled crops: a string is set, placed in a scene, viewed, painted and degraded."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum

import cv2
import numpy as np

from literatim.errors import DataError
from literatim.imaging.load import Pixels
from literatim.synth.crops import scene as scenes
from literatim.synth.crops.scene import Scene
from literatim.synth.effects.camera import HEIGHT, CameraView, photograph
from literatim.synth.effects.degrade import degrade
from literatim.synth.effects.paint import paint, paint_blank
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Floats, Ink, Spacing, set_row, stack
from literatim.synth.fonts.lettering import DotMatrix, SevenSegment, Stencil
from literatim.synth.strings.general import Strings
from literatim.synth.strings.languages import Languages
from literatim.synth.strings.own import OwnStrings
from literatim.synth.strings.words import Words
from literatim.text.charset import Charset

MAX_LENGTH = 26
# Shares of all crops.
_BLANKS, _PLATES, _DISPLAYS, _TWO_ROWS = 0.012, 0.025, 0.006, 0.03


class Plates(Enum):
    """How the user's own strings are put on plates. Each value is the share that are."""

    NEVER = 0.0
    AS_WRITTEN = 0.25
    BARE = 0.7  # every plate has gaps or dashes that its label leaves out, as registries do


@dataclass(frozen=True)
class RenderedCrop:
    pixels: Pixels  # (height, width, 3)
    rows: tuple[str, ...]
    boxes: Floats  # (characters of `text`, 4): left, top, right, bottom

    @property
    def text(self) -> str:
        return " ".join(self.rows)


@dataclass(frozen=True)
class Materials:
    """What crops are made of. Slow to load, and shared by any number of renderers."""

    fonts: Fonts
    words: Words
    textures: Textures
    languages: Languages = field(default_factory=dict)  # for rare crops alone


class Renderer:
    """Draws labelled crops. The same materials and seed give the same crops."""

    def __init__(
        self,
        materials: Materials,
        seed: int | str,
        random_ratio: float = 0.5,
        charset: Charset | None = None,
        max_length: int = MAX_LENGTH,
        plates: Plates = Plates.AS_WRITTEN,
    ) -> None:
        """With a charset, strings that hold other characters are never drawn."""
        self._plates = plates
        self._materials, self._charset, self._max_length = materials, charset, max_length
        self._rng = random.Random(seed)
        self._strings = Strings(materials.words, random_ratio, self._rng)

    def draw(self) -> RenderedCrop:
        for _ in range(1000):
            kind = self._rng.random()
            if kind < _BLANKS:
                return self._blank()
            kind -= _BLANKS
            if kind < _PLATES:
                crop = self._plate(self._strings.plate())
            elif kind < _PLATES + _DISPLAYS:
                crop = self.sign((self._strings.display(),), SevenSegment(self._rng))
            elif kind < _PLATES + _DISPLAYS + _TWO_ROWS:
                crop = self.sign((self._strings.draw(), self._strings.draw()))
            else:
                crop = self.sign((self._strings.draw(),))
            if crop:
                return crop
        raise DataError("no font covers the strings to be drawn; install some: literatim fonts")

    def _blank(self) -> RenderedCrop:
        rng = self._rng
        pixels = paint_blank(rng.randint(16, 240), HEIGHT, self._materials.textures, rng)
        return RenderedCrop(degrade(pixels, CAP, 100, rng), ("",), np.zeros((0, 4), np.float32))

    def _plate(self, text: str) -> RenderedCrop | None:
        rng = self._rng
        if self._plates is not Plates.BARE:
            stacked = text.count(" ") == 1 and rng.random() < 0.2
            return self._plate_of(tuple(text.split(" ")) if stacked else (text,))
        if text.isalnum():
            for at in sorted(rng.sample(range(1, len(text)), rng.choice((0, 1, 1, 1, 2))))[::-1]:
                text = text[:at] + rng.choice("   --.") + text[at:]
        if not (crop := self._plate_of((text,))):
            return None
        kept = [at for at, character in enumerate(text) if character.isalnum()]
        return RenderedCrop(crop.pixels, ("".join(text[at] for at in kept),), crop.boxes[kept])

    def _plate_of(self, rows: tuple[str, ...]) -> RenderedCrop | None:
        rng, text = self._rng, " ".join(rows)
        if not (face := self._face(text)):
            return None
        ink = self._set(rows, face, Spacing(rng.uniform(0, 3), rng.uniform(1, 2)))
        scene = Scene.around(ink, scenes.plate_margins(rng))
        scenes.add_plate(scene, rows[0], lambda: self._other_text(face, text), rng)
        return self._finish(scene, rows)

    def sign(self, rows: tuple[str, ...], face: Face | None = None) -> RenderedCrop | None:
        """A crop of given rows, or None if they are too long or no font covers them."""
        rng = self._rng
        text = " ".join(rows)
        if not (face := self._face(text, face)):
            return None
        ink = self._set(rows, face, self._spacing(rows))
        scene = Scene.around(ink, scenes.draw_margins(ink, rng))
        if rng.random() < 0.25:
            scenes.add_neighbours(scene, lambda: self._other_text(face, rows[0]), rng)
        if rng.random() < 0.18:
            scenes.add_rules(scene, rng)
        return self._finish(scene, rows)

    def _face(self, text: str, given: Face | None = None) -> Face | None:
        """A face for `text`, or None if the text won't do."""
        if len(text) > self._max_length or (self._charset and self._charset.unknown(text)):
            return None
        if given:
            return given
        rng = self._rng
        face = self._materials.fonts.pick(rng, text)
        kind = rng.random()
        if face and kind < 0.03:
            return DotMatrix(face, rng) if kind < 0.02 else Stencil(face, rng)
        return face

    def _spacing(self, rows: tuple[str, ...]) -> Spacing:
        rng = self._rng
        text = rows[0]
        kind = rng.random()
        tracking = rng.uniform(-1.8, 2) if kind < 0.8 else rng.uniform(2, 8)
        if kind > 0.955 and len(text) < 10:
            tracking = rng.uniform(8, 26)
        spacing = Spacing(tracking, rng.uniform(0.85, 1.6))
        if len(rows) > 1 or len(text) < 3:
            return spacing
        kind = rng.random()
        if kind < 0.09:
            most = min(0.3 * len(text), 2.5 if len(text) < 13 else 1.0)
            return replace(spacing, bend=rng.uniform(0.2, 1) * most * rng.choice((1, 1, -1)))
        if kind < 0.125 and text[0].isupper():
            return replace(spacing, initial=rng.uniform(1.15, 1.5))
        if 0.125 < kind < 0.145:
            return replace(spacing, wobble=[rng.gauss(0, 2) for _ in text])
        return spacing

    def _set(self, rows: tuple[str, ...], face: Face, spacing: Spacing) -> Ink:
        rng = self._rng
        inks = [set_row(row, face, spacing) for row in rows]
        if len(inks) == 1:
            return inks[0]
        if rng.random() < 0.3:
            smaller = rng.randrange(2)
            inks[smaller] = inks[smaller].scaled(rng.uniform(0.7, 1))
        return stack(inks[0], inks[1], gap=rng.randint(3, 14), align=rng.choice((0, 0.5, 0.5)))

    def _other_text(self, face: Face, fallback: str) -> Ink:
        word = self._strings.word()
        word = word.upper() if self._rng.random() < 0.6 else word
        return set_row(word if face.covers(word) else fallback, face, Spacing())

    def _finish(self, scene: Scene, rows: tuple[str, ...]) -> RenderedCrop:
        rng = self._rng
        if rng.random() < 0.2:  # bolder, as paint and light spread
            kernel = np.ones(rng.choice(((2, 2), (2, 3), (2, 3), (3, 3), (2, 4))), np.uint8)
            scene.ink = np.asarray(cv2.dilate(scene.ink, kernel), np.uint8)
        view = photograph(scene, rng)
        pixels = self._develop(view)
        height, width = pixels.shape[:2]
        scale = np.array((width / view.ink.shape[1], height / view.ink.shape[0]) * 2, np.float32)
        limits = np.array((width, height) * 2, np.float32)
        return RenderedCrop(pixels, rows, np.minimum(np.maximum(view.boxes * scale, 0), limits))

    def _develop(self, view: CameraView) -> Pixels:
        painted, contrast = paint(view, self._materials.textures, self._rng)
        return degrade(painted, view.cap, contrast, self._rng)


class OwnRenderer(Renderer):
    """Draws only the user's kind of strings, as signs and on plates."""

    def __init__(
        self,
        materials: Materials,
        strings: Sequence[OwnStrings],
        seed: str,
        max_length: int = MAX_LENGTH,
        plates: Plates = Plates.AS_WRITTEN,
    ) -> None:
        super().__init__(materials, seed, max_length=max_length, plates=plates)
        self._own = strings

    def draw(self) -> RenderedCrop:
        rng = self._rng
        for _ in range(1000):
            text = " ".join(rng.choice(self._own).draw(rng).split())
            suits_a_plate = text == text.upper() and 3 < len(text) < 11
            on_plate = suits_a_plate and rng.random() < self._plates.value
            if text and (crop := self._plate(text) if on_plate else self.sign((text,))):
                return crop
        raise DataError(
            f"no font covers text such as {text!r}, or it is over {self._max_length} characters; "
            "give --fonts a folder of fonts that do"
        )
