"""A language's words and letter statistics, built ahead of time from wordfreq."""

import contextlib
import io
import itertools
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from literatim._util.files import cache_folder
from literatim._util.output import write_atomically
from literatim.errors import OptionError

ORDER = 4  # of the letter model
SYMBOLS = 32  # 0 is a word's edge, 1 to 30 the commonest letters, 31 any other
STEP = 1 / 12  # nats in one unit of a stored cost

_BUNDLED = Path(__file__).with_name("words-en.npz")
_COUNT = 100_000
_FLATTENING = 0.6  # signs are not prose: they hold far fewer function words
_LISTED_UNDER = {"hr": "sh", "bs": "sh", "no": "nb"}  # wordfreq's codes
_LETTERS = re.compile(r"[^\W\d_]+")


@dataclass(frozen=True)
class WordTable:
    """A language's word list and letter n-grams.

    Costs are negative log-probabilities in units of `STEP`.
    """

    words: list[str]  # lower case, sorted
    word_costs: NDArray[np.uint8]
    alphabet: str
    letter_costs: bytes  # indexed by ORDER symbols, as digits in base SYMBOLS

    @classmethod
    def build(cls, frequencies: Mapping[str, float]) -> "WordTable":
        counts: dict[str, float] = {}
        for entry, frequency in itertools.islice(frequencies.items(), _COUNT):
            for word in _LETTERS.findall(entry.lower()):
                counts[word] = counts.get(word, 0) + frequency
        words = sorted(counts)
        weights = np.array([counts[word] for word in words]) ** _FLATTENING
        alphabet = "".join(letter for letter, _ in Counter("".join(words)).most_common(SYMBOLS - 2))
        letters = _costs(_letter_model(words, alphabet)).tobytes()
        return cls(words, _costs(weights / weights.sum()), alphabet, letters)

    def share_beyond(self, characters: str) -> float:
        """The share of running words that can't be spelt with these characters, in any case."""
        letters = set(characters.casefold())
        weights = np.exp(self.word_costs * (-STEP / _FLATTENING))
        return float(np.average([not letters.issuperset(w) for w in self.words], weights=weights))

    def save(self, path: Path) -> None:
        buffer = io.BytesIO()
        np.savez_compressed(
            buffer,
            text=np.frombuffer("\n".join([self.alphabet, *self.words]).encode(), np.uint8),
            word_costs=self.word_costs,
            letter_costs=np.frombuffer(self.letter_costs, np.uint8),
        )
        write_atomically(path, buffer.getvalue())

    @classmethod
    def load(cls, path: Path) -> "WordTable":
        with np.load(path) as arrays:
            alphabet, *words = arrays["text"].tobytes().decode().split("\n")
            return cls(words, arrays["word_costs"], alphabet, arrays["letter_costs"].tobytes())


def table_for(language: str) -> WordTable:
    """Load a language's table.

    English ships in the package. Another language is built on first use, and cached.
    """
    code = re.split("[-_]", language.strip().lower())[0]
    code = _LISTED_UNDER.get(code, code)
    if code == "en":
        return WordTable.load(_BUNDLED)
    cached = cache_folder() / "words-1" / f"{code}.npz"
    if code.isalpha() and cached.exists():
        return WordTable.load(cached)
    table = from_wordfreq(code)
    with contextlib.suppress(OSError):  # a read-only home costs a slower start, and no more
        table.save(cached)
    return table


def from_wordfreq(code: str) -> WordTable:
    import wordfreq

    known = sorted(wordfreq.available_languages())
    if code not in known:
        raise OptionError(f"no word list for the language {code!r}; there are: {' '.join(known)}")
    return WordTable.build(wordfreq.get_frequency_dict(code))


def _letter_model(words: list[str], alphabet: str) -> NDArray[np.float64]:
    """Estimate the letter n-gram model.

    Witten-Bell interpolation over word types: unknown words resemble rare ones.
    """
    symbol = {letter: number for number, letter in enumerate(alphabet, 1)} | {" ": 0}
    edge = " " * (ORDER - 1)
    text = np.array([symbol.get(letter, SYMBOLS - 1) for letter in edge + edge.join(words) + " "])
    grams = np.lib.stride_tricks.sliding_window_view(text, ORDER)
    grams = grams[(grams[:, -1] > 0) | (grams[:, -2] > 0)]  # a word ends once
    model = np.full(SYMBOLS, 1 / SYMBOLS)
    for order in range(1, ORDER + 1):
        shape = (SYMBOLS,) * order
        cells = np.ravel_multi_index(tuple(grams[:, -order:].T), shape)
        counts = np.bincount(cells, minlength=SYMBOLS**order).reshape(shape)
        novelty = 3 * (counts > 0).sum(axis=-1, keepdims=True) + 1
        model = (counts + novelty * model) / (counts.sum(axis=-1, keepdims=True) + novelty)
    return model


def _costs(probabilities: NDArray[np.float64]) -> NDArray[np.uint8]:
    return np.rint(-np.log(probabilities) / STEP).clip(0, 255).astype(np.uint8)


def rebuild_bundled() -> None:
    """Build the English table that ships in the package. `make words` runs this."""
    from_wordfreq("en").save(_BUNDLED)
