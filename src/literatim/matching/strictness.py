"""What counts when a claim is compared with an image."""

import itertools
import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from literatim.matching.numbers import GROUPED, INSIDE, as_plain_digits
from literatim.text.charset import FULL, RAISED_DIGITS, UNKNOWN, Charset
from literatim.text.lookalikes import as_read

_LATIN = Charset(FULL)
_SPELT_OUT = str.maketrans(
    {form: unicodedata.normalize("NFKC", form) for form in "ﬀﬁﬂﬃﬄ…₀₁₂₃₄₅₆₇₈₉"}
    | dict.fromkeys("‐‑‒―⁻", "-")
    | {"′": "'", "″": '"'}
)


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
    """What counts in a text, beyond its letters and digits.

    The form of a quote, a dash or an accent's encoding never does. Spaces count only between
    digits, and a number's own signs always count.
    """

    ignore_case: bool = False
    ignore_punctuation: bool = False

    def key_of(self, word: str) -> str:
        return _key(self, word)

    def counted(self, text: str) -> Counted:
        starts = [at for at, c in enumerate(text) if not (at and unicodedata.combining(c))]
        kept, characters, spans = _within_numbers(text), list[str](), list[tuple[int, int]]()
        for start, end in itertools.pairwise([*starts, len(text)]):
            written = unicodedata.normalize("NFC", text[start:end])
            if written in RAISED_DIGITS:
                written = as_plain_digits(text, start, end)
            elif start not in kept:
                written = "".join(filter(self._counts, written.translate(_SPELT_OUT)))
            for character in " " if written.isspace() else written:
                character = character.lower()[0] if self.ignore_case else character
                character = as_read(character, _LATIN).replace(UNKNOWN, character)
                if character == "'" and characters[-1:] == ["'"] and spans[-1][1] == start:
                    characters[-1], spans[-1] = '"', (spans[-1][0], end)  # as TeX writes a quote
                else:
                    characters.append(character)
                    spans.append((start, end))
        return Counted("".join(characters), spans)

    def _counts(self, character: str) -> bool:
        kind = unicodedata.category(character)
        is_sign = kind[0] in "PS" and character != UNKNOWN
        return not (character.isspace() or kind == "Cf" or (self.ignore_punctuation and is_sign))


@lru_cache(1 << 16)
def _key(strictness: Strictness, word: str) -> str:
    return strictness.counted(word).text


def _within_numbers(text: str) -> set[int]:
    """The places of the numbers' own signs, and of each space between two numbers."""
    if not any(map(str.isdigit, text)):
        return set()
    plain = re.sub(r"\s", " ", text)
    grouped = {at for number in GROUPED.finditer(plain) for at in range(*number.span())}
    spaces = {each.start() for each in re.finditer(r"(?<=\d) +(?=\d)", plain)}
    signs = {at for sign in INSIDE.finditer(plain) for at in range(*sign.span())}
    return signs | (spaces - grouped)
