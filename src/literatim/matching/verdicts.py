"""Gives the verdict on a claim about a crop, or about the pages of an image."""

import json
import math
import operator
import re
import typing
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from literatim.errors import ClaimError, OptionError
from literatim.matching.claims import Claim, Markup
from literatim.matching.comparing import Comparer
from literatim.matching.document import PageWords, SeenWord
from literatim.matching.fields import FieldChecker, parse_json
from literatim.matching.findings import Finding, Mend, difference_at, mended, overall
from literatim.matching.locating import Index, Locator
from literatim.matching.markup import parse_claim, unfenced
from literatim.matching.passages import check_lines, unclaimed
from literatim.matching.scoring import ClaimScorer
from literatim.matching.strictness import Strictness
from literatim.recognition.crops import Score
from literatim.results import Difference, Field, Verification
from literatim.text.charset import UNKNOWN

MAX_CLAIM = 1_000_000  # characters
# Of `confidence_features`: a logistic regression, which benchmarks/verifying_pages.py fits.
CONFIDENCE_WEIGHTS = (4.51, 1.69, -4.46)
_OBJECT, _OBJECT_OR_LIST = re.compile(r"\s*\{\s*[\"']"), re.compile(r"\s*[{[][\s{[]*[\"']")
_MEANT_AS_JSON = re.compile(r"""[\s[]*\{\s*(["'])[^\n]*?\1\s*:.*[]}]\s*""", re.DOTALL)
_MAX_SCORED = 1000  # characters of a claim that a crop could hold


@dataclass(frozen=True)
class Rules:
    strictness: Strictness = field(default_factory=Strictness)
    is_complete: bool = False
    markup: Markup = "auto"

    def __post_init__(self) -> None:
        if self.markup not in (known := typing.get_args(Markup)):
            raise OptionError(f"markup is one of {', '.join(known)}, not {self.markup!r}")


class Document:
    """All that was read in an image. Any number of claims can be checked against it."""

    def __init__(self, pages: Sequence[PageWords]) -> None:
        self.pages, self._indexes = pages, dict[Strictness, Index]()
        self.words = [word for page in pages for word in page.words]
        self.text = "\n".join(page.text for page in pages if page.text)

    def index(self, strictness: Strictness) -> Index:
        if strictness not in self._indexes:
            self._indexes[strictness] = Index(self.words, strictness)
        return self._indexes[strictness]


def as_text(claim: object) -> str:
    """Check a claim. A mapping or a list becomes JSON."""
    if isinstance(claim, Mapping | list):
        try:
            claim = json.dumps(claim, ensure_ascii=False, indent=1, default=_as_json)
        except (TypeError, ValueError, RecursionError) as error:
            raise ClaimError(f"the fields to verify can't be written as JSON: {error}") from None
    if not isinstance(claim, str):
        raise ClaimError(f"the text to verify must be a string or a mapping, not {claim!r:.60}")
    if len(claim) > MAX_CLAIM:
        raise ClaimError(f"the text to verify is over the limit of {MAX_CLAIM:,} characters")
    return claim


def _as_json(value: object) -> object:
    if isinstance(value, Mapping):
        return dict(value)
    return float(value) if isinstance(value, typing.SupportsFloat) else str(value)


def verify(document: Document, text: str, rules: Rules, score: Score) -> Verification:
    is_crop = document.pages[0].is_crop
    parsed = as_fields(text, rules.markup, is_crop)
    if is_crop and parsed is None:
        return _verify_crop(document, text, rules.strictness, score)
    findings, comparer, fields, coverage = examine(document, text, parsed, rules, score)
    logit = sum(map(operator.mul, CONFIDENCE_WEIGHTS, confidence_features(findings)))
    unchecked = tuple(comparer.claim.unchecked)
    return _verification(
        text,
        document,
        findings,
        comparer.certainty / (1 + math.exp(-logit)),
        coverage,
        fields,
        unchecked,
    )


def examine(
    document: Document, text: str, parsed: object, rules: Rules, score: Score
) -> tuple[list[Finding], Comparer, dict[str, Field], float]:
    """Locate a claim and compare it. Gives the findings, the fields and the coverage."""
    index = document.index(rules.strictness)
    claim = parse_claim(text, rules.markup) if parsed is None else Claim(text, "json")
    comparer, locator = Comparer(claim, index, score, rules.is_complete), Locator(index)
    may_hide_text, fields = any(page.may_hide_text for page in document.pages), dict[str, Field]()
    if parsed is None:
        findings, located = check_lines(comparer, locator, may_hide_text)
    else:
        findings, fields = FieldChecker(comparer, locator, may_hide_text).check(
            unfenced(text), parsed
        )
        located = []
    if not (located or fields) and (index.words or text.strip()):  # nothing has been checked
        findings.append(Finding(difference_at(claim, (0, len(text)), (), "unsure"), 0.01))
    findings += unclaimed(comparer, locator.taken, located)
    worded = [at for at, key in enumerate(index.keys) if any(map(str.isalnum, key))]
    coverage = sum(at in locator.taken for at in worded) / len(worded) if worded else 1.0
    return findings, comparer, fields, coverage


def confidence_features(findings: Sequence[Finding]) -> tuple[float, ...]:
    """How much the differences speak against a claim, and whether any contradicts it."""
    counting = [each for each in findings if each.difference.counts]
    against = -sum(math.log(max(each.chance, 1e-9)) for each in counting)
    is_contradicted = any(each.difference.verdict == "contradicted" for each in counting)
    return 1.0, -math.log1p(against), float(is_contradicted)


def as_fields(text: str, markup: Markup, is_crop: bool = False) -> object:
    """The claim as parsed JSON, or None if it is no such. Of a crop, only an object is."""
    bare = unfenced(text)
    start = _OBJECT if is_crop else _OBJECT_OR_LIST
    if markup != "json" and not (markup == "auto" and start.match(bare)):
        return None
    try:
        return parse_json(bare)
    except ValueError as error:
        if markup == "auto" and (is_crop or not _MEANT_AS_JSON.fullmatch(bare)):
            return None
        raise ClaimError(
            f'the text to verify is no JSON: {error}. For plain text, pass markup "none"'
        ) from None


def _verify_crop(
    document: Document, claim: str, strictness: Strictness, score: Score
) -> Verification:
    """A crop must say the whole claim, and no more. Differences are of characters."""
    piece = document.pages[0].crop
    assert piece
    scorer = ClaimScorer(piece, score, strictness)
    seen, findings = (0, len(scorer.text)), []
    for edit in scorer.edits(claim, (0, min(len(claim), _MAX_SCORED)), seen):
        texts = claim[slice(*edit.claimed)], scorer.text[slice(*edit.seen)]
        polygon = piece.polygon_of(piece.place_of(*edit.seen))
        difference = Difference(*texts, *edit.claimed, edit.verdict, polygon)
        findings.append(Finding(difference, edit.chance, [Mend(*edit.claimed, texts[1])]))
    if not findings and (doubtful := [word for word in document.words if _is_doubtful(word)]):
        findings.append(
            Finding(difference_at(Claim(claim, "none"), (0, len(claim)), doubtful, "unsure"), 0.3)
        )
    chance = min((each.chance for each in findings), default=1)
    lacking = sum(
        len(each.difference.seen) for each in findings if each.difference.verdict == "contradicted"
    )
    coverage = 1 - lacking / max(len(scorer.text), 1)
    return _verification(
        claim,
        document,
        findings,
        chance if chance < 1 else scorer.certainty(seen),
        coverage,
        {},
        (),
    )


def _is_doubtful(word: SeenWord) -> bool:
    return word.is_struck or word.may_be_a_power


def _verification(
    claim: str,
    document: Document,
    findings: Sequence[Finding],
    confidence: float,
    coverage: float,
    fields: dict[str, Field],
    unchecked: tuple[tuple[int, int], ...],
) -> Verification:
    differences = sorted((each.difference for each in findings), key=lambda d: (d.start, d.end))
    verdict = overall(each.verdict for each in differences if each.counts)
    mends = (
        mend
        for difference, _, own in findings
        if difference.counts
        and difference.verdict == "contradicted"
        and UNKNOWN not in difference.seen
        for mend in own
    )
    corrected = mended(claim, mends)
    return Verification(
        claim,
        verdict,
        float(confidence),
        document.text,
        tuple(differences),
        corrected,
        coverage,
        fields,
        unchecked,
    )
