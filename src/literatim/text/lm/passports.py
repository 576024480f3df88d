"""A passport's machine-readable lines (ICAO 9303), whose form tells `O` from `0`.

In their type the two differ too little to be seen reliably.
"""

import re

_NAMES = re.compile(r"P[A-Z0<]{43}")
# The number; its check digit; the nationality; two dates, with the sex between them; the rest.
_NUMBERS = re.compile(
    r"([A-Z\d<]{9})([\dO])([A-Z0<]{3})([\dO]{7}[MFX<][\dO]{7})([A-Z\d<]{14})([\dO<][\dO])"
)
LENGTH = 44


def in_its_form(text: str) -> str:
    """Give each field of letters its `O`, and each field of digits its `0`. Other text stays."""
    if _NAMES.fullmatch(text) and "<<" in text:
        return text.replace("0", "O")
    if not (line := _NUMBERS.fullmatch(text)):
        return text
    number, check, nation, dates, rest, checks = line.groups()
    check, dates, checks = (field.replace("O", "0") for field in (check, dates, checks))
    return f"{number}{check}{nation.replace('0', 'O')}{dates}{rest}{checks}"
