"""The forms in which a page and a JSON claim may write the same amount or date."""

import re
from collections import Counter
from decimal import Decimal

from literatim.matching.numbers import values_of

_DATE = re.compile(
    r"\d{1,4}([-/.])\d\d?\1\d{1,4}|\d\d?\w{0,2}\.?[ -][^\W\d]{3,}\.?(?:,?[ -]\d{2,4})?"
    r"|[^\W\d]{3,}\.? \d\d?\w{0,2}(?:,? \d{4})?"
)


def amounts_in(text: str) -> set[Decimal]:
    """What the first amount in a text may be worth. One in brackets is negative."""
    amounts = next(filter(None, map(values_of, (text.replace(" ", ""), *text.split()))), set())
    return {each for each in amounts if each < 0} or amounts


def plain(amount: Decimal) -> str:
    return format(amount.normalize(), "f")


def spelt_like(amount: Decimal, model: str) -> str:
    """Write an amount with the separators, decimals and signs that `model` has."""
    digits = re.search(r"\d(?:[\d.,' ]*\d)?", model)
    if not digits or not -30 < amount.adjusted() < 30:
        return str(amount)
    decimals = re.search(r"([.,])(\d{1,2}|\d{4,})$", digits[0])
    group = re.search(r"[.,' ](?=\d{3}(?!\d))", digits[0])
    places = max(len(decimals[2]) if decimals else 0, len(plain(amount).partition(".")[2]))
    marks = {ord(","): group[0] if group else "", ord("."): decimals[1] if decimals else "."}
    before, after = model[: digits.start()], model[digits.end() :]
    if (amount < 0) != ("-" in before + after[:1] or "(" in before):
        before, after = (
            ("-" + before, after) if amount < 0 else (before.strip("-( "), after.strip("-)"))
        )
    return before + f"{abs(amount):,.{places}f}".translate(marks) + after


def is_another_form(value: object, text: str) -> bool:
    """Whether a model may have made the value of this text: a bare amount, a rate or a date."""
    if isinstance(value, Decimal):
        return "%" in text and abs(value) < 100 and 100 * value in amounts_in(text)
    claimed = str(value)
    if re.fullmatch(r"-?\d+(\.\d+)?", claimed) and not text.isdecimal():
        return Decimal(claimed) in amounts_in(text)
    if not (_DATE.fullmatch(claimed) and _DATE.fullmatch(text)) or _shape(claimed) == _shape(text):
        return False
    fewer, more = sorted(map(_numbers, (claimed, text)), key=Counter.total)
    return fewer <= more


def _shape(date: str) -> str:
    return re.sub(r"[^\W\d]+", "a", re.sub(r"\d\d?", "0", date))


def _numbers(date: str) -> Counter[int]:
    return Counter(int(each) % 100 for each in re.findall(r"\d{1,4}", date))
