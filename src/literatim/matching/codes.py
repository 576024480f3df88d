"""The codes that `find` knows by name: the pattern of each, and its check digits."""

import itertools
import re
from collections import defaultdict
from collections.abc import Callable
from typing import Literal, NamedTuple, TypeAlias

from literatim.errors import OptionError

CodeName: TypeAlias = Literal["iban", "isbn", "ean", "container", "vin", "mrz"]

_VIN_WEIGHTS = (8, 7, 6, 5, 4, 3, 2, 10, 0, 9, 8, 7, 6, 5, 4, 3, 2)
_VIN_VALUES = str.maketrans("ABCDEFGHJKLMNPRSTUVWXYZ", "12345678123457923456789")
# For the kinds of an account's characters, as the IBAN registry gives them, its pattern.
_ACCOUNTS = {"n+": r"\d{11,30}", "a{4}n+": r"[A-Z]{4}\d{7,26}", ".+": r"[A-Z\d]{11,30}"}
_ISBN_LABEL = r"(ISBN|Isbn|isbn)(-?10|No\.)?:?"


class Code(NamedTuple):
    pattern: str
    check: Callable[[str], object]
    spell: Callable[[str], str] = str
    grouping: str = ""


def code_named(name: str) -> Code:
    from stdnum import ean, iban, isbn, iso6346

    def bare_isbn(text: str) -> str:
        return _bare(text)[-13 if text[0].isdigit() else -10 :]

    def is_an_isbn(text: str) -> bool:
        is_a_piece = len(bare := bare_isbn(text)) == 10 and bare.startswith(("978", "979"))
        return isbn.is_valid(bare) and not is_a_piece

    codes = {
        "iban": Code(_iban_pattern(), lambda text: iban.is_valid(text, check_country=False)),
        # One number of ten digits in eleven passes by chance, so the old form needs its label.
        "isbn": Code(
            rf"97[89](-?\d){{10}}|{_ISBN_LABEL}(\d-?){{9}}[\dX]",
            is_an_isbn,
            bare_isbn,
        ),
        "ean": Code(r"\d{13}", ean.is_valid, grouping=r"\S ?\S{6} ?\S{6}"),
        "container": Code(
            r"[A-Z]{3}[UJZ]-?\d{6}[-/]?\d", lambda text: iso6346.is_valid(_bare(text)), _bare
        ),
        "vin": Code(r"[A-HJ-NPR-Z\d]{8}[\dX][A-HJ-NPR-Z\d]{4}\d{4}", _is_a_vin),
        "mrz": Code(
            r"P[A-Z<]{43}|[A-Z\d<]{9}\d[A-Z<]{3}\d{7}[MFX<]\d{7}[A-Z\d<]{14}[\d<]\d",
            _is_of_a_passport,
        ),
    }
    if (key := str(name).lower()) not in codes:
        raise OptionError(f"code is one of {', '.join(codes)}, not {name!r}")
    return codes[key]


def _bare(text: str) -> str:
    return re.sub("[-/]", "", text)


def _iban_pattern() -> str:
    """Most countries allow letters only in a bank's code, which settles O against 0 elsewhere."""
    from stdnum import numdb

    countries = defaultdict(list)
    for _, country, _, about, _ in numdb.get("iban").prefixes:
        kinds = "".join(int(n) * kind for n, kind in re.findall(r"(\d+)!(\w)", about["bban"]))
        rest = next(rest for form, rest in _ACCOUNTS.items() if re.fullmatch(form, kinds))
        countries[rest].append(country)
    return "|".join(rf"({'|'.join(own)})\d\d{rest}" for rest, own in countries.items())


def _is_a_vin(text: str) -> bool:
    values = map(int, text.translate(_VIN_VALUES))
    total = sum(value * weight for value, weight in zip(values, _VIN_WEIGHTS, strict=True))
    return text[8] == "0123456789X"[total % 11] and not text[:8].isdigit()


def _is_of_a_passport(line: str) -> bool:
    """Check a line of a passport by ICAO 9303. The first has names, and no check digits."""
    if not any(map(str.isdigit, line)):
        return bool(re.fullmatch(r"P.[A-Z<]{3}[A-Z]+(<<?[A-Z]+)*<*", line)) and "<<" in line
    fields = [line[:10], line[13:20], line[21:28], line[28:43]]
    return all(map(_ends_in_its_check_digit, [*fields, "".join(fields) + line[43]]))


def _ends_in_its_check_digit(field: str) -> bool:
    *values, last = (int(character, 36) for character in field.replace("<", "0"))
    return sum(v * w for v, w in zip(values, itertools.cycle((7, 3, 1)))) % 10 == last
