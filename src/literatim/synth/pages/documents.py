"""Draws pieces of documents for the detector: prose, tables, forms, labels and screens."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.paint import plain_colours
from literatim.synth.effects.shapes import emblem
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.layout import Spacing
from literatim.synth.fonts.lettering import DotMatrix
from literatim.synth.pages.canvas import Canvas, Colour, Lettering
from literatim.synth.strings.general import Strings

Box = tuple[float, float, float, float]
_SHORT_WORDS = ("a", "I", "of", "to", "in", "is", "the", "and", "-", "&")


@dataclass(frozen=True)
class _Style:
    face: Face
    cap: float  # pixels
    pitch: float  # from row to row, in capitals
    spacing: Spacing
    ground: Colour
    ink: Colour


class DocumentRenderer:
    """Cuts a square into blocks, and fills each. A line ends at any gap wider than a space."""

    def __init__(self, materials: Materials, rng: random.Random, side: int = 352) -> None:
        self._materials, self._rng, self._side = materials, rng, side
        self._strings = Strings(materials.words, 0.3, rng)

    def draw(self) -> Canvas:
        rng, side = self._rng, self._side
        usual = self._style()
        canvas = Canvas(np.full((side, side, 3), usual.ground, np.uint8))
        fills: list[Callable[[Canvas, Box, _Style], None]]
        fills = [self._prose, self._table, self._form, self._controls, self._figure]
        for box in self._blocks((4, 4, side - 4, side - 4), 2):
            style = replace(usual, cap=usual.cap * rng.choice((1, 1, 1, 0.85, 1.4)))
            if rng.random() < 0.15:
                style = self._style()
                canvas.rectangle(box, style.ground, -1)
            rng.choices(fills, (5, 4, 2, 1.5, 1.5))[0](canvas, box, style)
        return canvas

    def _style(self) -> _Style:
        rng = self._rng
        ground, ink = ((c[0], c[1], c[2]) for c in np.array(plain_colours(rng)).tolist())
        face = next(filter(None, (self._materials.fonts.pick(rng, "Ha1.") for _ in range(99))))
        tracking = rng.choice((0, 0, 0, rng.uniform(-1, 4)))
        return _Style(
            DotMatrix(face, rng) if rng.random() < 0.03 else face,
            5.5 * 5 ** rng.random() ** 1.2,
            rng.triangular(1.4, 2.8, 1.55),
            Spacing(tracking, rng.choice((1, 1, rng.uniform(0.8, 2)))),
            ground,
            ink,
        )

    def _blocks(self, box: Box, depth: int) -> Iterator[Box]:
        rng, (left, top, right, bottom) = self._rng, box
        if not depth or rng.random() < 0.3:
            yield box
            return
        share, gap = rng.uniform(0.3, 0.7), rng.uniform(8, 16)
        if rng.random() < 0.35 and right - left > 250:
            x = left + share * (right - left)
            parts = (left, top, x - gap, bottom), (x + gap, top, right, bottom)
        else:
            y = top + share * (bottom - top)
            parts = (left, top, right, y - gap / 3), (left, y + gap / 3, right, bottom)
        for part in parts:
            yield from self._blocks(part, depth - 1)

    def _write(
        self, canvas: Canvas, text: str, span: Box, style: _Style, align: float = 0
    ) -> float:
        """Write what fits of `text` on the baseline `span[3]`, and return where it ends."""
        left, _, right, baseline = span
        scale, room = style.cap / CAP, (right - left) * CAP / style.cap
        text = "".join(filter(style.face.covers, text))
        widths = (
            max(style.face.glyph(c).advance, 0.36 * CAP)
            * (style.spacing.word_gap if c == " " else 1)
            + abs(style.spacing.tracking)
            for c in text
        )
        fitting = sum(width <= room for width in itertools.accumulate(widths))
        if not (text := " ".join(text[:fitting].split())):
            return left
        row = Lettering.row(text, style.face, style.spacing).scaled(scale)
        x = round(left + align * (right - left - row.mask.shape[1]))
        canvas.write(row, x, round(baseline - row.baseline), style.ink)
        return x + row.mask.shape[1]

    def _rows(self, box: Box, style: _Style, pitch: float) -> Iterator[Box]:
        left, top, right, bottom = box
        for baseline in np.arange(
            top + 1.3 * style.cap, bottom - 0.3 * style.cap, pitch * style.cap
        ):
            yield left, baseline - style.cap, right, baseline

    def _words(self, count: int) -> str:
        rng, strings = self._rng, self._strings
        kinds = (strings.word, lambda: rng.choice(_SHORT_WORDS), strings.draw)
        words = (kind() for kind in rng.choices(kinds, (7, 3, 1), k=count))
        return " ".join(word + rng.choice(".,,.:") * (rng.random() < 0.14) for word in words)

    def _prose(self, canvas: Canvas, box: Box, style: _Style) -> None:
        rng = self._rng
        case = rng.choices((str, str.capitalize, str.title, str.upper), (4, 2, 1, 2))[0]
        align, full = rng.choice((0, 0, 0, 0.5, 1)), rng.choice((0.2, 0.8, 0.9))
        has_bullets = rng.random() < 0.12
        for left, top, right, baseline in self._rows(box, style, style.pitch):
            if rng.random() < 0.08:
                continue
            if has_bullets:
                middle = round(left + style.cap / 3), round(baseline - style.cap / 2)
                cv2.circle(canvas.pixels, middle, round(style.cap / 5), style.ink, -1, cv2.LINE_AA)
                left += 2 * style.cap
            fitting = int((right - left) / style.cap / 4.2) + 1
            text = case(self._words(fitting if rng.random() < full else rng.randint(1, 3)))
            end = self._write(canvas, text, (left, top, right, baseline), style, align)
            if rng.random() < 0.05:
                below = baseline + style.cap / 6
                canvas.rectangle((left, below, end, below), style.ink)

    def _cell(self) -> Callable[[], str]:
        rng, strings = self._rng, self._strings
        return rng.choice(
            (
                lambda: str(rng.randrange(10)),
                lambda: rng.choice(("0", "1", "1", "7", "A", "x", "I", str(rng.randrange(100)))),
                lambda: self._words(rng.randint(1, 2)).capitalize(),
                strings.price,
                rng.choice((strings.number, strings.code)),
            )
        )

    def _table(self, canvas: Canvas, box: Box, style: _Style) -> None:
        rng, cap = self._rng, style.cap
        edges = [box[0]]
        while (edge := edges[-1] + cap * rng.uniform(3.5, 11)) < box[2]:
            edges.append(edge)
        columns = [(*e, self._cell(), rng.choice((0, 0.5, 1))) for e in itertools.pairwise(edges)]
        across, down, striped = (rng.random() < share for share in (0.6, 0.45, 0.2))
        pitch = max(style.pitch, 2.0 * across) + rng.uniform(0, 1.2)
        pad, rule = cap * (rng.uniform(0.4, 0.8) if down else 0.9), self._between(style, 0.3, 1)
        for number, (_, top, _, baseline) in enumerate(self._rows(box, style, pitch)):
            upper, lower = top - cap * (pitch - 1) / 2, baseline + cap * (pitch - 1) / 2
            if striped and number % 2:
                canvas.rectangle(
                    (edges[0], upper, edges[-1], lower), self._between(style, 0, 0.2), -1
                )
            for left, right, text, align in columns:
                if down:
                    canvas.rectangle((left, upper, right, lower), rule)
                if rng.random() < 0.9:
                    self._write(
                        canvas, text(), (left + pad, top, right - pad, baseline), style, align
                    )
            if across:
                canvas.rectangle((edges[0], lower, edges[-1], lower), rule)

    def _form(self, canvas: Canvas, box: Box, style: _Style) -> None:
        rng, cap = self._rng, style.cap
        filled = replace(self._style(), cap=cap * rng.uniform(0.9, 1.2), ink=style.ink)
        for left, top, right, baseline in self._rows(
            box, style, style.pitch + rng.uniform(0.5, 1.5)
        ):
            if rng.random() < 0.2:  # a box to tick
                canvas.rectangle((left, top, left + cap, baseline), style.ink)
                left += 2 * cap
            label = self._words(rng.randint(1, 2)).capitalize() + rng.choice(("", ":"))
            start = self._write(canvas, label, (left, top, (left + right) / 2, baseline), style)
            start, kind = start + cap * rng.uniform(1.8, 4), rng.random()
            below, end = baseline + cap * rng.uniform(0.15, 0.4), rng.uniform(start, right)
            if kind < 0.25:
                canvas.rectangle((start - cap / 2, top - cap / 2.5, right, below), style.ink)
            elif kind < 0.55:
                canvas.rectangle((start - cap, below, right, below), style.ink)
            elif kind < 0.75:  # leaders, up to the value
                for x in np.arange(start - cap, end - cap, cap * rng.uniform(0.4, 0.8)):
                    canvas.rectangle((x, baseline - 1, x + cap / 9, baseline - 1), style.ink)
                start = end
            if rng.random() < 0.75:
                value = rng.choice((self._strings.draw, self._cell()))()
                self._write(
                    canvas, value, (start, top, right, baseline), rng.choice((style, filled))
                )

    def _controls(self, canvas: Canvas, box: Box, style: _Style) -> None:
        """Buttons, tabs and icons."""
        rng, cap = self._rng, style.cap
        for x, top, right, baseline in self._rows(box, style, rng.uniform(2.6, 4)):
            while (end := x + cap * rng.uniform(5, 14)) < right:
                own = style
                if rng.random() < 0.4:
                    own = replace(self._style(), face=style.face, cap=cap)
                    canvas.rectangle(
                        (x, top - 0.7 * cap, end, baseline + 0.7 * cap), own.ground, -1
                    )
                if rng.random() < 0.4:
                    side = round(1.4 * cap)
                    canvas.stamp(
                        emblem(side, side, rng), round(x + 2), round(top - 0.2 * cap), own.ink
                    )
                    x += 1.7 * cap
                span = (x + 0.6 * cap, top, end - 0.6 * cap, baseline)
                self._write(canvas, self._words(2).title(), span, own, rng.choice((0, 0.5)))
                x = end + cap

    def _figure(self, canvas: Canvas, box: Box, style: _Style) -> None:
        """A photo, a barcode, a matrix code or a chart, with a caption."""
        rng, (left, top, right, bottom) = self._rng, map(round, box)
        height, width = bottom - top - round(2 * style.cap), right - left
        if min(height, width) < 12:
            return
        noise, kind = np.random.default_rng(rng.getrandbits(32)), rng.random()
        if kind < 0.3:
            patch = self._materials.textures.patch(rng, height, width).transpose(1, 2, 0)
            canvas.pixels[top : top + height, left:right] = patch
        elif kind < 0.8:
            step, height = rng.uniform(1, 4), min(height, rng.randint(14, 90))
            width = min(width, height if kind > 0.6 else rng.randint(60, 240))
            cells = noise.integers(
                0, 2, (int(height / step) if kind > 0.6 else 1, int(width / step))
            )
            bars = cv2.resize(cells.astype(np.uint8) * 255, (width, height), interpolation=0)
            canvas.stamp(np.asarray(bars, np.uint8), left, top, style.ink)
        else:
            xs = np.linspace(left, right, rng.randint(5, 40))
            points = np.stack((xs, top + height * noise.random(len(xs))), axis=1).astype(np.int32)
            cv2.polylines(canvas.pixels, [points], False, style.ink, rng.randint(1, 2), cv2.LINE_AA)
        baseline = top + height + style.cap * rng.uniform(1.3, 1.7)
        self._write(canvas, self._strings.draw(), (left, 0, left + width, baseline), style, 0.5)

    def _between(self, style: _Style, least: float, most: float) -> Colour:
        share = self._rng.uniform(least, most)
        red, green, blue = (
            g + share * (i - g) for g, i in zip(style.ground, style.ink, strict=True)
        )
        return red, green, blue
