"""The training sets of Wan et al. (2020): LS at a ratio of 0, RS at 1, and MS between."""

import itertools
import random
import string
from collections.abc import Sequence

_KINDS = ((string.ascii_letters, 6), (string.digits, 3), (string.punctuation, 1))
_CHARACTERS = "".join(characters for characters, _ in _KINDS)
_CUMULATIVE = list(itertools.accumulate(share / len(kind) for kind, share in _KINDS for _ in kind))
_CASES = (str.upper, str.lower, str.capitalize)
_PUNCTUATED = 0.1


class StudyStrings:
    def __init__(self, vocabulary: Sequence[str], random_ratio: float) -> None:
        self._vocabulary, self._ratio = vocabulary, random_ratio
        letters = "".join(vocabulary)
        self.characters = set(_CHARACTERS + letters.upper() + letters.lower())

    def draw(self, rng: random.Random) -> str:
        word = rng.choice(_CASES)(rng.choice(self._vocabulary))
        if rng.random() < _PUNCTUATED:
            mark = rng.choice(string.punctuation)
            word = rng.choice((word + mark, word + mark, mark + word))
        if rng.random() >= self._ratio:
            return word
        return "".join(rng.choices(_CHARACTERS, cum_weights=_CUMULATIVE, k=len(word)))
