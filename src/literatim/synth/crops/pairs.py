"""Matched sets: a word, a near miss and a random string, with the same font, blur and noise."""

import random
import string
from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np

from literatim.errors import DataError
from literatim.imaging.load import Pixels
from literatim.metrics.reliance import Matched
from literatim.synth.effects.degrade import add_noise, compress
from literatim.synth.fonts.faces import CAP, Face
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Spacing, paste, set_row
from literatim.synth.strings.words import Words

_HEIGHT = 48


@dataclass(frozen=True)
class MatchedSet:
    strings: Matched[str]
    images: Matched[Pixels]


def matched_sets(
    fonts: Fonts, words: Words, count: int, seed: int, severity: float = 1.0
) -> Iterator[MatchedSet]:
    """Draw matched sets of a word, a near miss and a random string.

    Severity 0 is clear. At 1 the blur is 4 to 8% of the height, and that 12 to 19 pixels.
    """
    rng = random.Random(seed)
    for _ in range(count):
        word = rng.choice(words.common)
        case = rng.choice((str.upper, str.lower, str.capitalize))
        noise = "".join(rng.choices(string.ascii_lowercase, k=len(word)))
        strings = Matched(case(word), case(_substitute(word, words, rng)), case(noise))
        face = fonts.pick(rng, "".join(strings))
        if face is None:
            raise DataError("no font covers the letters of the matched sets")
        look = rng.getrandbits(32)
        images = (render_plain(text, face, look, severity) for text in strings)
        yield MatchedSet(strings, Matched(*images))


def render_plain(text: str, face: Face, seed: int, severity: float) -> Pixels:
    """Render grey on grey, with no training effects. The seed sets all but the text."""
    rng = random.Random(seed)
    ink = set_row(text, face, Spacing())
    mask = np.zeros((_HEIGHT, ink.mask.shape[1] + CAP // 2), np.uint8)
    paste(mask, ink.mask, CAP // 4, round(_HEIGHT * 0.75 - ink.baseline))
    ground, fill = rng.uniform(170, 250), rng.uniform(5, 80)
    if rng.random() < 0.3:
        ground, fill = fill, ground
    image = cv2.cvtColor(cv2.addWeighted(mask, (fill - ground) / 255, mask, 0, ground), 8)
    if severity > 0:
        image = cv2.GaussianBlur(image, (0, 0), severity * _HEIGHT * rng.uniform(0.04, 0.08))
        scale = (rng.uniform(12, 19) / _HEIGHT) ** min(severity, 1)
        image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)
        quality = rng.randint(50, 85)
        image = compress(add_noise(image, severity * rng.uniform(2, 7), rng), quality)
    return np.asarray(image, np.uint8)


def _substitute(word: str, words: Words, rng: random.Random) -> str:
    while True:
        at = rng.randrange(len(word))
        changed = word[:at] + rng.choice(string.ascii_lowercase) + word[at + 1 :]
        if changed not in words:
            return changed
