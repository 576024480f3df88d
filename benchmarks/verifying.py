"""Verifying true and false claims, and the answers of other engines."""

import random
import shutil
import string
import tempfile
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

import typer
from PIL import Image

from benchmarks.common import Crop, as_files, folded_right, print_table
from benchmarks.rivals import PPOCR, Rapid, tesseract
from literatim import Reader
from literatim.auditing.engines import open_trocr
from literatim.synth.crops.pairs import matched_sets
from literatim.synth.fonts.families import Fonts
from literatim.synth.strings.words import Words
from literatim.text.protocol import Protocol

_VERDICTS = ("confirmed", "unsure", "contradicted")
_LENIENT = {"ignore_case": True, "ignore_punctuation": True}


def with_one_edit(label: str, rng: random.Random) -> str:
    """Change, add or drop one letter or digit, so that it differs at charset 36."""
    plain = Protocol.FOLDED.normalise(label)
    while True:
        at, new = rng.randrange(len(plain) + 1), rng.choice(string.ascii_lowercase + string.digits)
        added, dropped = rng.choice(((new, 1), (new, 0), ("", 1)))
        if (edited := plain[:at] + added + plain[at + dropped :]) not in (plain, ""):
            return edited


def main(data: Path, engines: int = 600, trocr: str | None = None, trocr_crops: int = 40) -> None:
    """DATA is the four sets. Each engine reads `engines` of those, and as many near misses."""
    reader, rng = Reader(second_model=PPOCR), random.Random(0)
    with tempfile.TemporaryDirectory() as scratch:
        crops = [c for c in as_files(data, Path(scratch)) if Protocol.FOLDED.normalise(c.label)]
        claims = {
            "true": [c.label for c in crops],
            "false": [with_one_edit(c.label, rng) for c in crops],
        }
        print_table(
            ["effort", "claims", *_VERDICTS],
            (
                [effort, kind, *_shares(reader, crops, texts, effort)]
                for effort in ("normal", "best")
                for kind, texts in claims.items()
            ),
        )
        others = {"RapidOCR": (Rapid().read, engines)}
        if shutil.which("tesseract"):
            others["Tesseract"] = (tesseract, engines)
        if trocr:
            read = open_trocr(trocr)
            others["TrOCR"] = (lambda paths: [each.text for each in read(paths)], trocr_crops)
        real, near = rng.sample(crops, engines), list(_near_misses(engines, Path(scratch)))
        print_table(
            [
                "engine",
                "right answers confirmed",
                "errors not confirmed",
                "autocorrections not confirmed",
            ],
            (
                [name, *_on_engine(reader, read, real[:n], near[:n])]
                for name, (read, n) in others.items()
            ),
        )


def _shares(reader: Reader, crops: Sequence[Crop], texts: Sequence[str], effort: str) -> list[str]:
    pairs = zip((crop.path for crop in crops), texts, strict=True)
    tally = Counter(each.verdict for each in reader.verify_all(pairs, effort=effort, **_LENIENT))
    return [f"{100 * tally[verdict] / len(crops):.2f}" for verdict in _VERDICTS]


def _near_misses(count: int, folder: Path) -> Iterator[tuple[Crop, str]]:
    """Blurred near misses as in the audit, each with the word that it may be corrected to."""
    for number, each in enumerate(matched_sets(Fonts.held_out(), Words.western(), count, 5, 1.1)):
        Image.fromarray(each.images.near_miss).save(path := folder / f"near-{number}.png")
        yield Crop("near", str(path), each.strings.near_miss), each.strings.word


def _on_engine(reader: Reader, read, real: list[Crop], near: list[tuple[Crop, str]]) -> list[str]:
    answers = list(zip(real, read([crop.path for crop in real]), strict=True))
    texts = read([crop.path for crop, _ in near])
    corrected = [(c, t) for (c, word), t in zip(near, texts, strict=True) if folded_right(word, t)]
    right = [(crop, text) for crop, text in answers if folded_right(crop.label, text)]
    wrong = [(crop, text) for crop, text in answers if not folded_right(crop.label, text)]
    cells = []
    for group, is_right in ((right, True), (wrong, False), (corrected, False)):
        checks = reader.verify_all(((crop.path, text) for crop, text in group), **_LENIENT)
        count = sum((check.verdict == "confirmed") == is_right for check in checks)
        cells.append(f"{count} of {len(group)}")
    return cells


if __name__ == "__main__":
    typer.run(main)
