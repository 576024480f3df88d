"""Misspellings: strings that are one edit away from a listed word."""

import itertools
import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

MIN_LENGTH, MAX_LENGTH = 4, 20  # nearly every shorter string is one edit from some word

_BITS = 64
_MASK = (1 << _BITS) - 1
_SIEVE_SHIFT = np.uint64(_BITS - 21)
# A string's hash is the sum of its code points, each times the factor of its place.
_FACTORS = np.random.PCG64(0).random_raw(MAX_LENGTH + 2)
_LISTED_FACTORS = _FACTORS.tolist()


class NearMisses:
    """Looks up the hashes of a token's hundreds of edits at once, and builds none of them."""

    def __init__(self, words: Sequence[str], probs: NDArray[np.float64], alphabet: str) -> None:
        letters = np.array(words, f"U{MAX_LENGTH + 2}").view(np.uint32).reshape(len(words), -1)
        hashes = np.einsum("ij,j->i", letters, _FACTORS, dtype=np.uint64)
        order = np.argsort(hashes)
        self._hashes, self._probs = np.append(hashes[order], np.uint64(_MASK)), probs[order]
        self._sieve = np.zeros(1 << 21, np.bool_)
        self._sieve[hashes >> _SIEVE_SHIFT] = True
        # What each letter adds at each place.
        self._added = _FACTORS[:, None] * np.array([*map(ord, alphabet)], np.uint64)

    def mass(self, token: str) -> float:
        """Sum the probabilities of the words that are one change, drop, addition or swap away."""
        if not MIN_LENGTH <= (count := len(token)) <= MAX_LENGTH:
            return 0.0
        codes, factors = list(map(ord, token)), _LISTED_FACTORS
        heads = list(itertools.accumulate(map(int.__mul__, codes, factors), initial=0))
        # The hashes of each tail, once it has moved a place to the right, or to the left.
        later, earlier, whole = [0] * (count + 1), [0] * (count + 1), heads[-1]
        for at in reversed(range(count)):
            later[at] = later[at + 1] + codes[at] * factors[at + 1]
            earlier[at] = earlier[at + 1] + codes[at] * factors[at - 1]
        with_a_gap = [heads[at] + later[at] for at in range(count + 1)]
        with_a_gap += [whole - codes[at] * factors[at] for at in range(count)]
        others = [heads[at] + earlier[at + 1] for at in range(count)]
        others += [
            whole + (codes[at + 1] - codes[at]) * (factors[at] - factors[at + 1])
            for at in range(count - 1)
        ]
        bases = np.array([each & _MASK for each in with_a_gap + others], np.uint64)
        added = np.concatenate((self._added[: count + 1], self._added[:count]))
        edits = np.concatenate(((bases[: len(added), None] + added).ravel(), bases[len(added) :]))
        edits = edits[self._sieve[edits >> _SIEVE_SHIFT] & (edits != np.uint64(whole & _MASK))]
        places = self._hashes.searchsorted(edits)
        return math.fsum(self._probs[list(set(places[self._hashes[places] == edits].tolist()))])
