"""The words that strings are made of, with the weights that they are drawn by."""

import itertools
import random
from collections.abc import Mapping
from functools import cached_property

from literatim.text.charset import WESTERN

# Share of all draws, and how many of the commonest words to take.
_ENGLISH = (0.93, 100_000)
_OTHERS = ("fr", "de", "es", "pt", "it", "sv", "da", "is")
_OTHER = (0.07 / len(_OTHERS), 6_000)
_FLATTENING = 0.62  # raw frequencies would fill the data with "the" and "of"


class Words:
    def __init__(self, weights: Mapping[str, float]) -> None:
        self.weights = dict(weights)
        self._words = list(weights)
        self._cumulative = list(itertools.accumulate(weights.values()))

    @classmethod
    def western(cls) -> "Words":
        """English, and the accented words of its neighbours, from wordfreq."""
        import wordfreq

        letters = set(filter(str.isalpha, WESTERN)) | {"'"}
        weights: dict[str, float] = {}
        for language in ("en", *_OTHERS):
            share, count = _ENGLISH if language == "en" else _OTHER
            frequencies = wordfreq.get_frequency_dict(language, "best" if count > 9999 else "small")
            chosen = {
                word: frequency**_FLATTENING
                for word, frequency in itertools.islice(frequencies.items(), count)
                if letters.issuperset(word) and (language == "en" or not word.isascii())
            }
            scale = share / sum(chosen.values())
            for word, weight in chosen.items():
                weights[word] = weights.get(word, 0) + weight * scale
        return cls(weights)

    def __contains__(self, word: str) -> bool:
        return word in self.weights

    def draw(self, rng: random.Random) -> str:
        return rng.choices(self._words, cum_weights=self._cumulative)[0]

    @cached_property
    def common(self) -> list[str]:
        """The 5,000 commonest plain words of 6 to 10 letters, for matched sets."""
        plain = (w for w in self._words if 6 <= len(w) <= 10 and w.isascii() and w.isalpha())
        return sorted(plain, key=self.weights.__getitem__, reverse=True)[:5000]
