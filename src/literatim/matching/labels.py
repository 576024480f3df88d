"""A document's labels, the values that stand beside or under them, and its amounts."""

import re
from collections import defaultdict
from collections.abc import Iterator
from decimal import Decimal
from functools import cached_property
from typing import TypeAlias

from rapidfuzz import fuzz, process

from literatim.matching.findings import text_of
from literatim.matching.locating import Index, core_of
from literatim.matching.numbers import GROUPED, values_of
from literatim.page.words import is_number

Place: TypeAlias = tuple[int, ...]  # words of the index

_MAX_LABEL = 6  # words
_ALIKE = 65  # percent
_NO_PART_OF_A_LABEL = re.compile(r"\(.*\)|[\d.,]+ ?%")


class Labels:
    def __init__(self, index: Index) -> None:
        self._index, self._successors = index, index.successors
        self._places: list[Place] = []  # the phrases, cut after each label that they hold
        self._number_of: dict[int, int] = {}
        self._by_text: dict[str, list[int]] = defaultdict(list)
        self._by_row: dict[tuple[int, int], list[Place]] = defaultdict(list)
        for place in self._cut():
            words = [index.words[at] for at in place]
            self._number_of |= dict.fromkeys(place, len(self._places))
            self._by_text[core_of(_NO_PART_OF_A_LABEL.sub("", text_of(words)))].append(
                len(self._places)
            )
            self._by_row[words[0].page, words[0].line].append(place)
            self._places.append(place)

    def _cut(self) -> Iterator[Place]:
        """Yield each cell whole, and each other phrase in its labels and values."""
        words, place = self._index.words, list[int]()
        for at, word in enumerate(words):
            if place:
                last = words[place[-1]]
                is_new = self._successors.phrase_of[at] != self._successors.phrase_of[at - 1]
                is_wordy = len(place) <= _MAX_LABEL and not any(map(str.isdigit, last.text))
                is_a_value = (
                    is_wordy and is_number(word.text) and last.text[-1].isalpha() and not word.cell
                )
                ends_a_value = (
                    is_number(last.text) and word.text[0].isupper() and word.text.endswith(":")
                )
                if (
                    (is_new and not (word.cell and word.cell == last.cell))
                    or last.text.endswith(":")
                    or (is_a_value and "%" not in word.text)
                    or ends_a_value
                ):
                    yield tuple(place)
                    place = []
            place.append(at)
        if place:
            yield tuple(place)

    @cached_property
    def amounts(self) -> dict[Decimal, list[Place]]:
        """Where each amount stands, whole: with its sign and all its groups."""
        amounts, keys = defaultdict(list), self._index.keys
        for phrase in self._successors.phrases:
            at = phrase.start
            while at < phrase.stop:
                start = at
                is_signed = (
                    keys[at] == "-"
                    and at + 1 < phrase.stop
                    and values_of(keys[at + 1])
                    and not (at > phrase.start and is_number(keys[at - 1]))
                )
                at += bool(is_signed)
                ahead = " ".join(keys[at : min(at + 7, phrase.stop)]).lstrip("-+($€£")
                grouped = GROUPED.match(ahead) or re.match(r"\d+ \d/\d", ahead)
                at += 1 + (grouped[0].count(" ") if grouped else 0)
                for amount in values_of(
                    "".join(keys[start:at]).rpartition(":")[2]
                    if not re.search(r"\d:", keys[start])
                    else ""
                ):
                    amounts[amount].append(tuple(range(start, at)))
        return amounts

    def values_of(self, key: str, is_in_a_list: bool) -> list[Place]:
        """The values of every label that is printed as the key's words."""
        values: list[Place] = []
        for number in self._by_text.get(core_of(key), ()) if any(map(str.isalpha, key)) else ():
            beside, below = self._beside(number), self._below(number, is_in_a_list)
            # A label with a figure beside it has its value there. A column's heading has others.
            has_its_own = beside and (
                self._text(self._places[number]).endswith(":")
                or any(map(str.isdigit, self._text(beside[0])))
            )
            values += (
                beside if has_its_own else beside[:1] * (not self._is_a_heading(number)) + below
            )
        return values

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
