"""Pages, forms and labels that Pillow sets in unseen fonts. They owe nothing to our renderer."""

import io
import random
from collections.abc import Iterator

import numpy as np
from PIL import Image, ImageDraw, ImageFilter, ImageFont

from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.general import fill
from literatim.synth.strings.words import Words

_POINTS = (500, 330)  # of a page: half of A4, less its margins
_FIELDS = ("Name", "Date", "Account", "Reference", "Amount due", "Town")


class Typesetter:
    def __init__(self, seed: int) -> None:
        self._rng = random.Random(seed)
        self._faces = [face for faces in Fonts.held_out().families.values() for face in faces]
        weights = list(Words.western().weights.items())[:6000]
        self._words = Words({word: weight for word, weight in weights if word.isascii()})

    def page(self, kind: str, dpi: int) -> tuple[Image.Image, str]:
        """A page of "prose", "columns" or "form", with its text in reading order."""
        self._scale, self._size = dpi / 72, self._rng.choice((9, 10, 11, 12))
        self._path = self._rng.choice(self._faces).path
        image = Image.new("L", [round(side * self._scale) for side in _POINTS], 255)
        self._pen = ImageDraw.Draw(image)
        lines = [self._write(self._phrase(3).title(), 20, 28, 1.5)]
        if kind == "form":
            lines += self._form()
        else:
            for left, width in [(20, 460)] if kind == "prose" else [(20, 220), (260, 220)]:
                lines += self._prose(left, width)
        return image.convert("RGB"), "\n".join(lines)

    def label(self, code: str | None) -> Image.Image:
        """A tilted, blurred and noisy label. Its other lines have near misses of a code's form."""
        rng, self._scale = self._rng, self._rng.uniform(1.3, 2.6)
        self._path, self._size = rng.choice(self._faces).path, 12
        image = Image.new(
            "L", (round(260 * self._scale), round(120 * self._scale)), rng.randint(190, 255)
        )
        self._pen = ImageDraw.Draw(image)
        decoys = (
            fill(form, rng) for form in ("AA-######", "Ref AAA-####K", "##/##/20##", "AAAA-#### ok")
        )
        rows = [self._phrase(2).title(), *rng.sample(list(decoys), 2)]
        rows.append(rng.choice(("Lot: {}", "{}", "S/N:{} (a)", "No. {} EU")).format(code or "none"))
        for number, row in enumerate(rng.sample(rows, len(rows))):
            self._write(row, 16, 28 + 22 * number)
        image = image.rotate(rng.uniform(-12, 12), Image.Resampling.BICUBIC, True, fillcolor=120)
        image = image.filter(ImageFilter.GaussianBlur(rng.uniform(0.2, 0.5) * self._scale))
        noise = np.random.default_rng(rng.getrandbits(32)).normal(
            0, rng.uniform(2, 10), image.size[::-1]
        )
        noisy = Image.fromarray((np.asarray(image) + noise).clip(0, 255).astype(np.uint8))
        noisy.save(jpeg := io.BytesIO(), "JPEG", quality=rng.randint(40, 85))
        return Image.open(jpeg).convert("RGB")

    def _font(self, larger: float = 1) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self._path, larger * self._size * self._scale)

    def _write(self, text: str, x: float, y: float, larger: float = 1, anchor: str = "ls") -> str:
        self._pen.text((x * self._scale, y * self._scale), text, 0, self._font(larger), anchor)
        return text

    def _phrase(self, count: int) -> str:
        return " ".join(self._words.draw(self._rng) for _ in range(count))

    def _prose(self, left: int, width: int) -> Iterator[str]:
        rng, font = self._rng, self._font()
        words = (
            w
            for _ in iter(int, 1)
            for w in f"{self._phrase(rng.randint(4, 12))}.".capitalize().split()
        )
        word = next(words)
        for y in np.arange(54, _POINTS[1] - 12, self._size * rng.uniform(1.2, 1.5)):
            line, word = word, next(words)
            while font.getlength(f"{line} {word}") < width * self._scale:
                line, word = (
                    f"{line}{',' * (rng.random() < 0.06 and line[-1] != '.')} {word}",
                    next(words),
                )
            yield self._write(line, left, y)

    def _form(self) -> Iterator[str]:
        rng, y, pitch = self._rng, 54, 1.9 * self._size
        for name in rng.sample(_FIELDS, 4):
            value = rng.choice(
                (self._phrase(2).title(), fill("##/##/20##", rng), fill("AA-#####", rng))
            )
            yield f"{self._write(f'{name}:', 20, y)} {self._write(value, 140, y)}"
            self._pen.line([each * self._scale for each in (135, y + 4, 400, y + 4)], 90)
            y += pitch
        is_ruled = rng.random() < 0.6
        while (y := y + pitch) < _POINTS[1] - 12:
            cells = [str(rng.randrange(10)), str(rng.randrange(10)), f"{rng.uniform(1, 900):.2f}"]
            row = [self._write(self._phrase(2).capitalize(), 26, y)]
            row += [
                self._write(cell, x, y, anchor="rs")
                for cell, x in zip(cells, (290, 360, 470), strict=True)
            ]
            for edges in [(20, 240), (240, 300), (300, 370), (370, 480)] * is_ruled:
                box = (edges[0], y - 0.7 * pitch, edges[1], y + 0.3 * pitch)
                self._pen.rectangle([round(each * self._scale) for each in box], outline=60)
            yield " ".join(row)
