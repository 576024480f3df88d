"""Verifies true and false claims about real pages, and the transcripts of real models."""

import html
import itertools
import random
import re
import string
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
import typer

from benchmarks.common import CORES, print_table
from benchmarks.documents import load_pages
from benchmarks.page_scores import words_of
from literatim import Reader, Verification
from literatim.errors import ClaimError
from literatim.imaging.pages import one_image
from literatim.matching.document import words_on
from literatim.matching.markup import parse_claim
from literatim.matching.verdicts import Document, Rules, confidence_features, examine, verify
from literatim.metrics.regression import logistic_regression
from literatim.options import resolve
from literatim.reader.pipeline import Mode

_PASSAGE, _A_PAGE = 10, 6  # words; passages of each kind
_NEGATIVE = re.compile(r"(?<![\w.,–-])[-−–](?=\d)")

Table = list[list[str]]


class Trial(NamedTuple):
    kind: str
    claim: str
    place: tuple[int, int] | None = None  # of what is false in it


def trials_on(page: dict, rng: random.Random) -> Iterator[Trial]:
    text = re.sub(r"(?<=[a-z])-\n(?=[a-z])", "", page["text"])
    paragraphs = [p.split() for p in text.split("\n\n") if "\t" not in p]
    passages = [p[at : at + _PASSAGE] for p in paragraphs for at in range(len(p) - _PASSAGE + 1)]
    for kind, edit in _EDITS.items() if passages else ():
        for words in rng.choices(passages, k=_A_PAGE * (3 if kind == "true passage" else 1)):
            at = rng.randrange(2, _PASSAGE - 2)
            claim = " ".join(edited := edit(list(words), at, passages, rng))
            start = len(" ".join(edited[: at - 1]))
            if kind == "true passage":
                yield Trial(kind, claim)
            elif words_of(claim) != words_of(" ".join(words)) and claim not in " ".join(
                text.split()
            ):
                end = len(claim) if kind == "word moved" else len(" ".join(edited[: at + 2]))
                yield Trial(kind, claim, (start, end))
    for line in [line for line in text.split("\n") if _NEGATIVE.search(line)][:_A_PAGE]:
        sign = rng.choice(list(_NEGATIVE.finditer(line)))
        yield Trial(
            "sign lost",
            line[: sign.start()] + line[sign.end() :],
            (sign.start() - 2, sign.end() + 1),
        )
    for table in page["tables"] or ():
        yield Trial("true table", as_markdown(table))
        for kind, _ in itertools.product(_TABLE_EDITS, range(3)):
            if false := _falsified(table, kind, rng):
                yield Trial(kind, *false)


def _changed(words: list[str], at: int, _: object, rng: random.Random) -> list[str]:
    word = words[at]
    if places := [n for n, character in enumerate(word) if character.isalnum()]:
        n = rng.choice(places)
        others = (string.digits if word[n].isdigit() else string.ascii_lowercase).replace(
            word[n].lower(), ""
        )
        words[at] = word[:n] + rng.choice(others) + word[n + 1 :]
    return words


def _moved(words: list[str], at: int, _: object, rng: random.Random) -> list[str]:
    words.insert(rng.randrange(at + 1, _PASSAGE), words.pop(at))
    return words


_EDITS: dict[str, Callable[[list[str], int, list[list[str]], random.Random], list[str]]] = {
    "true passage": lambda words, *_: words,
    "letter or digit changed": _changed,
    "word dropped": lambda words, at, *_: words[:at] + words[at + 1 :],
    "word inserted": lambda w, at, others, rng: [*w[:at], rng.choice(rng.choice(others)), *w[at:]],
    "word moved": _moved,
}
_TABLE_EDITS = ("cells exchanged", "row dropped", "row doubled", "cells run together")


def _falsified(table: Table, kind: str, rng: random.Random) -> tuple[str, tuple[int, int]] | None:
    """Edit a table's body. Gives it in Markdown, with the place of the rows concerned."""
    rows = [list(row) for row in table]
    body = [at for at, row in enumerate(rows) if at and sum(map(bool, map(words_of, row))) > 1]
    if len(body) < 2:
        return None
    at, other = rng.sample(body, 2)
    column = rng.choice([n for n, cell in enumerate(rows[at]) if words_of(cell)][1:])
    first, last = at, at
    if kind == "cells exchanged":
        if words_of(rows[at][column]) == words_of(rows[other][column]):
            return None
        rows[at][column], rows[other][column] = rows[other][column], rows[at][column]
        first, last = sorted((at, other))
    elif kind == "row dropped":
        del rows[at]
        first = at - 1
    elif kind == "row doubled":
        rows.insert(at, rows[at])
        last = at + 1
    elif rows[at][column - 1]:
        rows[at][column - 1 : column + 1] = rows[at][column - 1] + rows[at][column], ""
    else:
        return None
    return as_markdown(rows), (
        len(as_markdown(rows[:first])) if first else 0,
        len(as_markdown(rows[: last + 1])),
    )


def as_markdown(table: Table) -> str:
    lines = [f"| {' | '.join(re.sub(r'([|*_<$])', _escape, c) for c in row)} |\n" for row in table]
    return "".join([lines[0], "|" + " --- |" * len(table[0]) + "\n", *lines[1:]])


def _escape(match: re.Match[str]) -> str:
    return "\\" + match[0]


def _in_each_markup(table: Table) -> list[str]:
    rows = ("".join(f"<td>{html.escape(cell)}</td>" for cell in row) for row in table)
    as_html = "<table>" + "".join(f"<tr>{row}</tr>" for row in rows) + "</table>"
    return ["\n".join(map("\t".join, table)), as_markdown(table), as_html]


def _outcome(trial: Trial, check: Verification) -> str:
    against = (d for d in check.differences if d.counts and d.verdict == "contradicted")
    if check.verdict != "contradicted" or not trial.place:
        return check.verdict
    is_placed = any(d.start <= trial.place[1] and d.end >= trial.place[0] for d in against)
    return "contradicted" if is_placed else "elsewhere"


def _flags(truth: str, check: Verification) -> Counter[str]:
    """Count a transcript's wrong words, those of them that are flagged, and the false flags.

    A word is wrong if the truth has it beside neither of its neighbours.
    """
    true = words_of(truth.casefold())
    pairs, known, tally = set(itertools.pairwise(true)), set(true), Counter[str]()
    flagged = [d for d in check.differences if d.counts and d.claimed]
    wrong = []
    for line in parse_claim(check.claim, "auto").lines:
        own = [(word, part) for word in line.words for part in words_of(word.text.casefold())]
        for at, (word, part) in enumerate(own):
            beside = [(own[at - 1][1], part)] * bool(at) + [
                (part, each[1]) for each in own[at + 1 : at + 2]
            ]
            is_parted = word.text.endswith("-") or (
                at == 0 and any(t.endswith(part) for t in known)
            )
            if not is_parted and (
                pairs.isdisjoint(beside) if len(beside) == 2 else part not in known
            ):
                wrong.append(word)
    for word in wrong:
        own = {d.verdict for d in flagged if d.start < word.end and d.end > word.start}
        tally["wrong"] += 1
        tally["contradicted" if "contradicted" in own else "unsure" if own else "passed"] += 1
    for each in (
        d
        for d in flagged
        if d.verdict == "contradicted" and words_of(d.claimed) != words_of(d.seen)
    ):
        tally["flags"] += 1
        around = " ".join(words_of(check.claim[max(each.start - 12, 0) : each.end + 12])[1:-1])
        tally["false"] += bool(around) and around in " ".join(words_of(truth))
    return tally


def main(data: Path, part: str = "test", fit: bool = False, show: bool = False) -> None:
    """Choose settings with `--part dev`. `--fit` prints the weights, and `--show` the flags."""
    pages = load_pages(data, part)
    others = [
        page
        for name in ("dev", "test")
        if part == "test" and name != part
        for page in load_pages(data, name)
        if page["transcripts"]
    ]
    pipeline = Reader(threads=CORES).engine.pipeline(resolve(context=0), Mode.PAGE)
    sources = (one_image(page["image"]["bytes"]) for page in pages + others)
    documents = [Document([words]) for _, words in pipeline.stream(sources, words_on)]
    report(pages, others, documents, pipeline.crops.score, fit, show)


def report(
    pages: list[dict],
    others: list[dict],
    documents: Sequence[Document],
    score,
    fit: bool,
    show: bool,
) -> None:
    rng, outcomes, words, flags = random.Random(0), defaultdict(Counter), Counter(), Counter()
    confidences, features, same = [], [], []
    for number, (page, document) in enumerate(zip(pages + others, documents, strict=True)):

        def check(claim: str, document: Document = document, **rules: object) -> Verification:
            return verify(document, claim, Rules(**rules), score)

        for transcript in page["transcripts"] or ():
            try:
                result = check(transcript["text"])
            except ClaimError:
                result = check(transcript["text"], markup="markdown")
                flags["broken JSON, taken as Markdown"] += 1
            flags += _flags(page["text"], result) + Counter(["all"])
            if show:
                _show(f"{number} {transcript['engine']}", result)
        if number >= len(pages):
            continue
        for trial in trials_on(page, rng):
            outcomes[trial.kind][outcome := _outcome(trial, result := check(trial.claim))] += 1
            confidences.append((result.confidence, not trial.place))
            if fit:
                features.append(
                    confidence_features(examine(document, trial.claim, None, Rules(), score)[0])
                )
            if show and outcome == "confirmed" and trial.place:
                print(number, trial.kind, "CONFIRMED", trial.claim[slice(*trial.place)][:150])
        same += (
            len({check(t).verdict for t in _in_each_markup(own)}) == 1
            for own in page["tables"] or ()
        )
        whole = check(page["text"], is_complete=True, markup="none")
        words["all"] += len(page["text"].split())
        for each in (each for each in whole.differences if each.counts):
            words[each.verdict] += max(len(each.claimed.split()), len(each.seen.split()))
        if show:
            _show(f"{number} truth", whole)
    kinds = ("confirmed", "unsure", "contradicted", "elsewhere")
    print_table(
        ["claim", "count", *kinds[:3], "contradicted, but not in its place"],
        (
            [kind, own.total(), *(100 * own[k] / own.total() for k in kinds)]
            for kind, own in outcomes.items()
        ),
    )
    print(f"tables with one verdict in plain text, Markdown and HTML: {sum(same)} of {len(same)}")
    per_mille = {kind: f"{1000 * words[kind] / words['all']:.1f}" for kind in kinds[1:3]}
    print(f"words in 1,000 of whole true transcripts: {per_mille}")
    print(f"published transcripts: {dict(flags)}")
    chances, truth = np.array(confidences).T
    bins = [(chances * 10).astype(int).clip(0, 9) == n for n in range(10)]
    error = sum(abs((chances - truth)[own].sum()) for own in bins) / len(truth)
    print(f"expected calibration error: {100 * error:.1f}")
    if fit:
        weights = logistic_regression(np.array(features), truth)
        print(f"CONFIDENCE_WEIGHTS = {tuple(weights.round(2).tolist())}")


def _show(name: str, check: Verification) -> None:
    against = [d for d in check.differences if d.counts and d.verdict == "contradicted"]
    if against:
        print(name, " ¦ ".join(f"{d.claimed[:40]!r}>{d.seen[:40]!r}" for d in against[:10]))


if __name__ == "__main__":
    typer.run(main)
