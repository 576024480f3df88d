"""Crops of printed lines, as they are cut from pages, with the marks that documents have."""

import re
from collections.abc import Callable
from typing import NamedTuple

from literatim.synth.crops import print_marks as marks
from literatim.synth.crops.renderer import Materials, RenderedCrop, Renderer
from literatim.synth.crops.scene import Margins, Scene, draw_margins
from literatim.synth.effects.flat import Pixelated, on_screen, scan
from literatim.synth.fonts.faces import CAP, Face, FontFace
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Ink, Spacing, set_row
from literatim.synth.fonts.mark_glyphs import WithMarks, without_marks
from literatim.synth.strings.printed import PrintStrings
from literatim.synth.strings.rare import RareStrings
from literatim.text.charset import UNKNOWN, Charset
from literatim.text.lookalikes import as_read

# Families of the kinds that most documents are set in, which get `_USUAL` of these crops.
_TEXT_FAMILIES = re.compile(
    "arimo|tinos|cousine|carlito|caladea|texgyre|freefont|libertine|stix|garamond|crimson|caslon"
    "|baskerv|courier|noto-s|open-sans|roboto|source-s|ibm-plex|lato|inter$|serif|cardo|gentium"
)
_RARE_STYLES = re.compile("-(300|600|900)-|700-italic|bold.?(italic|oblique)", re.IGNORECASE)
_USUAL = 0.6
_ONLY_RAISED = str.maketrans("⁻ˢᵗⁿᵈʳʰ", "-stndrh")  # these have no class of their own
# The share of struck-out characters that are labelled as unknown. The network learns it as their
# probability, so that it still reads them, and is never sure of them.
STRUCK_DOUBT = 0.3


class _Line(NamedTuple):
    ink: Ink
    face: Face
    label: str


class PrintRenderer(Renderer):
    """Draws pieces of pages. Labels are as a model of `charset` should read them."""

    def __init__(
        self,
        materials: Materials,
        seed: str,
        random_ratio: float,
        charset: Charset,
        max_length: int,
    ) -> None:
        super().__init__(materials, seed, random_ratio, max_length=max_length)
        self._labelled_in = charset
        texts = self._texts = PrintStrings(self._strings, self._rng)
        self._rare = RareStrings(self._strings, materials.languages, self._rng)
        self._usual = materials.fonts.narrowed(_is_usual)
        self.kinds: dict[str, tuple[float, Callable[[], RenderedCrop | None]]] = {
            "prose": (8, lambda: self._plain(texts.prose())),
            "raised": (15, lambda: self._plain(texts.raised(), photographed=0.12)),
            "lists": (10, self._listed),
            "amounts": (6, lambda: self._plain(texts.amount())),
            "apostrophes": (3, lambda: self._plain(texts.with_apostrophe())),
            "close lines": (8, self._between_lines),
            "leaders": (5, self._leader),
            "boxes": (5, self._boxed),
            "cells": (7, self._in_a_cell),
            "stamps": (5, self._stamped),
            "bleed-through": (3, self._bleeding),
            "struck": (5, self._struck),
            "hidden": (5, self._hidden),
            "code": (9, self._code),
            "passports": (4, self._passport),
            "stems": (5, self._cut_to_the_ink),
        }

    def draw(self) -> RenderedCrop:
        """Draw a piece of a page, or an ordinary crop where fonts or charset allow next to none."""
        weights, kinds = zip(*self.kinds.values(), strict=True)
        for _ in range(100):
            if crop := self._rng.choices(kinds, weights)[0]():
                return crop
        return super().draw()

    def _plain(self, text: str, photographed: float = 0, gap: float = 1) -> RenderedCrop | None:
        if not (line := self._line(text, gap)):
            return None
        scene = self._scene(line.ink)
        if self._rng.random() < photographed:
            return self._finish(scene, (line.label,))
        if self._rng.random() < 0.2:
            marks.add_close_lines(scene, line.ink.baseline, self._others(line), self._rng)
        return self._scanned(scene, line.label)

    def _listed(self) -> RenderedCrop | None:
        return self._plain(self._texts.listed(), 0.06, self._rng.choice((1, 1.5, 2, 3)))

    def _between_lines(self) -> RenderedCrop | None:
        """Some have accents of their own, which must not go with the descenders above them."""
        accented = self._materials.languages and self._rng.random() < 0.25
        if not (line := self._line(self._rare.european() if accented else self._texts.prose())):
            return None
        scene = Scene.around(line.ink, self._line_margins(line.ink, 0.1))
        marks.add_close_lines(scene, line.ink.baseline, self._others(line), self._rng)
        return self._scanned(scene, line.label)

    def _leader(self) -> RenderedCrop | None:
        rng, texts = self._rng, self._texts
        if rng.random() < 0.15:
            return self._plain(texts.prose(1).rstrip(".") + "." * rng.choice((2, 3, 3, 3, 4, 5)))
        title, number = texts.prose(1).rstrip("."), texts.page_number()
        before, after = rng.choice(((title, number), (title, ""), ("", number)) * 2 + (("", ""),))
        text = f"{before} {after}".strip()
        if (label := self._label(text)) is None or not (face := self._pick(text + ".")):
            return None
        return self._scanned(self._scene(marks.with_leader(before, after, face, rng)), label)

    def _boxed(self) -> RenderedCrop | None:
        rng, text = self._rng, self._texts.field()
        if len(text) < 3 or not (label := self._label(text)) or not (face := self._pick(text)):
            return None
        ink = marks.in_boxes(text, face, rng)
        # A crop may hold the whole boxes, or be cut along the letters inside them.
        room = min(ink.baseline - CAP, len(ink.mask) - ink.baseline) - 3
        top, bottom = (rng.uniform(-room, 5) for _ in range(2))
        left = rng.uniform(3 - ink.quads[0, 0, 0], 8)
        right = rng.uniform(3 + ink.quads[-1, 1, 0] - ink.mask.shape[1], 8)
        return self._scanned(Scene.around(ink, (left, top, right, bottom)), label)

    def _in_a_cell(self) -> RenderedCrop | None:
        rng, texts = self._rng, self._texts
        cells = [texts.anything(), texts.cell()][: 1 + (rng.random() < 0.25)]
        if not (line := self._line(" ".join(cells), rng.uniform(1.5, 3.5) if cells[1:] else 1)):
            return None
        _, top, _, bottom = self._line_margins(line.ink, 0.22)
        left, right = (CAP * rng.uniform(0.35, 1) for _ in range(2))
        scene = Scene.around(line.ink, (left, top, right, bottom + 0.15 * CAP))
        if rng.random() < 0.3:
            marks.invert_cell(scene, rng)
        else:
            marks.add_cell_edges(scene, scene.quads[len(cells[0]) :][:1], rng)
        return self._scanned(scene, line.label)

    def _stamped(self) -> RenderedCrop | None:
        word = self._line(self._strings.word().upper())
        if not (word and (line := self._line(self._texts.anything()))) or len(line.label) < 3:
            return None
        scene = self._scene(line.ink)
        marks.add_stamp(scene, word.ink, self._rng)
        return self._scanned(scene, line.label)

    def _bleeding(self) -> RenderedCrop | None:
        if not (line := self._line(self._texts.prose())):
            return None
        scene = self._scene(line.ink)
        marks.add_bleed_through(scene, self._others(line)(), self._rng)
        return self._scanned(scene, line.label)

    def _struck(self) -> RenderedCrop | None:
        """One word struck out; or underlined, which casts no doubt on it."""
        rng, texts = self._rng, self._texts
        text = rng.choice((texts.prose, texts.prose, self._strings.price, texts.amount))()
        words = list(re.finditer(r"[^\s_]{2,}", text))
        if not (words and (line := self._line(text))):
            return None
        scene, label = self._scene(line.ink), list(line.label)
        stretch = slice(*rng.choice((rng.choice(words).span(), (0, len(text)))))
        if rng.random() < 0.25:
            marks.add_stroke(scene, stretch, line.ink.baseline + rng.uniform(2, 6), rng)
        elif UNKNOWN in self._labelled_in.index:
            marks.strike_out(scene, stretch, line.ink.baseline, rng)
            label[stretch] = (
                UNKNOWN if c != " " and rng.random() < STRUCK_DOUBT else c for c in label[stretch]
            )
        if rng.random() < 0.15:
            return self._finish(scene, ("".join(label),))
        return self._scanned(scene, "".join(label))

    def _hidden(self) -> RenderedCrop | None:
        rng, strings = self._rng, self._strings
        text = rng.choice((strings.plate, strings.code, strings.draw, self._texts.prose))()
        places = [at for at, character in enumerate(text) if character.isalnum()]
        line = self._line(text)
        if len(places) < 3 or not line or UNKNOWN not in self._labelled_in.index:
            return None
        at, scene = rng.choice(places), self._scene(line.ink)
        marks.hide(scene, at, line.ink.baseline, rng)
        label = line.label[:at] + UNKNOWN + line.label[at + 1 :]
        if rng.random() < 0.4:
            return self._finish(scene, (label,))
        return self._scanned(scene, label, opaque=True)

    def _code(self) -> RenderedCrop | None:
        rng, text = self._rng, self._texts.code()
        font = self._materials.fonts.monospaced.pick(rng, text)
        if not ((label := self._label(text)) and isinstance(font, FontFace)):
            return None
        face = Pixelated(font, rng.choice((8, 9, 9, 10, 10, 11, 12, 14, 18, 24)), one_bit=False)
        if not face.covers(text):
            return None
        ink = set_row(text, face, Spacing())
        pixels, boxes = on_screen(ink, self._line_margins(ink, 0.05), face.zoom, rng)
        return RenderedCrop(pixels, (label,), boxes)

    def _passport(self) -> RenderedCrop | None:
        fonts = self._materials.fonts
        in_ocr_b = "ocr-b" in fonts.families and self._rng.random() < 0.7
        fonts = Fonts({"ocr-b": fonts.families["ocr-b"]}) if in_ocr_b else fonts.monospaced
        if not (line := self._line(self._texts.passport(), fonts=fonts)):
            return None
        scene = self._scene(line.ink)
        if self._rng.random() < 0.3:
            return self._finish(scene, (line.label,))
        return self._scanned(scene, line.label)

    def _cut_to_the_ink(self) -> RenderedCrop | None:
        """Clean print with no margin, whose first or last letters are bare stems."""
        text = self._rare.with_stems() if self._rng.random() < 0.8 else self._strings.word_or_not()
        if len(text) < 3 or not (line := self._line(text)):
            return None
        pixels, boxes = on_screen(line.ink, (0, 0, 0, 0), 1, self._rng)
        return RenderedCrop(pixels, (line.label,), boxes)

    def _label(self, text: str) -> str | None:
        """The label of `text`, or None if the model could not give it."""
        label = as_read(text.translate(_ONLY_RAISED), self._labelled_in)
        return None if len(label) > self._max_length or UNKNOWN in label else label

    def _pick(self, text: str, fonts: Fonts | None = None) -> Face | None:
        rng = self._rng
        fonts = fonts or (self._usual if rng.random() < _USUAL else self._materials.fonts)
        face = fonts.pick(rng, without_marks(text))
        return face and WithMarks(face, rng)

    def _line(self, text: str, gap: float = 1, fonts: Fonts | None = None) -> _Line | None:
        rng = self._rng
        if not ((label := self._label(text)) and (face := self._pick(text, fonts))):
            return None
        word_gap = gap * rng.triangular(0.7, 1.6, 0.9)
        spacing = Spacing(rng.uniform(-0.6, 0.8), word_gap, kerning=rng.choice((0, 0.4)))
        return _Line(set_row(text, face, spacing), face, label)

    def _others(self, line: _Line) -> Callable[[], Ink]:
        """A source of other prose in the same face, rich in descenders."""

        def other() -> Ink:
            texts = filter(line.face.covers, (self._texts.prose() for _ in range(4)))
            text = max(texts, key=_share_of_descenders, default=None)
            return set_row(text, line.face, Spacing()) if text else line.ink

        return other

    def _scene(self, ink: Ink) -> Scene:
        # Only its place in the line tells a small mark from another.
        is_mark = len(ink.mask) < 0.7 * CAP or len(ink.quads) < 2
        as_a_line = is_mark or self._rng.random() < 0.75
        margins = self._line_margins(ink, 0) if as_a_line else draw_margins(ink, self._rng)
        return Scene.around(ink, margins)

    def _line_margins(self, ink: Ink, least: float) -> Margins:
        """Margins as a detector leaves them around a line, of at least `least` capitals."""
        rng = self._rng
        left, right = (CAP * rng.triangular(least, 0.7, 0.2) for _ in range(2))
        top, bottom = (CAP * rng.triangular(least, 0.5, max(least, 0.2)) for _ in range(2))
        below = CAP * rng.choice((0, 0.25)) + ink.baseline - len(ink.mask)
        return left, top + max(CAP - ink.baseline, 0), right, bottom + max(below, 0)

    def _scanned(self, scene: Scene, label: str, opaque: bool = False) -> RenderedCrop:
        has_small_marks = not label.isascii()
        cap = self._rng.triangular(10 if has_small_marks else 7.5, CAP, 14)
        pixels, boxes = scan(scene, cap, self._rng, opaque)
        return RenderedCrop(pixels, (label,), boxes)


def _is_usual(family: str, face: FontFace) -> bool:
    return bool(_TEXT_FAMILIES.search(family)) and not _RARE_STYLES.search(face.name)


def _share_of_descenders(text: str) -> float:
    return sum(map(text.count, "gjpqy,")) / len(text)
