"""Codes: plates, serial numbers and amounts, whose spelling no knowledge of words can help."""

import re
from collections.abc import Collection

TOKEN = re.compile(r"[^\W_]+")  # a run of letters and digits

_LONG_RUN = re.compile(r"[^\W\d_]{4}")
_CODE_SIGNS = re.compile(r"[<>=_\\{}^#]|\d[A-Z]+\d|\d{3}[A-Z]|[A-Z]\d{3}")
_MISREAD_NUMBER = re.compile(r"[\d.,]+[OolI][\d.,]+")
_MIN_DIGIT_SHARE, _SHORT = 0.25, 3
_PLATE = re.compile(r"[A-Z]{4,6}\d{2,4}[A-Z]?")  # whose groups of letters have run together
_NUMBER_WITH_A_LOOKALIKE = re.compile(r"\d+[OoIl]\d*|[OoIl]\d{3,}")
_LOOKALIKE = -1.4  # log-odds of such a number
_LISTED = 10.0  # and of being one of the user's own words


def is_code(text: str) -> bool:
    """Whether a text is largely digits, with nothing in it that could be a word."""
    digits = sum(map(str.isdigit, text))
    if not digits or (_LONG_RUN.search(text) and not _PLATE.fullmatch(text)):
        return False
    if any(len(t) == _SHORT and t.isalpha() and t[1:].islower() for t in TOKEN.findall(text)):
        return False
    least = 1 if len(text) <= _SHORT else 2  # one digit in a longer text may be a misread letter
    return digits >= max(_MIN_DIGIT_SHARE * sum(map(str.isalnum, text)), least)


def codes_in(text: str) -> list[str]:
    """The words of a line that are codes, or that hold the signs of one, as a passport's do."""
    codes = (word for word in text.split() if is_code(word) or _CODE_SIGNS.search(word))
    return [code for code in codes if not _MISREAD_NUMBER.fullmatch(code)]


class CodeModel:
    """The language model of codes. A letter and a digit cost alike, and length costs nothing."""

    def __init__(self, vocabulary: Collection[str] = ()) -> None:
        self._own = {token.casefold() for entry in vocabulary for token in TOKEN.findall(entry)}

    def score(self, text: str, misspelling: float = 0.0) -> float:
        """Score a whole text. Misspellings mean nothing here."""
        return sum(map(self._token_score, TOKEN.findall(text)))

    def _token_score(self, token: str) -> float:
        is_odd = bool(_NUMBER_WITH_A_LOOKALIKE.fullmatch(token))
        return _LOOKALIKE * is_odd + _LISTED * (token.casefold() in self._own)
