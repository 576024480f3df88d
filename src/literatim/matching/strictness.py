"""What counts when a claim is compared with an image."""

import itertools
import unicodedata
from dataclasses import dataclass
from typing import NamedTuple

from literatim.text.charset import FULL, UNKNOWN, Charset
from literatim.text.lookalikes import as_read

_LATIN = Charset(FULL)


class Counted(NamedTuple):
    """The characters of a text that count, each with its start and end in that text."""

    text: str
    spans: list[tuple[int, int]]

    def span_of(self, start: int, end: int) -> tuple[int, int]:
        """Where some of them stand. An empty range stands just after the one before it."""
        if start < end:
            return self.spans[start][0], self.spans[end - 1][1]
        at = self.spans[start - 1][1] if start else self.spans[0][0] if self.spans else 0
        return at, at


@dataclass(frozen=True)
class Strictness:
    """Spacing never counts, nor does the form of a quote, a dash or an accent's encoding."""

    ignore_case: bool = False
    ignore_punctuation: bool = False

    def counted(self, text: str) -> Counted:
        starts = [at for at, c in enumerate(text) if not (at and unicodedata.combining(c))]
        characters, spans = [], []
        for start, end in itertools.pairwise([*starts, len(text)]):
            for character in filter(self._counts, unicodedata.normalize("NFC", text[start:end])):
                character = character.lower()[0] if self.ignore_case else character
                characters.append(as_read(character, _LATIN).replace(UNKNOWN, character))
                spans.append((start, end))
        return Counted("".join(characters), spans)

    def _counts(self, character: str) -> bool:
        kind = unicodedata.category(character)
        is_sign = kind[0] in "PS" and character != UNKNOWN
        return not (character.isspace() or kind == "Cf" or (self.ignore_punctuation and is_sign))
