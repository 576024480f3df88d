"""The character error rate on whole lines, in fonts that the model never trained on."""

import random
from collections.abc import Iterator

import typer
from PIL import Image, ImageDraw, ImageFont

from benchmarks.common import commonest_confusions, print_table
from benchmarks.rivals import Rapid
from literatim import Reader
from literatim.metrics.accuracy import Score
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words
from literatim.text.protocol import Protocol


def main(count: int = 500, seed: int = 1, model: str | None = None, peers: bool = True) -> None:
    """Seed 1 gives the published figures. Choose settings on another."""
    texts, images = zip(*_lines(count, random.Random(seed)), strict=True)
    reader = Reader(model)
    answers = {
        f"literatim, {name}": [each.text for each in reader.read_all(images, context=context)]
        for name, context in (("context 0", 0), ("default", None), ("context 1", 1))
    }
    if peers:
        answers["RapidOCR"] = Rapid().read(images)
    rows = []
    for name, read in answers.items():
        score = Score(Protocol.EXACT)
        for text, answer in zip(texts, read, strict=True):
            score.add(text, answer)
        confusions = commonest_confusions(zip(texts, read, strict=True), 6)
        rows.append([name, f"{score.character_error_rate:.2f}", score.accuracy, confusions])
    print_table(["recogniser", "character error rate", "lines exactly right", "commonest"], rows)


def _lines(count: int, rng: random.Random) -> Iterator[tuple[str, Image.Image]]:
    """Pillow sets them, with its own kerning and spaces, so they owe nothing to the renderer."""
    words, families = Words.western(), list(Fonts.held_out().families.values())
    while count:
        text, face = _text(words, rng), rng.choice(rng.choice(families))
        if not (face.path and face.covers(text)):
            continue
        font = ImageFont.truetype(face.path, rng.randint(18, 48))
        left, top, right, bottom = font.getbbox(text)
        margin = round(font.size * rng.uniform(0.05, 0.4))
        ground, fill = rng.randint(200, 255), rng.randint(0, 60)
        if rng.random() < 0.3:
            ground, fill = fill, ground
        image = Image.new("L", (right - left + 2 * margin, bottom - top + 2 * margin), ground)
        ImageDraw.Draw(image).text((margin - left, margin - top), text, fill, font)
        yield text, image.convert("RGB")
        count -= 1


def _text(words: Words, rng: random.Random) -> str:
    parts = [
        str(rng.randint(1, 2000)) if rng.random() < 0.06 else words.draw(rng)
        for _ in range(rng.randint(3, 10))
    ]
    line = " ".join(part + rng.choice(",.") * (rng.random() < 0.08) for part in parts)
    titled = " ".join(map(str.capitalize, line.split()))
    return rng.choice((line, line.capitalize(), titled, line.upper()))


if __name__ == "__main__":
    typer.run(main)
