"""Finding codes on drawn labels, and dates and amounts on receipts beside RapidOCR and `re`."""

import random
import re
from collections import Counter
from pathlib import Path

import typer

from benchmarks.common import print_table
from benchmarks.drawn_pages import Typesetter
from benchmarks.rivals import Rapid
from literatim import Reader
from literatim.data.layouts import find_all
from literatim.synth.strings.general import fill
from literatim.training.detection.sources import Pages

_CODE, _LABELS = r"[A-Z]{3}-\d{5}", 200
_ON_RECEIPTS = {"dates": r"\d\d[/-]\d\d[/-]\d{2,4}", "amounts": r"\d+\.\d\d"}


def main(data: Path, held_out: bool = False, detector: str | None = None) -> None:
    """With --held-out, it takes another seed and other receipts. Choose settings on those."""
    reader, seed = Reader(detector=detector), 2 if held_out else 1
    typesetter, rng = Typesetter(seed), random.Random(seed)
    codes = [fill("AAA-#####", rng) if number % 4 else None for number in range(_LABELS)]
    found = [[m.text for m in reader.find(typesetter.label(code), pattern=_CODE)] for code in codes]
    hits = sum(code in texts for code, texts in zip(codes, found, strict=True))
    wrong = [code for code, texts in zip(codes, found, strict=True) if set(texts) - {code}]
    print_table(
        ["labels", "with a code", "found", "misread", "invented"],
        [[_LABELS, sum(map(bool, codes)), hits, sum(map(bool, wrong)), wrong.count(None)]],
    )
    if held_out:
        pages = Pages.load(find_all([data / "pages/train/receipts.parquet"])).held_out
    else:
        pages = list(find_all([data / "pages/test/receipts.parquet"])[0].pages())
    rapid = Rapid()
    theirs, rows = [rapid.read_photo(page.content()) for page in pages], []
    for kind, pattern in _ON_RECEIPTS.items():
        # As `find` does, `re` takes no piece of a longer run of letters or digits.
        bounded = re.compile(rf"(?<![^\W_])(?:{pattern})(?![^\W_])")
        labelled = [Counter(bounded.findall(page.transcript)) for page in pages]
        answers = {
            "literatim": [[m.text for m in reader.find(p.image, pattern=pattern)] for p in pages],
            "RapidOCR and `re`": list(map(bounded.findall, theirs)),
        }
        for name, texts in answers.items():
            right = sum((own & Counter(t)).total() for own, t in zip(labelled, texts, strict=True))
            total = sum(own.total() for own in labelled)
            rows.append([kind, name, total, right, sum(map(len, texts)) - right])
    print_table(["on receipts", "finder", "labelled", "found", "false"], rows)


if __name__ == "__main__":
    typer.run(main)
