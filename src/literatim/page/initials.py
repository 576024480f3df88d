"""Puts a drop cap at the start of the first line beside it."""

from collections.abc import Sequence
from dataclasses import replace

from literatim.page.words import WordBox
from literatim.text.charset import UNKNOWN

_LARGER = 1.7  # than the text beside it
_BESIDE = 1.2  # ems of that text
_BESIDE_LETTER = 0.3  # and of the initial
_SPACE = 0.25  # ems by which the first line stands further off, after an initial that is a word


def with_initials(words: Sequence[WordBox]) -> list[WordBox]:
    return [_as_initial(word, words) if _is_lone_capital(word) else word for word in words]


def _is_lone_capital(word: WordBox) -> bool:
    text = word.piece.reading.text.lstrip("\"'")
    return len(text) == 1 and (text.isalpha() or text == UNKNOWN) and word.is_level


def _as_initial(letter: WordBox, words: Sequence[WordBox]) -> WordBox:
    box = letter.box
    reach = _BESIDE_LETTER * letter.size  # since its edges are only estimates
    beside = [
        word
        for word in words
        if word.start == 0
        and word is not letter
        and letter.size > _LARGER * word.size
        and box.x < word.box.left < box.right + reach + _BESIDE * word.size
        and word.box.overlap_down(box) > 0.4 * word.size
    ]
    if not beside:
        return letter
    first, *below = sorted(beside, key=lambda word: word.box.y)
    if len(first.piece.reading.text) < 8:
        return letter
    indent = first.box.left - min((word.box.left for word in below), default=box.right)
    piece = letter.piece.with_text(letter.text.upper())
    piece = replace(piece, is_initial=indent < _SPACE * first.size)
    level = first.box._replace(left=box.left, right=min(box.right, first.box.left))
    return replace(letter, piece=piece, box=level, size=first.size)
