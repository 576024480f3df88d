"""What makes a number one whole, and what it is worth."""

import re
from collections import Counter
from collections.abc import Iterable
from decimal import Decimal

from literatim.text.charset import RAISED_DIGITS

_THOUSANDS = r"\d{1,3}(?: \d{3})+(?!\d)"
_BLOCKS = r"[A-Z\d]{4}(?: [A-Z\d]{4}){2,}(?: [A-Z\d]{1,3}\b)?|\d\d(?: \d\d){3,}(?!\d)"
# Digits in regular groups, as in 1 250 000 or an IBAN. Any other space between digits counts.
GROUPED = re.compile(rf"(?<![\w.,/])(?:{_BLOCKS}|{_THOUSANDS})")
# All of a number that is no digit: its sign, its separators, and a sign or percent after it.
INSIDE = re.compile(
    r"(?<=\d)[^\w\s]{1,2}(?=\d)|(?<![\w.,])[-+−–.,](?=[$€£¥]?[.,]?\d)|(?<=\d[eE])[-+−](?=\d)"
    r"|(?<=\d)[-−–%](?!\S)"
)
_DECIMAL = re.compile(r"\D{0,3}\d+(?:[.,]\d{3})*([.,])\d\d?\D{0,3}")
_RAISED = re.compile(f"[{RAISED_DIGITS}]+")
_LOWERED = str.maketrans(RAISED_DIGITS, "0123456789")
_AMOUNT = re.compile(
    r"(?P<open>\()?(?P<before>[-+])?(?:[A-Z]{0,3}[$€£¥₹₽₺₩₱]|[A-Z]{3}|#)?(?P<between>-)?"
    r"(?P<digits>[\d.,']*\d)(?P<after>-)?(?:[%$€£¥₹₽₺₩₱x×]|[A-Z]{3})?(?P<close>\))?[.,;:*]?"
)


def as_plain_digits(text: str, start: int, end: int) -> str:
    """Spell a raised digit plainly. A `^` keeps a run of them from the number before it."""
    plain = text[start:end].translate(_LOWERED)
    before = text[:start].removesuffix("-")
    if not (before[-1:].isdecimal() and (run := _RAISED.match(text, start))):
        return plain
    is_cents = len(run[0]) == 2 and re.search(r"[$€£¥]\d+$", text[max(start - 12, 0) : start])
    return ("." if is_cents else "^") + plain


def decimal_points_in(words: Iterable[str]) -> str:
    """The signs that a page may use for its decimals, by the numbers that leave no doubt."""
    found = Counter(each[1] for word in words if (each := _DECIMAL.fullmatch(word)))
    return "".join(found) if len(found) == 1 and found.total() > 2 else ".,"


def values_of(token: str, points: str = ".,") -> set[Decimal]:
    """What an amount may be worth. Where that is in doubt, one of `points` starts its decimals."""
    amount = _AMOUNT.fullmatch(token)
    if not amount:
        return set()
    is_negative = "-" in amount.group("before", "between", "after")
    signs = [-1] if is_negative else [1]
    if amount["open"] and amount["close"]:  # an accountant's minus, unless it is a plain count
        signs = [1, -1] if amount["digits"].isdigit() else [-1]
    values = {}
    for point, group in (".,", ",."):
        whole, _, fraction = amount["digits"].replace("'", group).partition(point)
        is_regular = re.fullmatch(rf"\d*|[1-9]\d{{0,2}}(\{group}\d\d)*(\{group}\d{{3}})+", whole)
        if is_regular and re.fullmatch(r"\d*", fraction):
            values[point] = Decimal(f"0{whole.replace(group, '')}.{fraction}0")
    likely = [value for point, value in values.items() if point in points] or values.values()
    return {sign * value for sign in signs for value in likely}
