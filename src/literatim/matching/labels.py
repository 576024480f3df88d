"""A document's labels, the values that stand beside or under them, and its amounts."""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from rapidfuzz import fuzz, process

from literatim.matching.findings import text_of
from literatim.matching.locating import Index
from literatim.matching.numbers import GROUPED, decimal_points_in, values_of
from literatim.page.words import is_number

Place: TypeAlias = tuple[int, ...]  # words of the index

_MAX_LABEL = 6  # words
_MAX_LABELS = 20  # that are looked at for one word
_ALIKE = 65  # percent
_IN_FULL = dict.fromkeys(("no", "nr", "num", "#"), "number")
_NO_PART_OF_A_LABEL = re.compile(r"\(.*\)|[\d.,]+ ?%")


def words_of_label(text: str) -> list[str]:
    """Split a key or a label, whether it is `invoiceNo`, `invoice_number` or "Invoice #"."""
    words = re.findall(r"[^\W\d_]+|\d+|#", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text).casefold())
    return [_IN_FULL.get(word, word) if at else word for at, word in enumerate(words)]


class Labels:
    def __init__(self, index: Index) -> None:
        self._index, self._successors = index, index.successors
        self._places: list[Place] = []  # the phrases, cut after each label that they hold
        self._number_of: dict[int, int] = {}
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_word: dict[str, list[int]] = defaultdict(list)
        self._by_start: dict[str, list[Place]] = defaultdict(list)  # the rests of short phrases
        self._by_row: dict[tuple[int, int], list[Place]] = defaultdict(list)
        for place in self._cut():
            words = [index.words[at] for at in place]
            self._number_of |= dict.fromkeys(place, len(self._places))
            label = words_of_label(_NO_PART_OF_A_LABEL.sub("", label_text := text_of(words)))
            self._by_text["".join(label)].append(len(self._places))
            for word in label if len(place) <= _MAX_LABEL and not is_number(label_text) else ():
                self._by_word[word].append(len(self._places))
            for count in range(2, min(len(place), 4)) if len(place) <= _MAX_LABEL else ():
                self._by_start["".join(words_of_label(text_of(words[:count])))].append(
                    place[count:]
                )
            self._by_row[words[0].page, words[0].line].append(place)
            self._places.append(place)

    def _cut(self) -> Iterator[Place]:
        """Yield each cell whole, and each other phrase in its labels and values."""
        start, count = 0, len(self._index.words)
        for at in range(1, count + 1):
            if at == count or self._ends_before(at, at - start):
                yield tuple(range(start, at))
                start = at

    def _ends_before(self, at: int, length: int) -> bool:
        last, word = self._index.words[at - 1 : at + 1]
        if self._successors.phrase_of[at] != self._successors.phrase_of[at - 1]:
            return last.text.endswith(":") or not (word.cell and word.cell == last.cell)
        is_a_label = length <= _MAX_LABEL and last.text.isalpha()
        is_a_value = is_number(word.text.lstrip("#")) and "%" not in word.text
        # In a cell, words and a number are a name, unless they are all there is.
        is_a_pair = not word.cell or (length == 1 and self._is_last_of_its_cell(at))
        ends_a_value = is_number(last.text) and word.text[0].isupper() and word.text.endswith(":")
        return last.text.endswith(":") or ends_a_value or (is_a_label and is_a_value and is_a_pair)

    def _is_last_of_its_cell(self, at: int) -> bool:
        words = self._index.words
        return at + 1 == len(words) or words[at + 1].cell != words[at].cell

    @cached_property
    def amounts(self) -> dict[Decimal, list[Place]]:
        """Where each amount stands, whole: with its sign and all its groups."""
        amounts, keys = defaultdict(list), self._index.keys
        points = decimal_points_in(keys)
        for place in itertools.chain(*map(self._tokens, self._successors.phrases)):
            text = "".join(keys[at] for at in place)
            if not re.search(r"\d:", text):  # a time
                for amount in values_of(text.rpartition(":")[2], points):
                    amounts[amount].append(place)
        return amounts

    def _tokens(self, phrase: range) -> Iterator[Place]:
        keys, at = self._index.keys, phrase.start
        while at < phrase.stop:
            start, is_after_a_number = at, at > phrase.start and is_number(keys[at - 1])
            is_a_sign = keys[at] == "-" and at + 1 < phrase.stop and values_of(keys[at + 1])
            at += bool(is_a_sign) and not is_after_a_number
            ahead = " ".join(keys[at : min(at + 7, phrase.stop)]).lstrip("-+($€£")
            grouped = GROUPED.match(ahead) or re.match(r"\d+ \d/\d", ahead)
            at += 1 + (grouped[0].count(" ") if grouped else 0)
            yield tuple(range(start, at))

    def places_of(self, label: str) -> list[Place]:
        return [self._places[n] for n in self._by_text.get("".join(words_of_label(label)), ())]

    def values_of(self, key: str, is_in_a_list: bool) -> list[Place]:
        """The values of every label that is printed as the key's words."""
        if not any(map(str.isalpha, key)):
            return []
        text = "".join(words_of_label(key))
        numbers = self._by_text.get(text, ())
        values = [place for number in numbers for place in self._values(number, is_in_a_list)]
        return values if numbers else self._by_start.get(text, [])

    def is_beside(self, key: str, seen: Place) -> bool:
        """Whether a value has its key as a label on its left, as in a form."""
        numbers = self._by_text.get("".join(words_of_label(key)), ())
        return any(seen[0] in place for number in numbers for place in self._beside(number))

    def sharing_a_word(self, words: set[str]) -> Iterator[tuple[set[str], list[Place]]]:
        """Yield the words and the values of each label that has one of these words."""
        for number in {n for word in words for n in self._by_word.get(word, ())[:_MAX_LABELS]}:
            label = _NO_PART_OF_A_LABEL.sub("", self._text(self._places[number]))
            yield set(words_of_label(label)), self._values(number, False)

    def _values(self, number: int, is_in_a_list: bool) -> list[Place]:
        beside, below = self._beside(number), self._below(number, is_in_a_list)
        # A label with a figure beside it has its value there. A column's heading has others.
        has_its_own = beside and (
            self._text(self._places[number]).endswith(":")
            or any(map(str.isdigit, self._text(beside[0])))
        )
        values = beside if has_its_own else beside[:1] * (not self._is_a_heading(number)) + below
        return [place for place in values if not self._text(place).endswith(":")]

    def phrase_around(self, seen: Place) -> tuple[Place, Place]:
        """The other words of a value's phrase, before and after it."""
        first, last = (self._places[self._number_of[at]] for at in (seen[0], seen[-1]))
        return tuple(at for at in first if at < seen[0]), tuple(at for at in last if at > seen[-1])

    def start_of_phrase(self, place: Place) -> int:
        return self._successors.phrases[self._successors.phrase_of[place[0]]].start

    def label_of(self, seen: Place) -> str:
        """What a value stands under in a table, or else beside or below."""
        number, word = self._number_of[seen[0]], self._index.words[seen[0]]
        if (
            word.cell
            and word.cell.row
            and (heading := self._headings.get((word.cell.table, word.cell.column)))
        ):
            return self._text(heading)
        row = self._by_row[word.page, word.line]
        before = [
            place
            for place in row
            if place[0] < self._places[number][0] and not is_number(self._text(place))
        ]
        own = tuple(at for at in self._places[number] if at < seen[0])[-_MAX_LABEL:]
        above = self._successors.down.before[self._places[number][0]]
        place = own or (
            before[-1] if before else self._places[self._number_of[above[0]]] if above else ()
        )
        return self._text(place[-_MAX_LABEL:]).rstrip(":")

    def phrases_in(self, row: tuple[int, int]) -> list[Place]:
        return self._by_row.get(row, [])

    def is_a_row_of_cells(self, row: tuple[int, int]) -> bool:
        places = self.phrases_in(row)
        return len(places) > 1 and not self._text(places[0]).endswith(":")

    def most_like(self, number: str) -> Place:
        places = {place: self._text(place) for own in self.amounts.values() for place in own}
        best = process.extractOne(number, places, scorer=fuzz.ratio, score_cutoff=_ALIKE)
        return best[2] if best else ()

    @cached_property
    def _headings(self) -> dict[tuple[tuple[int, int], int], Place]:
        """The first row of each table, if it has no figures."""
        rows = defaultdict(list)
        for place in self._places:
            if (cell := self._index.words[place[0]].cell) and cell.row == 0:
                rows[cell.table].append((cell.column, place))
        return {
            (table, column): place
            for table, row in rows.items()
            if len(row) > 1
            and not any(is_number(text := self._text(p)) or text.endswith(":") for _, p in row)
            for column, place in row
        }

    def _is_a_heading(self, number: int) -> bool:
        cell = self._index.words[self._places[number][0]].cell
        return bool(
            cell
            and cell.row == 0
            and (cell.table, cell.column) in self._headings
            and (cell.table, 2) in self._headings
        )

    def _beside(self, number: int) -> list[Place]:
        """What follows a label in its row: the next phrase, and any figures after that."""
        last, found = self._places[number][-1], list[Place]()
        words = self._index.words
        while following := [
            n
            for n in self._successors.across.after[last]
            if n > last
            and (
                words[last].gap_to(words[n]) < 1e9
                or (words[n].cell and words[n].line == words[last].line)
            )
        ]:
            place = self._places[self._number_of[following[0]]]
            if found and not is_number(self._text(place)) and len(self._text(found[-1])) > 3:
                break
            found.append(place)
            last = place[-1]
        return found

    def _below(self, number: int, is_in_a_list: bool) -> list[Place]:
        """The phrase under a label, or for the records of a list all the cells of its column."""
        label, words = self._places[number], self._index.words
        if (cell := words[label[0]].cell) and (is_in_a_list or self._is_a_heading(number)):
            return [
                place for place in self._columns[cell.table, cell.column] if place[0] > label[0]
            ]
        below = self._successors.below[self._successors.phrase_of[label[-1]]]
        return [self._places[self._number_of[self._successors.phrases[each][0]]] for each in below]

    @cached_property
    def _columns(self) -> dict[tuple[tuple[int, int], int], list[Place]]:
        columns = defaultdict(list)
        for place in self._places:
            if cell := self._index.words[place[0]].cell:
                columns[cell.table, cell.column].append(place)
        return columns

    def _text(self, place: Place) -> str:
        return text_of([self._index.words[at] for at in place])
