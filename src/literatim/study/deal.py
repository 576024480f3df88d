"""Deals test words into a vocabulary and a control, and renders test crops of both."""

import io
import random
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from PIL import Image

from literatim.data.sample import Record
from literatim.errors import DataError
from literatim.synth.crops.renderer import Materials, Renderer

MIN_LENGTH = 4  # a shorter word leaves little to guess from
_CASES = (str.upper, str.lower, str.capitalize)
_TRIES = 20


class WordPair(NamedTuple):
    known: str
    control: str


def deal_words(labels: Iterable[str], size: int) -> list[WordPair]:
    """Pair the commonest labels by length and count, and toss a coin for each pair.

    So the two sides differ by chance alone, and have as many real crops as they can.
    """
    counts = Counter(label for label in labels if len(label) >= MIN_LENGTH)
    if len(counts) < 2 * size:
        raise DataError(
            f"a vocabulary of {size:,} words and its control need {2 * size:,} different labels "
            f"of {MIN_LENGTH} characters or more, and the test sets have {len(counts):,}; "
            "raise deal.images_per_word in the plan"
        )
    rng = random.Random(0)
    ranked = sorted(sorted(counts), key=lambda word: (-counts[word], rng.random()))
    words = sorted(ranked[: 2 * size], key=len)
    return [
        WordPair(*(pair if rng.random() < 0.5 else pair[::-1]))
        for pair in zip(words[::2], words[1::2], strict=True)
    ]


def render_pairs(pairs: Sequence[WordPair], materials: Materials) -> Iterator[Record]:
    """Render both words of each pair from one seed, so that they mostly share a font and a look."""
    for number, pair in enumerate(pairs):
        case = random.Random(number).choice(_CASES)
        for word in pair:
            renderer = Renderer(materials, f"test/{number}")
            tries = (renderer.sign((case(word),)) for _ in range(_TRIES))
            if not (crop := next(filter(None, tries), None)):
                raise DataError(f"no held-out font can draw {word!r}")
            Image.fromarray(crop.pixels).save(png := io.BytesIO(), "PNG", compress_level=1)
            yield Record(png.getvalue(), crop.text)
