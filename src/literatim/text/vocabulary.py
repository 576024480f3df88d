"""Whether a text is one of a set of words, whatever its case, accents and punctuation."""

from collections.abc import Iterable

from literatim.errors import OptionError
from literatim.text.protocol import Protocol


class Vocabulary:
    def __init__(self, words: Iterable[str]) -> None:
        self._keys = set(map(fold, words)) - {""}
        if not self._keys:
            raise OptionError("the vocabulary is empty")

    def __contains__(self, text: str) -> bool:
        return fold(text) in self._keys

    @property
    def words(self) -> list[str]:
        return sorted(self._keys)


def fold(text: str) -> str:
    """Reduce a text to its bare letters and digits, in lower case."""
    return Protocol.LETTERS.normalise(text)
