"""Checks the fields of a JSON claim: each value as a whole token, by its label and in its row."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple, TypeAlias

from rapidfuzz import fuzz

from literatim.matching.attribution import YEAR, Attribution
from literatim.matching.claims import Claim, ClaimLine, Span
from literatim.matching.comparing import Comparer, by_clarity
from literatim.matching.document import polygon_around
from literatim.matching.findings import Finding, Mend, difference_at, overall, text_of
from literatim.matching.labels import Labels, Place
from literatim.matching.locating import Locator, Stretch
from literatim.matching.value_forms import amounts_in, is_another_form, plain, spelt_like
from literatim.results import Field, Verdict

Row: TypeAlias = tuple[int, int]  # a page, and a line of it

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s,:\[\]{}"]+')
_CHARACTER = re.compile(r"(?:\\u[dD][89abAB]..)?\\u....|\\.|.", re.DOTALL)
_DERIVED = re.compile(r"\d{4}-\d\d-\d\d|[A-Z]{2,3}|0\.\d+")  # a date, a currency, a rate
_MAX_PLACES = 200
_TAKEN = (-1, -1)  # in place of a row that another record has


class _Object(list[tuple[str, object]]):
    """The members of a JSON object, in order and with any repeats."""


class _Value(NamedTuple):
    path: Sequence[str]
    key: str
    record: str | None  # the path of the object in a list that it belongs to
    span: Span
    value: object


class _Option(NamedTuple):
    """A place where a value may stand."""

    seen: Place
    stretch: Stretch | None = None  # of a string


def parse_json(source: str) -> object:
    """Raises `ValueError` for what is no JSON."""
    try:
        return json.loads(source, object_pairs_hook=_Object, parse_float=Decimal, parse_int=Decimal)
    except RecursionError:
        raise ValueError("it is nested too deeply") from None


def _values(
    node: object,
    tokens: Iterator[re.Match[str]],
    path: Sequence[str] = (),
    key: str = "",
    record: str | None = None,
) -> Iterator[_Value]:
    if isinstance(node, _Object):
        for name, member in node:
            next(tokens)
            yield from _values(member, tokens, (*path, name), name, record)
    elif isinstance(node, list):
        for number, member in enumerate(node):
            own = *path, str(number)
            is_a_row = bool(path) and record == ".".join(path)  # a list in a list
            row = ".".join(own) if isinstance(member, list) else record if is_a_row else None
            yield from _values(member, tokens, own, "" if is_a_row else key, row)
    else:
        yield _Value(path, key, record, next(tokens).span(), node)


@dataclass
class FieldChecker:
    comparer: Comparer
    locator: Locator
    may_hide_text: bool

    def check(self, source: str, parsed: object) -> tuple[list[Finding], dict[str, Field]]:
        self._labels, self._rows = Labels(self.comparer.index), set[Row]()
        self._attribution = Attribution(self.comparer.index, self._labels)
        values = list(_values(parsed, _TOKEN.finditer(source)))
        self.comparer.claim.unchecked += [
            v.span for v in values if isinstance(v.value, bool | float)
        ]
        checked = (
            v
            for v in values
            if isinstance(v.value, Decimal) or (isinstance(v.value, str) and self._line(v).words)
        )
        findings, fields = [], {}
        for record, group in itertools.groupby(checked, lambda each: each.record):
            own = list(group)
            options = list(map(self._options, own))
            is_a_record = bool(record) and len(own) > 1
            row = self._row_of(own, options) if is_a_record else None
            for value, places in zip(own, options, strict=True):
                found, seen = self._check(value, places, row, is_a_record)
                findings += found
                fields[".".join(value.path)] = self._field(found, seen, value.span)
                self.locator.taken.update(seen)
        return findings, fields

    def _field(self, findings: Sequence[Finding], seen: Place, span: Span) -> Field:
        words = [self.comparer.index.words[at] for at in seen]
        verdict = overall(each.difference.verdict for each in findings)
        if not words:
            return Field(verdict, "", "", None, 1, *span)
        return Field(
            verdict,
            text_of(words),
            self._labels.label_of(seen),
            polygon_around(words),
            words[0].page,
            *span,
        )

    def _line(self, value: _Value) -> ClaimLine:
        """A string's words, each in its place between the quotes."""
        source, (start, end) = self.comparer.claim.source, value.span
        own = Claim(source, "json")
        own.new_line()
        for each in _CHARACTER.finditer(source, start + 1, end - 1):
            own.add_spelt(
                json.loads(f'"{each[0]}"') if len(each[0]) > 1 else each[0], [each.span()]
            )
        key_of = self.comparer.index.strictness.key_of
        return ClaimLine([word for word in own.lines[0].words if key_of(word.text)])

    def _options(self, value: _Value) -> list[_Option]:
        """The places that hold a value exactly."""
        if isinstance(value.value, Decimal):
            places = self._labels.amounts.get(value.value, [])
            free = (place for place in places if place[0] not in self.locator.taken)
            return [
                _Option(place)
                for place in [*itertools.islice(free, _MAX_PLACES), *places[:_MAX_PLACES]]
            ]
        line = self._line(value)
        stretches = (s for s in self._stretches(line) if s.claimed == range(len(line.words)))
        return [_Option(tuple(s.seen), s) for s in stretches if self.comparer.is_exact(line, s)]

    def _stretches(self, line: ClaimLine) -> Iterator[Stretch]:
        keys = [self.comparer.index.strictness.key_of(word.text) for word in line.words]
        return self.locator.candidates(keys, range(len(keys)))

    def _row_of(self, values: Sequence[_Value], options: Sequence[list[_Option]]) -> Row | None:
        """The row in which most fields of a record stand, unless records are not set in rows."""
        words, votes = self.comparer.index.words, Counter[Row]()
        for value, own in zip(values, options, strict=True):
            rows = {(words[o.seen[0]].page, words[o.seen[0]].line) for o in own}
            weight = (1.2 if isinstance(value.value, str) else 1) + 0.1 / max(len(rows), 1)
            weight -= 0.3 * bool(YEAR.fullmatch(str(value.value)))  # which may head a column
            votes.update({row: weight - 0.15 * (row in self._rows) for row in rows})
        if not votes:
            return None
        row = max(sorted(votes), key=votes.__getitem__)
        if votes[row] < 2 and not self._labels.is_a_row_of_cells(row):
            return None
        if row in self._rows:
            return _TAKEN
        self._rows.add(row)
        return row

    def _check(
        self, value: _Value, options: list[_Option], row: Row | None, is_a_record: bool
    ) -> tuple[list[Finding], Place]:
        labelled = self._labels.values_of(value.key, bool(value.record))
        allowed = self._in_its_row(labelled, row) if row else labelled
        inside = {at for place in allowed for at in place}
        fitting = [o for o in options if o.seen[0] in inside or not (labelled or row)]
        if fitting:
            is_loose = is_a_record and not (row or labelled)  # nothing ties it to its record
            doubts = {o: is_loose or self._is_in_doubt(value, o, labelled, row) for o in fitting}
            option = min(fitting, key=lambda o: (doubts[o], o.seen[0] in self.locator.taken))
            return self._found(value, option, doubts[option]), option.seen
        if row and (near := next((o for o in options if self._may_be_of(row, o.seen)), None)):
            return self._found(value, near, True), near.seen
        named = {at for place in labelled for at in place}
        own = next((o for o in options if o.seen[0] in named), None)
        is_free = own and own.seen[0] not in self.locator.taken and named.isdisjoint(inside)
        is_in_a_form = own and row and self._labels.is_beside(value.key, own.seen)
        if own and is_free and (inside or row == _TAKEN or is_in_a_form):
            return self._found(value, own, True), own.seen  # the record may fill several rows
        free = [place for place in allowed if place[0] not in self.locator.taken] or allowed
        if place := max(free, key=lambda each: self._likeness(value, each), default=None):
            return [self._against(value, place, bool(options), place[0] in named)], place
        return self._unlabelled(value, has_no_room=bool(row))

    def _in_its_row(self, labelled: list[Place], row: Row) -> list[Place]:
        """A row's phrases. Where the key heads a column, just that cell, which may be empty."""
        words, in_row = self.comparer.index.words, self._labels.phrases_in(row)
        tables = {cell.table for place in in_row if (cell := words[place[0]].cell)}
        columns = {
            cell.column
            for place in labelled
            if (cell := words[place[0]].cell) and cell.table in tables
        }
        own = [place for place in labelled if place in in_row]
        return own if own or len(columns) == 1 else in_row

    def _is_in_doubt(
        self, value: _Value, option: _Option, labelled: list[Place], row: Row | None
    ) -> bool:
        attribution, seen = self._attribution, option.seen
        is_whole_value = any(place[0] == seen[0] and place[-1] <= seen[-1] for place in labelled)
        if not is_whole_value and attribution.is_a_piece(value.value, seen, bool(labelled or row)):
            return True
        if isinstance(value.value, Decimal) and attribution.is_a_piece(value.value, seen, False):
            return True
        is_named = any(seen[0] in place for place in labelled)
        is_misnamed = not is_named and attribution.has_a_better_label(value.key, seen)
        return is_misnamed or attribution.is_outside(value.path, seen)

    def _may_be_of(self, row: Row, seen: Place) -> bool:
        """Whether a value heads a row's column, or is all of the next line above or below it."""
        word = self.comparer.index.words[seen[0]]
        is_alone = len(self._labels.phrases_in((word.page, word.line))) == 1
        is_next = word.page == row[0] and abs(word.line - row[1]) == 1
        return (is_next and is_alone) or self._attribution.is_in_a_heading_over(seen, row)

    def _found(self, value: _Value, option: _Option, is_in_doubt: bool) -> list[Finding]:
        if option.stretch and not is_in_doubt:
            return list(self.comparer.compare(self._line(value), [option.stretch]))
        seen = [self.comparer.index.words[at] for at in option.seen]
        doubt = Finding(difference_at(self.comparer.claim, value.span, seen, "unsure"), 0.3)
        return [doubt] * (is_in_doubt or self.comparer.doubts(seen))

    def _likeness(self, value: _Value, place: Place) -> float:
        text = text_of([self.comparer.index.words[at] for at in place])
        is_same_kind = any(map(str.isdigit, text)) == any(map(str.isdigit, str(value.value)))
        return fuzz.ratio(str(value.value), text) + 50 * is_same_kind

    def _against(
        self, value: _Value, place: Place, is_elsewhere: bool, is_labelled: bool = False
    ) -> Finding:
        """Weigh a value against the other one that stands in its place."""
        claim, seen = self.comparer.claim, [self.comparer.index.words[at] for at in place]
        text, claimed = text_of(seen), " ".join(str(value.value).split())
        written = json.dumps(text, ensure_ascii=False)
        if isinstance(value.value, Decimal) and (amounts := amounts_in(text)):
            written = max(map(plain, sorted(amounts)), key=lambda each: fuzz.ratio(each, claimed))
            claimed = spelt_like(value.value, text)
        verdict, chance = self.comparer.judge(claimed, seen)
        if verdict == "confirmed" or (is_elsewhere and verdict == "unsure"):
            verdict, chance = by_clarity(seen)
        is_same_kind = any(map(str.isdigit, text)) == any(map(str.isdigit, claimed))
        if is_another_form(value.value, text) or (is_elsewhere and not is_same_kind):
            verdict, chance = "unsure", 0.5
        # Without a label, only a near miss shows that this is the value which was meant.
        is_meant = is_same_kind and (is_labelled or fuzz.ratio(claimed, text) > 50)
        mends = [Mend(*value.span, written)] * is_meant
        return Finding(difference_at(claim, value.span, seen, verdict), chance, mends)

    def _unlabelled(self, value: _Value, has_no_room: bool) -> tuple[list[Finding], Place]:
        """A value that stands nowhere as it is. Something like it may."""
        share = value.value if isinstance(value.value, Decimal) else Decimal(0)
        is_a_rate = 0 < share < 1 and 100 * share in self._labels.amounts
        if isinstance(value.value, str) and not has_no_room and not _DERIVED.fullmatch(value.value):
            line = self._line(value)
            keys = [self.comparer.index.strictness.key_of(word.text) for word in line.words]
            stretches = self.locator.locate(keys)
            if sum(len(each.claimed) for each in stretches) == len(keys):
                return list(self.comparer.compare(line, stretches)), tuple(
                    at for s in stretches for at in s.seen
                )
        elif not (has_no_room or is_a_rate) and (place := self._labels.most_like(str(value.value))):
            return [self._against(value, place, is_elsewhere=False)], place
        words = self.comparer.index.words
        text = str(value.value)
        is_unclear = any(not w.is_clear and abs(len(w.text) - len(text)) < 3 for w in words)
        # A model writes these for what the page leaves empty, or shows as a sign.
        is_derived = value.value == 0 or (not has_no_room and _DERIVED.fullmatch(text))
        may_be_there = is_derived or (
            not has_no_room and (self.may_hide_text or is_unclear or not words)
        )
        verdict: Verdict = "unsure" if may_be_there else "contradicted"
        difference = difference_at(self.comparer.claim, value.span, (), verdict)
        return [Finding(difference, 0.2 if may_be_there else 1e-3, [Mend(*value.span, "null")])], ()
