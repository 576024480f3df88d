"""Puts a drop cap at the start of the first line beside it."""

from collections.abc import Sequence
from dataclasses import replace

from literatim.page.words import WordBox

_LARGER = 1.7  # than the text beside it
_BESIDE = 1.2  # ems of that text
_SPACE = 0.25  # ems by which the first line stands further off, after an initial that is a word


def with_initials(words: Sequence[WordBox]) -> list[WordBox]:
    return [_as_initial(word, words) if _is_lone_capital(word) else word for word in words]


def _is_lone_capital(word: WordBox) -> bool:
    text = word.piece.reading.text.lstrip("\"'")
    return len(text) == 1 and text.isalpha() and word.is_level


def _as_initial(letter: WordBox, words: Sequence[WordBox]) -> WordBox:
    box = letter.box
    beside = [
        word
        for word in words
        if word.start == 0
        and letter.size > _LARGER * word.size
        and -word.size < word.box.left - box.right < _BESIDE * word.size
        and word.box.overlap_down(box) > 0.4 * word.size
    ]
    if not beside:
        return letter
    first, *below = sorted(beside, key=lambda word: word.box.y)
    if len(first.piece.reading.text) < 8:
        return letter
    indent = first.box.left - (below[0].box.left if below else box.right)
    piece = letter.piece.with_text(letter.text.upper())
    piece = replace(piece, is_initial=indent < _SPACE * first.size)
    level = box._replace(top=first.box.top, bottom=first.box.bottom)
    return replace(letter, piece=piece, box=level, size=first.size)
