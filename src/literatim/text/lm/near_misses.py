"""Misspellings: strings that are one edit away from a listed word."""

import math
from collections.abc import Mapping

MIN_LENGTH, MAX_LENGTH = 4, 20  # nearly every shorter string is one edit from some word


class NearMisses:
    def __init__(self, words: Mapping[str, float], alphabet: str) -> None:
        """`words` gives each listed word's probability."""
        self._words, self._alphabet = words, alphabet

    def mass(self, token: str) -> float:
        """Sum the probabilities of the words that are one change, drop, addition or swap away."""
        if not MIN_LENGTH <= len(token) <= MAX_LENGTH:
            return 0.0
        splits = [(token[:at], token[at:]) for at in range(len(token) + 1)]
        edits = {head + tail[1:] for head, tail in splits}
        edits.update(head + tail[1::-1] + tail[2:] for head, tail in splits)
        edits.update([head + c + tail for head, tail in splits for c in self._alphabet])
        edits.update([head + c + tail[1:] for head, tail in splits[:-1] for c in self._alphabet])
        return math.fsum(self._words[word] for word in self._words.keys() & edits if word != token)
