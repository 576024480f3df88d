"""Measures the changes that a reader makes in silence: to rare letters, signs, gaps and shade.

Pillow draws the text, in fonts that no model is trained on, with none of the renderer's code.
"""

import random
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer
import wordfreq
from PIL import Image, ImageDraw, ImageFont

from benchmarks.common import CORES, commonest_confusions, folded_right, print_table
from benchmarks.real_crops import held_out_crops
from literatim import Reader
from literatim.synth.fonts.faces import FontFace
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.languages import COVERED, in_case
from literatim.text.charset import FULL, UNKNOWN, Charset
from literatim.text.lookalikes import as_read

_COUNT = 600
_TIGHT = "stems at the edge of a tight crop"
_SIGNED = (
    *(f"{sign}{{0}}{cents}" for sign in "¥₹₽₺₩₱€£" for cents in ("", ".{1}")),
    *("{1}¢", "«{0}»", "{0}×{1}", "±{1}", "{1} µm", "§ {1}", "©20{1}", "{0} m²", "{1} m³", "{1}½"),
)
_DIGIT_FOR = {"o": "0", "l": "1", "i": "1", "e": "3", "s": "5"}

Texts = Callable[[random.Random], str]


def listed(language: str, keep: Callable[[str], bool]) -> list[str]:
    words = wordfreq.top_n_list(language, 8000, "small")
    words = (word[:-1] + "ς" if word.endswith("σ") else word for word in words)
    return [word for word in words if word.isalpha() and len(word) > 3 and keep(word)]


def words_of(languages: tuple[str, ...], keep: Callable[[str], bool]) -> Texts:
    """Words that pass `keep` as they are drawn: in lower case, with a capital or in capitals."""
    lists = {code: words for code in languages if (words := listed(code, keep))}

    def draw(rng: random.Random) -> str:
        code = rng.choice(list(lists))
        word = in_case(rng.choice(lists[code]), rng.choice(("lower", "title", "upper")), code)
        return word if keep(word) else draw(rng)

    return draw


def kinds() -> dict[str, Texts]:
    english = listed("en", str.isascii)
    with_stems = [word for word in english if word[0] == "l" or word[-1] in "il"]

    def gapped(rng: random.Random) -> str:
        numbers = (str(rng.randint(1, 40)), f"{rng.uniform(1, 99):.2f}")
        words = (rng.choice(english).title(), rng.choice(english))
        return (" " * rng.randint(2, 20)).join(rng.choice((numbers, words)))

    def underscored(rng: random.Random) -> str:
        form = rng.choice(("__{}__", "_{}", "__{}", "{}_", "{}_{}", "{}__{}"))
        return form.format(*rng.sample(english, 2))

    def with_digit(rng: random.Random) -> str:
        word = rng.choice(english)
        if not (places := [at for at in range(1, len(word)) if word[at] in _DIGIT_FOR]):
            return with_digit(rng)
        at = rng.choice(places)
        return rng.choice((str, str.capitalize))(word[:at] + _DIGIT_FOR[word[at]] + word[at + 1 :])

    def is_covered(word: str) -> bool:
        return not word.isascii() and not Charset(FULL).unknown(word)

    return {
        "words with an accent": words_of(COVERED, is_covered),
        "amounts with a sign": lambda rng: rng.choice(_SIGNED).format(
            rng.randint(10, 999), rng.randint(10, 99)
        ),
        "wide gaps": gapped,
        "underscores": underscored,
        "digits inside words": with_digit,
        _TIGHT: lambda rng: rng.choice((str, str.title))(rng.choice(with_stems)),
    }


def drawn(texts: Texts, seed: int, tight: bool = False) -> Iterator[tuple[Image.Image, str]]:
    """`_COUNT` clear images, each with its label."""
    rng, fonts, left = random.Random(seed), Fonts.held_out(), _COUNT
    while left:
        text = texts(rng)
        if isinstance(face := fonts.pick(rng, text), FontFace):
            left -= 1
            yield draw(text, face, rng, tight), " ".join(text.split())


def draw(text: str, face: FontFace, rng: random.Random, tight: bool) -> Image.Image:
    size = rng.randint(20, 48)
    fonts = {path: ImageFont.truetype(path, size) for path in face.files}
    canvas = Image.new("L", (size * (len(text) + 4), 4 * size))
    pen, left = ImageDraw.Draw(canvas), 2.0 * size
    for character in text:
        font = next(fonts[path] for path, held in face.files.items() if character in held)
        pen.text((left, 2.5 * size), character, 255, font, anchor="ls")
        left += font.getlength(character)
    margin = 0 if tight else size * rng.uniform(0.1, 0.4)
    ink = canvas.crop(tuple(np.add(canvas.getbbox(), (-margin, -margin, margin, margin))))
    light, dark = rng.randint(200, 255), rng.randint(0, 70)
    ground, fill = (light, dark) if rng.random() < 0.8 else (dark, light)
    return ink.point(lambda value: ground + (fill - ground) * value / 255)


def shaded(data: Path, light: float) -> list[tuple[np.ndarray, str]]:
    """Held-out real crops, whose left third gets only this share of the light."""
    crops = [(crop.pixels.copy(), crop.label) for crop in held_out_crops(data, "train")]
    for pixels, _ in crops:
        third = pixels[:, : pixels.shape[1] // 3]
        third[:] = third * light
    return crops


def main(
    data: Path,
    model: Path | None = None,
    seed: Annotated[int, typer.Option(help="Any but 0 for choosing among models.")] = 0,
) -> None:
    reader = Reader(model, threads=CORES)
    rows = []
    for name, texts in kinds().items():
        images, labels = zip(*drawn(texts, seed, name == _TIGHT), strict=True)
        row: list[object] = [name]
        for context in (0, None):
            read = [reading.text for reading in reader.read_all(images, context=context)]
            row.append(100 * np.mean(np.equal(read, labels)))
        rows.append([*row, commonest_confusions(zip(labels, read, strict=True), 4)])
    print_table(["exactly right", "context 0", "default", "commonest errors"], rows)

    rows = []
    for name, codes in {"Cyrillic": ("ru", "uk"), "Greek": ("el",), "Vietnamese": ("vi",)}.items():
        lacking = words_of(codes, lambda word: UNKNOWN in as_read(word, Charset(FULL)))
        readings = list(reader.read_all(image for image, _ in drawn(lacking, seed)))
        marked = np.mean([UNKNOWN in reading.text for reading in readings])
        rows.append([name, 100 * marked, 100 * np.mean([r.confidence >= 0.5 for r in readings])])
    print_table(["words with a character that it lacks", "marked", "misread at 0.5 or more"], rows)

    rows = []
    for light in (1, 0.25, 0.1):
        images, labels = zip(*shaded(data, light), strict=True)
        readings = list(reader.read_all(images))
        right = np.array(list(map(folded_right, labels, (r.text for r in readings))))
        sure = np.array([reading.confidence >= 0.9 for reading in readings])
        rows.append([f"{light:.0%}", 100 * right.mean(), 100 * (sure & ~right).mean()])
    print_table(["light on the left third", "right", "wrong at 0.9 or more"], rows)


if __name__ == "__main__":
    typer.run(main)
