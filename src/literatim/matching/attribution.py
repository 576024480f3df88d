"""Reasons to doubt that a value, which does stand on the page, is the one that its key means."""

import re
from collections.abc import Sequence
from decimal import Decimal

from literatim.matching.findings import text_of
from literatim.matching.labels import Labels, Place, words_of_label
from literatim.matching.locating import Index
from literatim.page.boxes import box_of
from literatim.page.words import is_number

_SHORT = 6  # words of a phrase that is one value, and no sentence
_BLOCK = 12  # ems below a label, in which the fields of its object stand
_VAGUE = {"amount", "value", "number", "name"}  # words that say little of which value is meant
YEAR = re.compile(r"(19|20)\d\d")


class Attribution:
    def __init__(self, index: Index, labels: Labels) -> None:
        self._words, self._labels = index.words, labels

    def is_a_piece(self, value: object, seen: Place, is_placed: bool) -> bool:
        """Whether it is a mere part of what stands there, as "approved" is of "Not approved".

        `is_placed` says that a label or a row has singled out that phrase.
        """
        head, tail = self._labels.phrase_around(seen)
        before, own, after = (self._text(each) for each in (head, seen, tail))
        if re.search(r"([<>≤≥☐�]|\d -)$", before) or re.match(r"- \d", after):
            return True
        if isinstance(value, Decimal):
            is_in_a_name = is_placed and bool(head and re.search(r"[a-z]{2}", before + after))
            is_a_debit = value > 0 and own.startswith("(") and not (head or tail)
            return is_a_debit or (is_in_a_name and len(head) + len(tail) > 2)
        if not is_placed and (len(head) + len(tail) > _SHORT or _has_digits(own)):
            return False
        has_head = bool(re.search(r"\w$", before)) and _has_digits(before) >= _has_digits(own)
        has_tail = bool(re.match(r"\w", after)) and own[-1] not in ",;."
        return has_head or (has_tail and _has_digits(after) >= _has_digits(own))

    def has_a_better_label(self, key: str, seen: Place) -> bool:
        """Whether another value's label is more like the key: Total, for `grand_total`."""
        wanted, is_figure = set(words_of_label(key)), _has_digits(self._text(seen))
        own = _likeness(wanted, set(words_of_label(self._labels.label_of(seen))))
        for words, values in self._labels.sharing_a_word(wanted):
            alike = [each for each in values if self._is_of_a_kind(each, seen, is_figure)]
            is_ours = any(seen[0] in each for each in values)
            if alike and not is_ours and _likeness(wanted, words) > own:
                return True
        return False

    def is_outside(self, path: Sequence[str], seen: Place) -> bool:
        """Whether it stands apart from a label that its path names: a parent key, or a year."""
        parents = [name for name in path[-2:-1] if not name.isdigit()]
        years = [word for name in path for word in words_of_label(name) if YEAR.fullmatch(word)]
        printed = filter(None, map(self._labels.places_of, parents + years))
        return any(not any(self._belongs(seen, label) for label in own) for own in printed)

    def is_in_a_heading_over(self, seen: Place, row: tuple[int, int]) -> bool:
        """Whether it may head a column of the row, as a year does."""
        word, cells = self._words[seen[0]], self._labels.phrases_in(row)
        is_above = (word.page, word.line) < row and bool(YEAR.fullmatch(word.text))
        return is_above and any(self._belongs(cell, seen) for cell in cells)

    def _belongs(self, seen: Place, label: Place) -> bool:
        value, own = (box_of(self._words[at] for at in each) for each in (seen, label))
        size = self._words[label[0]].box.height
        if self._words[seen[0]].page != self._words[label[0]].page:
            return False
        if value.overlap_down(own) > 0.4 * size:
            return value.x > own.x
        head, _ = self._labels.phrase_around(seen)
        left = self._words[self._labels.start_of_phrase((*head, *seen))].box.left
        is_in_line = value.overlap_across(own) > 0 or abs(left - own.left) < size
        is_near = bool(self._words[label[0]].cell) or value.top - own.bottom < _BLOCK * size
        return value.y > own.y and is_in_line and is_near

    def _is_of_a_kind(self, other: Place, seen: Place, is_figure: bool) -> bool:
        one, own = self._text(other), self._text(seen)
        return _has_digits(one) == is_figure and _is_an_amount(one) == _is_an_amount(own)

    def _text(self, place: Place) -> str:
        return text_of([self._words[at] for at in place])


def _likeness(one: set[str], other: set[str]) -> float:
    shared, both = (len(words) - 0.7 * len(words & _VAGUE) for words in (one & other, one | other))
    return shared / max(both, 0.1)


def _has_digits(text: str) -> bool:
    return any(map(str.isdigit, text))


def _is_an_amount(text: str) -> bool:
    return is_number(text) and not re.search(r"\d[-/.]\d+[-/.]\d", text)
