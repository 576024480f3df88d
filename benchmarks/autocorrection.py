"""Has a vision-language model transcribe paragraphs with planted misspellings, and verifies it."""

import random
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import typer
from PIL import Image, ImageDraw, ImageFont

from benchmarks import smolvlm
from benchmarks.common import print_table
from benchmarks.documents import load_pages
from literatim import Reader
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.general import near_miss
from literatim.synth.strings.words import Words

_SENTENCE = re.compile(r"(?<=\. )[A-Z][a-z]*(?:,? [a-z]+){15,27}\.")
_PLANTED = 3  # in each paragraph


def paragraphs(data: Path, rng: random.Random) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield sentences of real pages, each with its misspellings and the words that they were."""
    known = Words.western().weights
    texts = (" ".join(page["text"].split()) for page in load_pages(data, "test"))
    sentences = sorted({each for text in texts for each in _SENTENCE.findall(text)})
    for sentence in rng.sample(sentences, len(sentences)):
        words = [w for w in re.findall(r"\b[a-z]{6,}", sentence) if sentence.count(w) == 1]
        misses = {near_miss(word, rng): word for word in rng.sample(words, len(words))}
        own = [(miss, word) for miss, word in misses.items() if word in known and miss not in known]
        if len(own) >= _PLANTED:
            for miss, word in own[:_PLANTED]:
                sentence = sentence.replace(word, miss)
            yield sentence, dict(own[:_PLANTED])


def drawn(text: str, font: ImageFont.FreeTypeFont) -> Image.Image:
    image = Image.new("RGB", (smolvlm.SIDE, smolvlm.SIDE), "white")
    width = int(0.8 * smolvlm.SIDE * len(text) / font.getlength(text))
    ImageDraw.Draw(image).text((20, 20), textwrap.fill(text, width), "black", font, spacing=14)
    return image


def main(data: Path, count: int = 50) -> None:
    rng, reader, tally = random.Random(0), Reader(), Counter[str]()
    families = list(Fonts.held_out().families.values())
    for _, (text, planted) in zip(range(count), paragraphs(data, rng), strict=False):
        image = drawn(text, ImageFont.truetype(rng.choice(families)[0].path, 26))
        answer = smolvlm.ask(image, "Transcribe the text in the image exactly.", 70)
        check = reader.verify(image, answer, complete=True)
        said, mended, read = (
            re.findall(r"\w+", each) for each in (answer, check.corrected, reader.read(image).text)
        )
        for miss, word in planted.items():
            tally.update(["planted"], **{"kept by literatim": miss in read, "kept": miss in said})
            if miss not in said and word in said:
                flags = {d.verdict for d in check.differences if d.counts and word in d.claimed}
                tally["silently corrected"] += 1
                tally["not confirmed"] += bool(flags)
                tally["contradicted"] += "contradicted" in flags
                tally["restored"] += miss in mended
    columns = ("planted", "kept by literatim", "kept", "silently corrected", "not confirmed")
    columns += ("contradicted", "restored")
    print_table(columns, [[tally[column] for column in columns]])


if __name__ == "__main__":
    typer.run(main)
