"""The four strings of a matched set: a word, a near miss, its letters shuffled, random letters."""

import random
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence

import wordfreq

from literatim.errors import OptionError
from literatim.text.vocabulary import Vocabulary, fold

KINDS = ("words", "near_misses", "shuffled", "random")
_DICTIONARY, _POOL, _LENGTHS = 100_000, 5000, range(6, 11)
_OWN_LENGTHS = range(4, 26)
_RARE = 0.0005  # of all letters: the accents of loan words

# Each changes the word at one place, and is given a letter to do it with.
EDITS: dict[str, Callable[[str, int, str], str]] = {
    "substitution": lambda word, at, letter: word[:at] + letter + word[at + 1 :],
    "omission": lambda word, at, _: word[:at] + word[at + 1 :],
    "doubling": lambda word, at, _: word[: at + 1] + word[at:],
    "transposition": lambda word, at, _: word[:at] + word[at : at + 2][::-1] + word[at + 2 :],
}


class AuditStrings:
    def __init__(self, language: str, own: Sequence[str] | None, drawable: set[str]) -> None:
        try:
            common = wordfreq.top_n_list(language, _DICTIONARY)
        except (LookupError, ValueError, ImportError):
            known = " ".join(sorted(wordfreq.available_languages()))
            raise OptionError(f"no word list for {language!r}; there are: {known}") from None
        self.dictionary = Vocabulary([*common, *(own or ())])
        if own is None:
            pool = [word for word in common if len(word) in _LENGTHS and word.isalpha()][:_POOL]
        else:
            pool = sorted(
                {w.lower() for w in own if len(w) in _OWN_LENGTHS and len({*fold(w)}) > 2}
            )
        self._pool = [w for w in pool if drawable.issuperset(w + w.upper()) and _left_to_right(w)]
        if 2 * len(self._pool) <= len(pool):
            raise OptionError(
                "too few of the words can be drawn: they need 4 to 25 characters, a script that "
                "runs from left to right, and fonts that cover it (--fonts)"
            )
        counts = Counter(filter(str.isalnum, "".join(self._pool)))
        self._letters = sorted(c for c, count in counts.items() if count > _RARE * counts.total())

    def draw(self, edit: str, rng: random.Random) -> tuple[str, ...]:
        """Draw a word and its matched strings.

        In the order of `KINDS`, all in one case. Only the first is a word.
        """
        for _ in range(1000):
            word = rng.choice(self._pool)
            case = rng.choice((str.upper, str.lower, str.capitalize))
            others = (
                EDITS[edit](word, rng.randrange(len(word)), rng.choice(self._letters)),
                "".join(rng.sample(word, len(word))),
                "".join(rng.choices(self._letters, k=len(word))),
            )
            strings = tuple(map(case, (word, *others)))
            if len({*map(fold, strings)}) == 4 and not any(
                s in self.dictionary for s in strings[1:]
            ):
                return strings
        raise OptionError(f"no near miss by {edit} can be made of these words; give longer ones")


def _left_to_right(word: str) -> bool:
    return not any(unicodedata.bidirectional(c) in ("R", "AL", "NSM") for c in word)
