"""Small pages of the kinds on which text is lost or invented, which Pillow sets in unseen fonts."""

import math
import random
import re
import warnings
from collections.abc import Callable, Iterator
from pathlib import Path

import typer
from PIL import Image, ImageDraw, ImageFont, ImageOps

from benchmarks.common import CORES, print_table
from literatim import Reader, ReadingWarning
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.general import fill
from literatim.synth.strings.words import Words
from literatim.text.charset import RAISED_DIGITS, UNKNOWN

_CODE = (
    ("def {}({}):", 0), ('"""{} {}."""', 1), ("{} = {{", 1), ('"__{}__": 0,', 2), ("}}", 1),
    ("for {} in {}:", 1), ("{}[{}] += 1", 2), ("return {}", 1), ("", 0), ("print({}([]))", 0),
)  # fmt: skip
_GREEK = ("παραγγελία ακυρώθηκε", "δεν ισχύει πλέον", "счёт не оплачен", "отменён вчера")
_AMOUNTS_A_PAGE = 20


class Sheet:
    """One page. Each kind is a method that draws on it, and returns its text."""

    def __init__(self, fonts: Fonts, words: Words, rng: random.Random) -> None:
        self._fonts, self._words, self._rng = fonts, words, rng
        self._size = rng.randint(17, 34)
        self._face = rng.choice(rng.choice(list(fonts.families.values())))
        self._pitch = self._size * rng.uniform(1.4, 1.9)
        self._margin = 2 * self._size
        self.image = Image.new("RGB", (42 * self._size, 44 * self._size), "white")
        self._pen = ImageDraw.Draw(self.image)

    def trimmed(self) -> Image.Image:
        ground = self.image.getpixel((0, 0))
        ink = self.image.convert("L").point(lambda value: abs(value - ground[1]) > 20).getbbox()
        return self.image.crop((0, 0, ink[2] + self._margin, ink[3] + self._margin))

    def negative_amounts(self) -> Iterator[str]:
        rng, anchor = self._rng, self._rng.choice(("ls", "rs"))
        minus = rng.choice([sign for sign in "-−–" if sign in self._face.files[self._face.path]])
        for row in range(_AMOUNTS_A_PAGE):
            amount = f"{10 ** rng.uniform(0, 4):,.2f}"
            self._write(minus + amount, 20, row, anchor=anchor)
            yield f"{self._write(self._phrase(1), 0, row)} -{amount}"

    def lone_cells(self) -> Iterator[str]:
        for row in range(10):
            cells = self._rng.choices(("0", "0", "0.00", "1", "7", "12", "-"), k=7)
            label = self._write(self._phrase(1), 0, row)
            yield " ".join(
                [
                    label,
                    *(self._write(c, 12 + 4 * n, row, anchor="rs") for n, c in enumerate(cells)),
                ]
            )

    def bullets(self) -> Iterator[str]:
        shape, side = self._rng.choice(("ellipse", "rectangle")), self._rng.uniform(0.13, 0.2)
        indent = self._rng.uniform(0.9, 2)
        for row in range(5):
            getattr(self._pen, shape)(self._box(0.2, row, 0.33, side, side), "black")
            yield "• " + self._write(self._phrase(5), indent, row)

    def check_boxes(self) -> Iterator[str]:
        for row in range(5):
            box, is_marked = self._box(0.4, row, 0.36, 0.38, 0.38), self._rng.random() < 0.5
            self._pen.rectangle(box, outline="black", width=1 + self._size // 24)
            if is_marked:
                tick = ((0.15, 0.36), (0.35, 0.12), (0.68, 0.64))
                self._pen.line([self._at(x, row, up) for x, up in tick], "black", 2)
            yield f"{'☐☑'[is_marked]} {self._write(self._phrase(3), 1.3, row)}"

    def leaders(self) -> Iterator[str]:
        dot = self._rng.choice((".", " ."))
        for row in range(6):
            title, number = self._phrase(2), str(round(10 ** self._rng.uniform(0, 2.6)))
            room = 27 * self._size - self._font().getlength(title)
            self._write(title + " " + dot * int(room / self._font().getlength(dot)), 0, row)
            yield f"{title} {self._write(number, 30, row, anchor='rs')}"

    def drop_cap(self) -> Iterator[str]:
        lines = [self._phrase(7) for _ in range(6)]
        lines[0] = self._rng.choice(("There", "When", "Before", "Many", "Some")) + " " + lines[0]
        self._pitch, depth = self._size * 1.3, self._rng.choice((2, 3))
        larger = 1 + (depth - 1) * 1.3 / 0.7
        self._write(lines[0][0], 0, depth - 1, larger)
        indent = self._font(larger).getlength(lines[0][0]) / self._size + 0.15
        for row, line in enumerate(lines):
            self._write(line[row == 0 :], indent * (row < depth), row)
            yield line

    def foreign_line(self) -> Iterator[str]:
        self._face = self._fonts.families["dejavu-core"][0]
        foreign = self._rng.randrange(4)
        for row in range(4):
            text = self._write(
                self._rng.choice(_GREEK) if row == foreign else self._phrase(3), 0, row
            )
            yield UNKNOWN if row == foreign else text

    def code(self) -> Iterator[str]:
        rng, self._size = self._rng, self._rng.randint(14, 20)
        self._face = rng.choice(rng.choice(list(self._fonts.monospaced.families.values())))
        self._pitch, ink = self._size * rng.uniform(1.3, 1.6), "black"
        if rng.random() < 0.5:
            self._pen.rectangle((0, 0, *self.image.size), "#24262b")
            ink = "#e8e8e0"
        for row, (template, depth) in enumerate(_CODE):
            line = template.format(*(self._words.draw(rng) for _ in range(2)))
            self._write(str(row + 1), 1, row, ink="#858585", anchor="rs")
            self._write("    " * depth + line, 2.2, row, ink=ink)
            yield f"{row + 1} {line}"

    def inverted_cells(self) -> Iterator[str]:
        for row in range(6):
            value, is_inverted = str(self._rng.randint(10, 250)), row % 3 == 1
            if is_inverted:
                half = self._font().getlength(value) / self._size / 2
                self._pen.rectangle(self._box(14 + half, row, 0.35, half + 0.3, 0.58), "black")
            cells = self._phrase(2), value, fill("##-##", self._rng)
            for cell, x in zip(cells, (0, 14, 22), strict=True):
                self._write(cell, x, row, ink="white" if is_inverted and x == 14 else "black")
            yield " ".join(cells)

    def letters_in_boxes(self) -> Iterator[str]:
        self._pitch, width = 3 * self._size, self._rng.uniform(1.2, 1.7)
        for row, form in enumerate(("#########", "AA######", "######")):
            value = fill(form, self._rng).replace("O", "K").replace("I", "H")
            for at in range(9):
                self._pen.rectangle(self._box(10 + at * width, row, 0.35, width / 2, 0.8), None, 0)
                self._write(value[at : at + 1], 10 + at * width, row, anchor="ms")
            yield f"{self._write(self._phrase(1), 0, row)} {value}"

    def footnote_marks(self) -> Iterator[str]:
        for row in range(5):
            before, mark, after = (
                self._phrase(3) + ".",
                str(self._rng.randint(1, 25)),
                self._phrase(2),
            )
            x = self._font().getlength(self._write(before, 0, row)) / self._size
            self._write(mark, x, row - 0.36 * self._size / self._pitch, 0.65)
            self._write(" " + after, x + self._font(0.65).getlength(mark) / self._size, row)
            yield f"{before}{''.join(RAISED_DIGITS[int(digit)] for digit in mark)} {after}"

    def tight_leading(self) -> Iterator[str]:
        self._pitch = self._size * self._rng.uniform(1, 1.08)
        return self._prose()

    def stamp(self) -> Iterator[str]:
        yield from self._prose()
        x, radius = self._rng.uniform(6, 16), self._rng.uniform(3, 4.5)
        self._pen.ellipse(self._box(x, 2.5, 0, radius, radius), None, "#d02828", self._size // 9)

    def bleed_through(self) -> Iterator[str]:
        shift, grey = self._rng.uniform(-0.5, 0.5), self._rng.randint(205, 232)
        for row in range(8):
            self._write(self._phrase(8), 9, row + shift, ink=(grey,) * 3)
        self.image.paste(ImageOps.mirror(self.image))
        return self._prose(3, 5)

    def passport(self) -> Iterator[str]:
        self._face = self._fonts.families["ocr-b"][0]
        names = (self._words.draw(self._rng).upper() for _ in range(3))
        lines = "P<UTO{}<<{}<{}".format(*names), fill("##########UTO#######F#######", self._rng)
        for row, (line, end) in enumerate(zip(lines, ("", fill("##", self._rng)), strict=True)):
            yield self._write(line[:40].ljust(44 - len(end), "<") + end, 0, row)

    def sign_with_small_print(self) -> Iterator[str]:
        larger, self._margin = self._rng.uniform(2.5, 5), self._size // 2
        self._pitch = self._size
        yield self._write(self._phrase(1).upper()[:8], 0, 0.75 * larger, larger)
        yield self._write(self._phrase(3), 0, 0.75 * larger + 1.6)

    def _prose(self, rows: int = 6, words: int = 7) -> Iterator[str]:
        return (self._write(self._phrase(words) + ".", 0, row) for row in range(rows))

    def _phrase(self, count: int) -> str:
        return " ".join(self._words.draw(self._rng) for _ in range(count)).capitalize()

    def _font(self, larger: float = 1) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self._face.path, larger * self._size, layout_engine=0)

    def _at(self, ems: float, row: float, up: float = 0) -> tuple[float, float]:
        x, y = self._margin + ems * self._size, self._margin + row * self._pitch
        return x, y + (0.8 - up) * self._size

    def _box(
        self, x: float, row: float, up: float, across: float, down: float
    ) -> tuple[float, ...]:
        return *self._at(x - across, row, up + down), *self._at(x + across, row, up - down)

    def _write(
        self,
        text: str,
        x: float,
        row: float,
        larger: float = 1,
        ink: object = "black",
        anchor: str = "ls",
    ) -> str:
        self._pen.text(self._at(x, row), text, ink, self._font(larger), anchor)
        return text


KINDS: dict[str, Callable[[Sheet], Iterator[str]]] = {
    name: method for name, method in vars(Sheet).items() if name[0] != "_" and name != "trimmed"
}


class Sheets:
    def __init__(self, seed: int) -> None:
        self._seed, self._fonts = seed, Fonts.held_out()
        self._ocr_b = Fonts.for_training().narrowed(lambda _, face: face.name == "OCRB")
        weights = list(Words.western().weights.items())[:4000]
        self._words = Words(
            {w: p for w, p in weights if w.isascii() and w.isalpha() and 2 < len(w) < 9}
        )

    def draw(self, kind: str, number: int) -> tuple[Image.Image, str]:
        fonts = self._ocr_b if kind == "passport" else self._fonts
        sheet = Sheet(fonts, self._words, random.Random(f"{self._seed}/{kind}/{number}"))
        text = "\n".join(KINDS[kind](sheet))
        return sheet.trimmed(), text


def is_exact(written: str, read: str) -> bool:
    """Spacing between lines is free, and a foreign line may be any text with `UNKNOWN` in it."""
    pattern = re.escape(" ".join(written.split())).replace(UNKNOWN, f".*{UNKNOWN}.*")
    return bool(re.fullmatch(pattern, " ".join(read.split())))


def main(model: Path | None = None, pages: int = 20, amounts: int = 2000, seed: int = 1) -> None:
    """Choose settings with another seed."""
    warnings.simplefilter("ignore", ReadingWarning)
    reader, sheets = Reader(model, threads=CORES), Sheets(seed)

    def read(kind: str, count: int) -> Iterator[tuple[str, str]]:
        images, texts = zip(*(sheets.draw(kind, number) for number in range(count)), strict=True)
        return zip(texts, (reading.text for reading in reader.read_all(images)), strict=True)

    print_table(
        ["kind", f"exact, of {pages} pages"],
        ([kind.replace("_", " "), sum(is_exact(*p) for p in read(kind, pages))] for kind in KINDS),
    )
    signed = re.compile(r"- ?\d")
    pairs = list(read("negative_amounts", math.ceil(amounts / _AMOUNTS_A_PAGE)))
    lost = sum(max(_AMOUNTS_A_PAGE - len(signed.findall(text)), 0) for _, text in pairs)
    marked = sum(len(re.findall(rf"{UNKNOWN} ?\d", text)) for _, text in pairs)
    print(f"{lost} of {len(pairs) * _AMOUNTS_A_PAGE:,} negative amounts lose their sign")
    print(f"{marked} have {UNKNOWN} in its place")


if __name__ == "__main__":
    typer.run(main)
