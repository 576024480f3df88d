"""Prints a verification as a word diff: [-claimed-]{+seen+}, and ? where that is not sure."""

import re

from literatim.cli.console import printable, say
from literatim.cli.formats import has_colour
from literatim.matching.excerpts import excerpts_of, remarks_on
from literatim.results import Difference, Verification

_COLOURS = {"confirmed": 32, "contradicted": 31, "unsure": 33}
_SHORT = 200  # characters of a claim that is printed whole, on one line


def print_verification(result: Verification, name: str | None) -> None:
    head = [*([printable(name)] if name else []), _painted(result.verdict, result.verdict)]
    has_pages = any(each.page > 1 for each in result.differences)
    is_short = len(result.claim) <= _SHORT and "\n" not in result.claim.strip()
    if result.fields:
        confirmed = sum(field.verdict == "confirmed" for field in result.fields.values())
        print(*head, f"{confirmed:,} of {len(result.fields):,} fields confirmed", sep="\t")
    elif is_short:
        print(*head, _whole(result), sep="\t")
    else:
        print(*head, _tally(result), sep="\t")
    if result.fields or not is_short:
        for before, each, after in excerpts_of(result):
            diff = (_plain(before) + _change(each) + _plain(after)).strip()
            print("", *[f"page {each.page}"] * has_pages, diff, sep="\t")
    for remark in remarks_on(result):
        say(remark)


def _tally(result: Verification) -> str:
    verdicts = [each.verdict for each in result.differences if each.counts]
    counts = (f"{verdicts.count(kind):,} {kind}" for kind in sorted(set(verdicts)))
    return ", ".join(counts) or "no differences"


def _whole(result: Verification) -> str:
    parts, at = [], 0
    for each in result.differences:
        if each.counts and each.start >= at:
            parts += [_plain(result.claim[at : each.start]), _change(each)]
            at = each.end
    return "".join([*parts, _plain(result.claim[at:])]).strip()


def _change(difference: Difference) -> str:
    old, new = _plain(difference.claimed), _plain(difference.seen)
    change = f"[{old}]" if old == new else f"[-{old}-]" * bool(old) + f"{{+{new}+}}" * bool(new)
    mark = "?" if difference.verdict == "unsure" else "(out of place)" * (old == new)
    return _painted(change + mark, difference.verdict)


def _painted(text: str, verdict: str) -> str:
    return f"\x1b[{_COLOURS[verdict]}m{text}\x1b[0m" if has_colour() else text


def _plain(text: str) -> str:
    return printable(re.sub(r"\r?\n|\t", " ", text))
