"""What a set of loose labels leaves out, though its images may show it."""

import unicodedata
from collections.abc import Iterable
from enum import StrEnum
from typing import TypeAlias

_SEPARATORS = " -.·:"


class Omission(StrEnum):
    CASE = "case"
    PUNCTUATION = "punctuation"
    SPACES = "spaces"
    SEPARATORS = "separators"  # what stands between the groups of a plate or a code
    TRADEMARKS = "trademarks"
    SECOND_ROW = "second-row"


Omissions: TypeAlias = frozenset[Omission]
NONE: Omissions = frozenset()


def parse_omissions(names: Iterable[str]) -> Omissions:
    """Parse names of `Omission`, or raise `ValueError`."""
    names = [name.strip().lower() for name in names]
    if wrong := [name for name in names if name not in tuple(Omission)]:
        raise ValueError(f"labels can leave out {', '.join(Omission)}; not {wrong[0]!r}")
    return frozenset(map(Omission, names))


def loosen(text: str, omissions: Omissions) -> str:
    """Reduce `text` to what such labels do say. Each character becomes one character or none."""
    if not omissions:
        return text
    kept = (character for character in text if not _is_left_out(character, omissions))
    return "".join(map(_lower, kept) if Omission.CASE in omissions else kept)


def _is_left_out(character: str, omissions: Omissions) -> bool:
    return (
        (Omission.SPACES in omissions and character == " ")
        or (Omission.SEPARATORS in omissions and character in _SEPARATORS)
        or (Omission.TRADEMARKS in omissions and character in "®™")
        or (Omission.PUNCTUATION in omissions and unicodedata.category(character)[0] == "P")
    )


def _lower(character: str) -> str:
    """Put a character into lower case, with Turkish's two letters I as one."""
    return "i" if character in "İı" else character.lower()
