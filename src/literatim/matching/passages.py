"""Checks the lines of a claim against a document: locates each, and then compares it."""

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from literatim.matching.claims import FORMULA, ClaimLine
from literatim.matching.comparing import Comparer, by_clarity
from literatim.matching.document import SeenWord
from literatim.matching.findings import Finding, Mend, difference_at, escaped, replacing, text_of
from literatim.matching.locating import Locator, Stretch
from literatim.matching.table_checks import Located, cell_by_cell, check_tables
from literatim.results import Verdict

_MIN_REPEAT = 6  # characters; a shorter line may well be claimed twice


def check_lines(
    comparer: Comparer, locator: Locator, may_hide_text: bool
) -> tuple[list[Finding], list[Located]]:
    key_of, findings, located = comparer.index.strictness.key_of, list[Finding](), list[Located]()
    for whole in comparer.claim.lines:
        line = replace(whole, words=[word for word in whole.words if key_of(word.text)])
        keys = [key_of(word.text) for word in line.words]
        if set(keys) <= {FORMULA}:
            continue
        stretches = locator.locate(keys, may_go_down=line.table is None)
        is_exact = (
            len(stretches) == 1 and stretches[0].is_equal and len(stretches[0].claimed) == len(keys)
        )
        if line.table is not None and not is_exact and (cells := cell_by_cell(line, keys, locator)):
            stretches = cells
            findings += (each for cell in cells for each in comparer.compare(line, [cell]))
        elif is_exact and located and (twin := _twin_after(located[-1], stretches[0], comparer)):
            findings.append(
                _misplaced(line, twin, comparer, _is_a_repeat(line, stretches, locator))
            )
        elif _is_a_repeat(line, stretches, locator):
            findings.append(_repeated(line, stretches, comparer))
        else:
            findings += comparer.compare(line, stretches)
        locator.take(stretches)
        located.append(Located(line, stretches))
    findings += check_tables(located, comparer, locator.taken)
    findings += _placeless(located, comparer, locator, may_hide_text)
    return findings, located


def unclaimed(comparer: Comparer, taken: set[int], located: Sequence[Located]) -> Iterator[Finding]:
    """Yield what the page says besides. In a complete claim its clear words count."""
    claim, words = comparer.claim, comparer.index.words
    ends = {at: each.line for each in located for at in each.seen}
    beside_formulas = {
        at + step
        for each in located
        for word, at, step in (
            (0, min(each.seen, default=-9), -1),
            (-1, max(each.seen, default=-9), 1),
        )
        if each.line.words[word].text == FORMULA
    }
    has_display_math = any(all(w.text == FORMULA for w in line.words) for line in claim.lines)
    line = None
    for (is_taken, *_), group in itertools.groupby(
        range(len(words)), lambda at: (at in taken, words[at].page, words[at].line)
    ):
        own = list(group)
        if is_taken:
            line = ends.get(own[-1], line)
            continue
        seen = [words[at] for at in own]
        clear = [
            word
            for word in seen
            if word.is_clear and any(map(str.isalnum, word.text)) and not word.is_furniture
        ]
        is_prose = sum(word.text.isalpha() and len(word.text) > 3 for word in seen) > len(seen) / 3
        is_math = not beside_formulas.isdisjoint(own) or (has_display_math and not is_prose)
        counts = comparer.is_complete and bool(clear) and not is_math
        # A letter or two by themselves may be dirt, or a part of a picture.
        is_slight = len(text_of(clear)) < 3 and not any(word.cell for word in clear)
        verdict: Verdict = "contradicted" if counts and not is_slight else "unsure"
        is_same_line = own[0] - 1 in taken and words[own[0] - 1].line == seen[0].line
        at = (
            (line.words[-1].end if is_same_line or line.table is None else line.span[1])
            if line
            else 0
        )
        text = escaped(text_of(seen), claim, bool(line and line.is_html))
        added = f" {text}" if is_same_line else f"\n{text}" if line else f"{text}\n"
        yield Finding(
            difference_at(claim, (at, at), seen, verdict, counts=counts),
            0.3 if is_slight else 1e-3,
            [Mend(at, at, added)] * (claim.markup != "json"),
        )


def _twin_after(before: Located, stretch: Stretch, comparer: Comparer) -> list[SeenWord]:
    """In a form that is repeated, find the line that stands where the claim has this one.

    So the total of one invoice is not confirmed under the number of another.
    """
    words, count = comparer.index.words, len(stretch.seen)
    if not before.seen or before.line.table is not None or not count:
        return []
    first, after = stretch.seen[0], max(before.seen) + 1
    heads = [words[at] for at in before.seen], words[max(first - len(before.seen), 0) : first]
    lines = words[after : after + count], [words[at] for at in stretch.seen]
    forms = [{re.sub(r"[\d.,]*\d", "0", text_of(each)) for each in pair} for pair in (heads, lines)]
    differ = all(text_of(one) != text_of(other) for one, other in (heads, lines))
    are_alike = all(len(own) == 1 and re.search(r"[^\W\d]{3}", min(own)) for own in forms)
    return list(lines[0]) if differ and are_alike and forms[0] != forms[1] else []


def _misplaced(
    line: ClaimLine, twin: Sequence[SeenWord], comparer: Comparer, is_a_repeat: bool
) -> Finding:
    """Lines may come in any order, so only one that was claimed already is surely wrong."""
    span = line.words[0].start, line.words[-1].end
    verdict, chance = by_clarity(twin) if is_a_repeat else ("unsure", 0.1)
    mends = replacing(comparer.claim, line.words, text_of(twin), False)
    return Finding(difference_at(comparer.claim, span, twin, verdict), chance, mends)


def _is_a_repeat(line: ClaimLine, stretches: Sequence[Stretch], locator: Locator) -> bool:
    seen = [at for stretch in stretches for at in stretch.seen]
    is_long = len(line.words) > 1 and sum(len(word.text) for word in line.words) >= _MIN_REPEAT
    is_exact = all(stretch.is_equal for stretch in stretches)
    return (
        bool(seen)
        and (is_long or line.table is not None)
        and is_exact
        and locator.taken.issuperset(seen)
    )


def _repeated(line: ClaimLine, stretches: Sequence[Stretch], comparer: Comparer) -> Finding:
    claim, span = comparer.claim, (line.words[0].start, line.words[-1].end)
    near = [comparer.index.words[at] for at in stretches[0].seen]
    head = claim.source[: span[0]].removesuffix("\n").removesuffix("\r")
    gone = line.span if line.table is not None else (len(head), span[1])
    return Finding(difference_at(claim, span, (), "contradicted", near), 1e-3, [Mend(*gone, "")])


def _placeless(
    located: Sequence[Located], comparer: Comparer, locator: Locator, may_hide_text: bool
) -> Iterator[Finding]:
    """Words with no place are surely missing only if nothing unread or unclear could be them."""
    words = comparer.index.words
    unclear = sum(
        len(word.text) + 2
        for at, word in enumerate(words)
        if at not in locator.taken and not word.is_clear
    )
    for line, stretches in located:
        edges = [
            0,
            *(edge for s in stretches for edge in (s.claimed.start, s.claimed.stop)),
            len(line.words),
        ]
        for start, end in zip(edges[::2], edges[1::2], strict=True):
            if not (own := [word for word in line.words[start:end] if word.text != FORMULA]):
                continue
            length = sum(sum(map(str.isalnum, word.text)) for word in own)
            near = [words[at] for s in stretches if s.claimed.stop == start for at in s.seen[-1:]]
            may_be_there = (
                not words or 2 * unclear >= length or not length or (may_hide_text and not near)
            )
            verdict: Verdict = "unsure" if may_be_there else "contradicted"
            difference = difference_at(
                comparer.claim, (own[0].start, own[-1].end), (), verdict, near
            )
            # A cell keeps its text, which may be another column's.
            mends = [] if line.table is not None else replacing(comparer.claim, own, "", False)
            yield Finding(difference, 0.2 if may_be_there else 1e-3, mends)
