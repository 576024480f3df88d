"""Which pages of a document are read, and how it is opened."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from numbers import Integral, Real
from typing import TypeAlias

from literatim.errors import OptionError

Pages: TypeAlias = str | int | Iterable[int]

_DPI_RANGE = (36, 1200)
_RANGE = re.compile(r"(\d{1,9})(-(\d{1,9})?)?")
_OPEN_END = 10**9


@dataclass(frozen=True)
class Paging:
    ranges: tuple[range, ...] = ()  # of page numbers; all pages, if there are none
    dpi: float | None = None
    password: str | None = field(default=None, repr=False)

    @classmethod
    def of(cls, pages: Pages | None, dpi: float | None, password: str | None) -> "Paging":
        """Check what a user has given."""
        low, high = _DPI_RANGE
        if dpi is not None and not (isinstance(dpi, Real) and low <= float(dpi) <= high):
            raise OptionError(f"dpi is a number from {low} to {high}, not {dpi!r}")
        if not isinstance(password, str | None):
            raise OptionError("password must be a string")
        return cls(() if pages is None else _ranges(pages), dpi and float(dpi), password)

    def wants(self, number: int) -> bool:
        return not self.ranges or any(number in each for each in self.ranges)

    def first_beyond(self, count: int) -> int | None:
        """A page that is asked for by its number, and that so many pages don't have."""
        named = (each.start if each.stop == _OPEN_END else each[-1] for each in self.ranges)
        return min((number for number in named if number > count), default=None)


def _ranges(pages: Pages) -> tuple[range, ...]:
    if isinstance(pages, range) and pages.step == 1:
        pages = f"{pages.start}-{pages.stop - 1}"
    parts = (
        [pages] if isinstance(pages, str | Integral) or not isinstance(pages, Iterable) else pages
    )
    text = re.sub(r"\s*[-–]\s*", "-", ",".join(map(str, parts)))
    found = [_RANGE.fullmatch(part) for part in re.findall(r"[^,;\s]+", text)]
    ranges = tuple(
        range(int(each[1]), int(each[3] or each[1]) + 1 if each[2] != "-" else _OPEN_END)
        for each in filter(None, found)
    )
    if not (found and all(found) and all(each and each.start for each in ranges)):
        raise OptionError(f"pages count from 1, as in 2-5 or 1,3,8-; not {text[:60]!r}")
    return ranges
