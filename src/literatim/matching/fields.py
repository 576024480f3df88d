"""Checks the fields of a JSON claim: each value as a whole token, by its label and in its row."""

import itertools
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from rapidfuzz import fuzz

from literatim.matching.claims import Claim, ClaimLine, Span
from literatim.matching.comparing import Comparer, by_clarity
from literatim.matching.document import polygon_around
from literatim.matching.findings import Finding, Mend, difference_at, overall, text_of
from literatim.matching.labels import Labels, Place
from literatim.matching.locating import Locator, Stretch
from literatim.matching.numbers import values_of
from literatim.results import Field, Verdict

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[^\s,:\[\]{}"]+')
_CHARACTER = re.compile(r"(?:\\u[dD][89abAB]..)?\\u....|\\.|.", re.DOTALL)
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_MAX_PLACES = 200


class _Object(list[tuple[str, object]]):
    """The members of a JSON object, in order and with any repeats."""


class _Value(NamedTuple):
    path: str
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
            yield from _values(
                member, tokens, own, key, ".".join(own) if isinstance(member, list) else None
            )
    else:
        yield _Value(".".join(path), key, record, next(tokens).span(), node)


@dataclass
class FieldChecker:
    comparer: Comparer
    locator: Locator
    may_hide_text: bool

    def check(self, source: str, parsed: object) -> tuple[list[Finding], dict[str, Field]]:
        self._labels, self._rows = Labels(self.comparer.index), set[tuple[int, int]]()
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
            row = self._row_of(own, options) if record and len(own) > 1 else None
            for value, places in zip(own, options, strict=True):
                found, seen = self._check(value, places, row)
                findings += found
                fields[value.path] = self._field(found, seen)
                self.locator.taken.update(seen)
        return findings, fields

    def _field(self, findings: Sequence[Finding], seen: Place) -> Field:
        words = [self.comparer.index.words[at] for at in seen]
        verdict = overall(each.difference.verdict for each in findings)
        if not words:
            return Field(verdict, "", "", None, 1)
        return Field(
            verdict,
            text_of(words),
            self._labels.label_of(seen),
            polygon_around(words),
            words[0].page,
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

    def _row_of(
        self, values: Sequence[_Value], options: Sequence[list[_Option]]
    ) -> tuple[int, int] | None:
        """The row in which most fields of a record stand, unless records are not set in rows."""
        words, votes = self.comparer.index.words, Counter[tuple[int, int]]()
        for value, own in zip(values, options, strict=True):
            rows = {(words[o.seen[0]].page, words[o.seen[0]].line) for o in own}
            weight = (1.2 if isinstance(value.value, str) else 1) + 0.1 / max(len(rows), 1)
            votes.update({row: weight - 0.15 * (row in self._rows) for row in rows})
        if not votes:
            return None
        row = max(sorted(votes), key=votes.__getitem__)
        if votes[row] < 2 and not self._labels.is_a_row_of_cells(row):
            return None
        if row in self._rows:
            return -1, -1  # another record has it
        self._rows.add(row)
        return row

    def _check(
        self, value: _Value, options: list[_Option], row: tuple[int, int] | None
    ) -> tuple[list[Finding], Place]:
        words, labelled = (
            self.comparer.index.words,
            self._labels.values_of(value.key, bool(value.record)),
        )
        allowed = labelled
        if row:
            in_row = self._labels.phrases_in(row)
            allowed = [place for place in labelled if place in in_row] or in_row
        inside = {at for place in allowed for at in place}
        fitting = [o for o in options if o.seen[0] in inside or not (labelled or row)]
        if option := min(fitting, key=lambda o: o.seen[0] in self.locator.taken, default=None):
            if option.stretch:
                return list(self.comparer.compare(self._line(value), [option.stretch])), option.seen
            seen = [words[at] for at in option.seen]
            doubt = Finding(difference_at(self.comparer.claim, value.span, seen, "unsure"), 0.3)
            return [doubt] * self.comparer.doubts(seen), option.seen
        if allowed:
            free = [place for place in allowed if place[0] not in self.locator.taken] or allowed
            place = max(free, key=lambda each: self._likeness(value, each))
            return [self._against(value, place, is_elsewhere=bool(options))], place
        return self._unlabelled(value, is_doubled=bool(row))

    def _likeness(self, value: _Value, place: Place) -> float:
        text = text_of([self.comparer.index.words[at] for at in place])
        is_same_kind = any(map(str.isdigit, text)) == any(map(str.isdigit, str(value.value)))
        return fuzz.ratio(str(value.value), text) + 50 * is_same_kind

    def _against(self, value: _Value, place: Place, is_elsewhere: bool) -> Finding:
        """Weigh a value against the other one that stands in its place."""
        claim, seen = self.comparer.claim, [self.comparer.index.words[at] for at in place]
        text, written = text_of(seen), json.dumps(text_of(seen), ensure_ascii=False)
        claimed = " ".join(str(value.value).split())
        if isinstance(value.value, Decimal):
            amount = next(
                (each for each in (text.replace(" ", ""), *text.split()) if values_of(each)), ""
            )
            if amounts := values_of(amount):
                written = min(
                    (_plain(each) for each in amounts), key=lambda each: -fuzz.ratio(each, claimed)
                )
                claimed = _spelt_like(value.value, text)
        verdict, chance = self.comparer.judge(claimed, seen)
        if verdict == "confirmed" or (is_elsewhere and verdict == "unsure"):
            verdict, chance = by_clarity(seen)
        if _is_another_form(value.value, text):
            verdict, chance = "unsure", 0.5
        return Finding(
            difference_at(claim, value.span, seen, verdict), chance, [Mend(*value.span, written)]
        )

    def _unlabelled(self, value: _Value, is_doubled: bool) -> tuple[list[Finding], Place]:
        """A value that stands nowhere as it is. Something like it may."""
        if isinstance(value.value, str) and not is_doubled and not _ISO_DATE.fullmatch(value.value):
            line = self._line(value)
            keys = [self.comparer.index.strictness.key_of(word.text) for word in line.words]
            stretches = self.locator.locate(keys)
            if sum(len(each.claimed) for each in stretches) == len(keys):
                return list(self.comparer.compare(line, stretches)), tuple(
                    at for s in stretches for at in s.seen
                )
        elif not is_doubled and (place := self._labels.most_like(str(value.value))):
            return [self._against(value, place, is_elsewhere=False)], place
        words = self.comparer.index.words
        is_date = isinstance(value.value, str) and _ISO_DATE.fullmatch(value.value)
        is_unclear = any(
            not w.is_clear and abs(len(w.text) - len(str(value.value))) < 3 for w in words
        )
        may_be_there = not is_doubled and (self.may_hide_text or is_unclear or is_date or not words)
        verdict: Verdict = "unsure" if may_be_there else "contradicted"
        difference = difference_at(self.comparer.claim, value.span, (), verdict)
        return [Finding(difference, 0.2 if may_be_there else 1e-3, [Mend(*value.span, "null")])], ()


def _plain(amount: Decimal) -> str:
    return format(amount.normalize(), "f")


def _spelt_like(amount: Decimal, model: str) -> str:
    """Write an amount with the separators, decimals and signs that `model` has."""
    digits = re.search(r"\d(?:[\d.,' ]*\d)?", model)
    if not digits or not -30 < amount.adjusted() < 30:
        return str(amount)
    decimals = re.search(r"([.,])(\d{1,2}|\d{4,})$", digits[0])
    group = re.search(r"[.,' ](?=\d{3}(?!\d))", digits[0])
    places = max(len(decimals[2]) if decimals else 0, len(_plain(amount).partition(".")[2]))
    marks = {ord(","): group[0] if group else "", ord("."): decimals[1] if decimals else "."}
    before, after = model[: digits.start()], model[digits.end() :]
    if (amount < 0) != ("-" in before + after[:1] or "(" in before):
        before, after = (
            ("-" + before, after) if amount < 0 else (before.strip("-( "), after.strip("-)"))
        )
    return before + f"{abs(amount):,.{places}f}".translate(marks) + after


def _is_another_form(value: object, text: str) -> bool:
    """Whether an ISO date may be the date that the page writes in another way."""
    if not (isinstance(value, str) and _ISO_DATE.fullmatch(value)) or _ISO_DATE.search(text):
        return False
    year, month, day = map(int, value.split("-"))
    numbers = sorted(int(each) % 100 for each in re.findall(r"\d{1,4}", text))
    return numbers in (sorted((year % 100, month, day)), sorted((year % 100, day)))
