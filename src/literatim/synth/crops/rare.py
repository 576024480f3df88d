"""Crops of what a model would change in silence: rare characters, gaps and small marks."""

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from literatim.imaging.load import Pixels
from literatim.synth.crops import scene as scenes
from literatim.synth.crops.renderer import Materials, RenderedCrop, Renderer
from literatim.synth.crops.scene import Margins, Scene
from literatim.synth.effects.camera import CameraView
from literatim.synth.effects.degrade import FAINT, degrade, recede
from literatim.synth.effects.flat import Pixelated, on_page, on_receipt, on_screen
from literatim.synth.effects.occlusions import shade_part
from literatim.synth.effects.paint import paint
from literatim.synth.fonts.faces import CAP, Face, FontFace
from literatim.synth.fonts.layout import Ink, Spacing, set_row
from literatim.synth.fonts.lettering import SevenSegment
from literatim.synth.fonts.vetting import draws_alike
from literatim.synth.strings.rare import RareStrings
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lookalikes import as_read

MAX_GAP = 20  # spaces
# Shares of the rare crops, whatever they say.
_SCREENS, _RECEIPTS, _TIGHT, _SHADED = 0.25, 0.06, 0.12, 0.16
_MILDER = 0.62  # of the usual degradation, which would erase the very marks that are to be learnt


class RareRenderer(Renderer):
    """Draws the rare kinds of crop.

    Labels are as a model of `charset` should read them, with `UNKNOWN` for what it lacks.
    """

    def __init__(
        self,
        materials: Materials,
        seed: str,
        random_ratio: float,
        charset: Charset,
        max_length: int,
    ) -> None:
        super().__init__(materials, seed, random_ratio, max_length=max_length)
        self._labelled_in, self._tight_share = charset, _TIGHT
        rare = self._rare = RareStrings(self._strings, materials.languages, self._rng)
        self._kinds: dict[Callable[[], RenderedCrop | None], float] = {
            lambda: self._text(rare.european()): 26,
            lambda: self._text(rare.foreign()): 26,
            lambda: self._text(rare.signed()): 9,
            lambda: self._text(self._strings.draw()): 10,
            lambda: self._text(rare.underscored()): 7,
            lambda: self._text(rare.typographic()): 1.5,
            lambda: self._text(rare.with_stems(), tight=True): 4,
            self._digits_in_a_word: 8,
            self._wide_gap: 4,
            self._narrow_gap: 3,
            self._display: 4,
            self._small_print: 11,
            self._out_of_focus: 10,
        }

    def draw(self) -> RenderedCrop:
        """Draw a rare crop, or an ordinary one where fonts or charset allow next to none."""
        for _ in range(100):
            [kind] = self._rng.choices(list(self._kinds), list(self._kinds.values()))
            if crop := kind():
                return crop
        return super().draw()

    def _digits_in_a_word(self) -> RenderedCrop | None:
        return self._text(self._rare.with_digits(), suits=_has_tall_digits)

    def _wide_gap(self) -> RenderedCrop | None:
        spaces = math.exp(self._rng.uniform(math.log(2), math.log(MAX_GAP)))
        return self._text(self._rare.fields(), Spacing(word_gap=spaces))

    def _narrow_gap(self) -> RenderedCrop | None:
        rng = self._rng
        spacing = Spacing(word_gap=rng.uniform(0.55, 0.85), kerning=rng.uniform(0.3, 0.9))
        return self._text(self._rare.fields(), spacing)

    def _small_print(self) -> RenderedCrop | None:
        rng, text = self._rng, self._rare.printed()
        if len(text) > self._max_length or self._labelled_in.unknown(text):
            return None
        if not isinstance(face := self._materials.fonts.pick(rng, text), FontFace):
            return None
        spacing = Spacing(rng.uniform(-0.3, 0.8), word_gap=rng.uniform(0.65, 1.2))
        if rng.random() < 0.35:
            return self._flat(text, text, face, spacing, receipt=True)
        ink = set_row(text, face, spacing)
        cap = rng.triangular(6, 14, 7) if text.isascii() else rng.uniform(9, 14)
        pixels, boxes = on_page(ink, scenes.draw_margins(ink, rng), cap, rng)
        return RenderedCrop(pixels, (text,), boxes)

    def _out_of_focus(self) -> RenderedCrop | None:
        """Plain print, which bears more blur than a painted sign."""
        rng, text = self._rng, self._strings.draw()
        if self._labelled_in.unknown(text) or not (face := self._face(text)):
            return None
        ink = set_row(text, face, Spacing(rng.uniform(-0.3, 1)))
        sharp, boxes = on_page(ink, scenes.draw_margins(ink, rng), CAP, rng)
        pixels = recede(sharp, CAP * rng.uniform(0.9, 1.15), rng)
        limits = np.array(pixels.shape[1::-1] * 2, np.float32)
        scale = limits / np.array(sharp.shape[1::-1] * 2, np.float32)
        return RenderedCrop(pixels, (text,), np.minimum(boxes * scale, limits))

    def _display(self) -> RenderedCrop | None:
        rng, text = self._rng, self._rare.displayed()
        if self._labelled_in.unknown(text):
            return None
        small_tenths = text[-2] == "." and rng.random() < 0.3
        spacing = Spacing(final=rng.uniform(0.55, 0.8) if small_tenths else 1)
        ink = set_row(text, SevenSegment(rng), spacing).scaled(1, rng.choice((1, 1, 1.3, 1.7)))
        return self._photographed(ink, text)

    def _text(
        self,
        text: str,
        spacing: Spacing | None = None,
        suits: Callable[[Face], bool] = bool,
        tight: bool = False,
    ) -> RenderedCrop | None:
        rng, label = self._rng, as_read(text, self._labelled_in)
        if len(text) > self._max_length or self._labelled_in.unknown(label):
            return None
        face = self._materials.fonts.pick(rng, text)
        if not (face and suits(face)) or (UNKNOWN in label and _is_cursive_cyrillic(face, text)):
            return None
        style = rng.random() * (0.5 if tight else 1)  # a camera seldom leaves no margin at all
        self._tight_share = 0.8 if tight else _TIGHT
        if style < _SCREENS + _RECEIPTS and isinstance(face, FontFace):
            return self._flat(text, label, face, spacing or Spacing(), style < _RECEIPTS)
        return self._photographed(set_row(text, face, spacing or self._spacing((text,))), label)

    def _flat(
        self, text: str, label: str, font: FontFace, spacing: Spacing, receipt: bool
    ) -> RenderedCrop | None:
        rng = self._rng
        smallest = 9 if receipt or not text.isascii() else 7
        cap = rng.randint(smallest, 14)
        if not receipt and rng.random() < 0.4:
            cap = CAP
        face = Pixelated(font, cap, one_bit=receipt or (cap > 8 and rng.random() < 0.1))
        if not face.covers(text):
            return None
        ink = set_row(text, font if cap == CAP else face, replace(spacing, kerning=0))
        if receipt:
            pixels, boxes = on_receipt(ink, self._margins(ink), rng)
        else:
            pixels, boxes = on_screen(ink, self._margins(ink), face.zoom, rng)
        if rng.random() < _SHADED / 2:
            pixels = shade_part(pixels, rng)
        return RenderedCrop(pixels, (label,), boxes)

    def _photographed(self, ink: Ink, label: str) -> RenderedCrop:
        scene = Scene.around(ink, self._margins(ink))
        if "_" not in label and self._rng.random() < 0.1:
            scenes.add_rules(scene, self._rng)
        return self._finish(scene, (label,))

    def _margins(self, ink: Ink) -> Margins:
        height, width = ink.mask.shape
        if min(height, width) > CAP / 2 and self._rng.random() < self._tight_share:
            return 0, 0, 0, 0
        return scenes.draw_margins(ink, self._rng)

    def _develop(self, view: CameraView) -> Pixels:
        rng = self._rng
        pixels, contrast = paint(view, self._materials.textures, rng)
        if contrast > 3 * FAINT and rng.random() < _SHADED:
            return shade_part(degrade(pixels, _MILDER * view.cap, contrast, rng), rng)
        return degrade(pixels, _MILDER * view.cap, contrast, rng)


def _has_tall_digits(face: Face) -> bool:
    """Whether the face has lining figures. An old-style 0 can't be told from an o."""
    return face.covers("0") and face.glyph("0").top < -0.88 * CAP


def _is_cursive_cyrillic(face: Face, text: str) -> bool:
    """Whether the face would draw Cyrillic letters of the text as Latin ones, as italics do."""
    return any(
        cyrillic in text and draws_alike(face, cyrillic, latin)
        for cyrillic, latin in zip("иптд", "unmg", strict=True)
    )
