"""Shows the differences that count, each in its row or sentence, and sums up the rest."""

import bisect
import re
from collections.abc import Iterator
from typing import NamedTuple

from literatim.results import Difference, Verification

_REACH = 70  # characters of the claim, to each side
_BREAK = re.compile(r"[\r\n]+|</?(?:tr|p|li|h\d)\b[^>]*>|(?<=[a-z]{2}[.!?]) (?=[A-Z])")
_CELLS, _TAG = re.compile(r"</t[dh]>\s*<t[dh]\b[^>]*>"), re.compile(r"</?(?:t[dh]|[bi]|br)\b[^>]*>")


class Excerpt(NamedTuple):
    before: str
    difference: Difference
    after: str


def excerpts_of(result: Verification) -> Iterator[Excerpt]:
    """What is contradicted comes first."""
    counting = (each for each in result.differences if each.counts)
    fields = list(result.fields.items())
    for each in sorted(counting, key=lambda each: each.verdict != "contradicted"):
        at = bisect.bisect(fields, each.start, key=lambda item: item[1].start) - 1
        if at >= 0 and each.end <= (field := fields[at][1]).end:
            head, tail = result.claim[field.start : each.start], result.claim[each.end : field.end]
            label = f" (labelled {field.label})" * bool(field.label)
            yield Excerpt(f"{fields[at][0]}: {head}", each, tail + label)
            continue
        if not each.claimed and result.claim[each.start - 1 : each.start] == "\n":
            yield Excerpt("", each, "")  # a whole row
            continue
        before = _BREAK.split(result.claim[max(each.start - _REACH, 0) : each.start])[-1]
        after = _BREAK.split(result.claim[each.end : each.end + _REACH])[0]
        yield Excerpt(
            "…" * (len(before) == _REACH) + _plain(before),
            each,
            _plain(after) + "…" * (len(after) == _REACH),
        )


def remarks_on(result: Verification) -> Iterator[str]:
    """Count what has no bearing on the verdict."""
    if words := sum(len(each.seen.split()) for each in result.differences if not each.counts):
        yield f"{words:,} more {'word' if words == 1 else 'words'} in the image, not claimed"
    if count := len(result.unchecked):
        kinds = "values that are true or false" if result.fields else "formulas, figures or boxes"
        yield f"not checked: {count:,} ({kinds})"


def _plain(text: str) -> str:
    return re.sub(r"\s+", " ", _TAG.sub(" ", _CELLS.sub(" | ", text)))
