"""Crops of the kinds that a trained model still misreads."""

import re
from dataclasses import replace
from functools import cached_property

import cv2
import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops.renderer import Plates, RenderedCrop, Renderer
from literatim.synth.crops.scene import Scene, add_lines, add_swash, clip, draw_margins
from literatim.synth.crops.seals import seal
from literatim.synth.crops.whole_plates import registration, stamped_fonts, whole_plate
from literatim.synth.effects import reshape
from literatim.synth.effects.camera import CameraView
from literatim.synth.effects.degrade import FAINT, degrade, recede
from literatim.synth.effects.occlusions import occlude, surround
from literatim.synth.effects.paint import paint
from literatim.synth.fonts.faces import CAP
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Ink, Spacing, set_row

# Shares of the hard crops.
_WHOLE_PLATES, _BOARDS, _SEALS = 0.12, 0.08, 0.1
_CLIPPED, _TOUCHING, _SWASHED = 0.07, 0.06, 0.04


class HardRenderer(Renderer):
    def draw(self) -> RenderedCrop:
        kind = self._rng.random()
        crop = None
        if kind < _BOARDS:
            crop = self._board(self._strings.draw())
        elif kind < _BOARDS + _SEALS:
            crop = self._seal(self._strings.draw())
        elif kind < _BOARDS + _SEALS + _WHOLE_PLATES and self._plates is not Plates.BARE:
            crop = self._whole_plate()
        return crop or super().draw()

    @cached_property
    def _stamped(self) -> Fonts:
        return stamped_fonts(self._materials.fonts)

    def _whole_plate(self) -> RenderedCrop | None:
        rng = self._rng
        text = registration(rng) if rng.random() < 0.6 else self._strings.plate()
        if rng.random() < 0.07:
            text = self._strings.word().upper()[:8]
        fonts = self._stamped if rng.random() < 0.8 else self._materials.fonts
        if not (face := self._face(text, fonts.pick(rng, text))):
            return None
        ink = set_row(text, face, Spacing(rng.uniform(0, 3), rng.uniform(0.8, 2.2)))
        scene = whole_plate(ink, text, lambda: self._caption() or ink, rng)
        if rng.random() < 0.4:
            reshape.vary(scene, rng)
        return super()._finish(scene, (text,))

    def _caption(self) -> Ink | None:
        rng = self._rng
        words = " ".join(self._strings.word() for _ in range(rng.randint(1, 2)))
        words = rng.choice((str.upper, str.title))(words)
        face = self._materials.fonts.pick(rng, words)
        return set_row(words, face, Spacing()) if face else None

    def _board(self, text: str) -> RenderedCrop | None:
        """A word of a paragraph, at such a slant that other lines fill the crop's corners."""
        rng = self._rng
        if len(text) < 2 or not (face := self._face(text)):
            return None
        ink = set_row(text, face, Spacing(rng.uniform(-1, 2), kerning=0.7))
        left, top, right, bottom = (min(side, 0.25 * CAP) for side in draw_margins(ink, rng))
        scene = Scene.around(ink, (left, top, right, bottom), spare=2 * CAP)
        add_lines(scene, lambda: self._other_text(face, text), rng)
        return super()._finish(replace(scene, steep=True), (text,))

    def _seal(self, text: str) -> RenderedCrop | None:
        if len(text) < 3 or not (face := self._face(text)):
            return None
        return super()._finish(seal(text, face, self._rng), (text,))

    def _spacing(self, rows: tuple[str, ...]) -> Spacing:
        rng = self._rng
        spacing = super()._spacing(rows)
        kerning = rng.uniform(0.4, 1) if rng.random() < 0.75 else 0
        if rows[0].isalpha() and rng.random() < _TOUCHING:  # as in a logo
            spacing = replace(spacing, tracking=rng.uniform(-3.2, -1.5))
        return replace(spacing, word_gap=rng.uniform(0.65, 1.3), kerning=kerning)

    def _finish(self, scene: Scene, rows: tuple[str, ...]) -> RenderedCrop:
        rng = self._rng
        kind = rng.random()
        if kind < 0.33:
            reshape.vary(scene, rng)
        elif kind < 0.42 and len(rows) == 1:
            reshape.wave(scene, rng)
        elif 0.42 < kind < 0.49:
            reshape.roughen(scene, rng)
        if rng.random() < 0.08:
            reshape.extrude(scene, rng)
        if re.fullmatch(r"[A-Za-z0-9]{3,}", " ".join(rows)):  # with no mark that could be lost
            kind = rng.random()
            if kind < _CLIPPED:
                clip(scene, rng)
            elif kind < _CLIPPED + _SWASHED:
                add_swash(scene, rng)
        return super()._finish(scene, rows)

    def _develop(self, view: CameraView) -> Pixels:
        rng, textures = self._rng, self._materials.textures
        pixels, contrast = paint(view, textures, rng)
        kind = rng.random()
        if kind < 0.4 and contrast > 2 * FAINT and _stands_out(pixels, view):
            narrow = 1.4 * float((view.boxes[:, 2] - view.boxes[:, 0]).mean())
            return recede(pixels, min(view.cap, narrow), rng)
        if rng.random() < 0.2:
            pixels = surround(pixels, view, textures, rng)
        if kind > 0.65 and contrast > 2 * FAINT:
            # The two together must leave it legible, so this one is milder.
            return degrade(occlude(pixels, view.cap, rng), 0.7 * view.cap, 0.7 * contrast, rng)
        return degrade(pixels, view.cap, contrast, rng)


def _stands_out(pixels: Pixels, view: CameraView) -> bool:
    """Whether a blurred view would show the text, more than outlines and textures."""
    grey, ink = (
        cv2.resize(plane, None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA).ravel()
        for plane in (cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY).astype(np.float32), view.ink)
    )
    grey, ink = grey - grey.mean(), ink - ink.mean()
    return bool((grey @ ink) ** 2 > 0.7 * (grey @ grey) * (ink @ ink))
