"""The paper's findings as margins that should be positive, and the verdict on each."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from literatim.metrics.bootstrap import DRAWS, Draws, interval, value
from literatim.study.metrics import Figures
from literatim.study.plan import LS, RS, run_name

HELD, NOT_HELD, UNDECIDED, NOT_RUN = "held", "not held", "undecided", "not run"
_LAYERS = ("attention", "CTC", "segmentation")
_CONTEXTS = (" + BLSTM", " + PPM")
_FLAT = 2.0  # points that still count as no gain

Get = Callable[[str, str], Draws]  # a figure of the model or run of that name
Claims = Iterator[tuple[str, Draws]]
Spread = dict[str, float]
Finding = dict[str, Any]


def _reliance(get: Get) -> Claims:
    for name in (layer + context for layer in _LAYERS for context in ("", *_CONTEXTS)):
        if name != "segmentation + BLSTM":
            yield f"{name}: the gap is wider after LS than after RS", 100 - get(name, "vg")


def _layers(get: Get) -> Claims:
    def mean(layer: str, figure: str) -> Draws:  # over the contexts that all three have
        return (get(layer, figure) + get(f"{layer} + PPM", figure)) / 2

    for figure, higher, lower in (
        ("va", "attention", "CTC"),
        ("va", "attention", "segmentation"),
        ("vg", "CTC", "attention"),
        ("vg", "segmentation", "attention"),
        ("vg", "segmentation", "CTC"),
        ("oa", "attention", "CTC"),
        ("oa", "segmentation", "CTC"),
    ):
        yield (
            f"{figure.upper()}: {higher} above {lower}",
            mean(higher, figure) - mean(lower, figure),
        )


def _context(get: Get) -> Claims:
    def gain(layer: str, figure: str) -> Draws:
        one, other = (get(layer + context, figure) for context in _CONTEXTS)
        return (one + other) / 2 - get(layer, figure)

    yield "context raises CTC's VA", gain("CTC", "va")
    yield "context lowers CTC's VG", -gain("CTC", "vg")
    for figure in ("va", "vg"):
        margin = abs(gain("CTC", figure)) - abs(gain("attention", figure))
        yield f"it moves attention's {figure.upper()} less than CTC's", margin


def _mixing(get: Get) -> Claims:
    def at(ratio: float, figure: str) -> Draws:
        return get(run_name("attention", ratio), figure)

    yield "the gap is narrower at 0.5 than on LS", at(LS, "gap") - at(0.5, "gap")
    yield f"0.75 gains under {_FLAT:g} points on 0.5", _FLAT - at(0.75, "iiit") + at(0.5, "iiit")
    yield "0.5 is more accurate than RS", at(0.5, "iiit") - at(RS, "iiit")


def _mutual(get: Get) -> Claims:
    for figure in ("vg", "hm"):
        margin = get("attention, mutual", figure) - get("attention", figure)
        yield f"{figure.upper()} rises", margin


def _permuted(get: Get) -> Claims:
    yield "VG rises", get("PARSeq, six orders", "vg") - get("PARSeq, left to right", "vg")


_FINDINGS = {
    "Every architecture reads in-vocabulary words better": _reliance,
    "Attention has the highest VA and the lowest VG, segmentation the highest VG, "
    "and CTC the lowest OA": _layers,
    "A context module raises CTC's VA and lowers its VG, and changes attention little": _context,
    "Random strings reduce reliance, with no gain past 0.5, and words are still needed": _mixing,
    "Mutual learning raises the attention model's VG and HM": _mutual,
    "Beyond the paper: permuted training reduces PARSeq's reliance": _permuted,
}


def spread(repeats: Sequence[Figures]) -> Spread:
    """The standard deviation of each figure, between runs that differ in their seed alone."""
    if len(repeats) < 2:
        return {}
    return {key: float(np.std([each[key][0] for each in repeats], ddof=1)) for key in repeats[0]}


def judge(figures: Mapping[str, Figures], deviations: Spread) -> list[Finding]:
    """Decide each claim from the draws of a difference.

    A claim is decided when its interval leaves out zero, with the spread between seeds added in.
    """
    rng = np.random.default_rng(0)
    luck = {name: np.append(0, rng.standard_normal(DRAWS)) for name in sorted(figures)}

    def get(name: str, figure: str) -> Draws:
        return figures[name][figure] + deviations.get(figure, 0) * luck[name]

    findings = []
    for finding, claims_of in _FINDINGS.items():
        try:
            claims = [_claim(text, margin) for text, margin in claims_of(get)]
        except KeyError:  # a run that it needs has not been made
            claims = []
        findings.append(_finding(finding, claims))
    return findings


def settle(real: Finding, rendered: Finding) -> Finding:
    """Let the rendered crops decide the claims that the real ones leave undecided."""
    claims = [
        first
        | {
            "verdict": (second if first["verdict"] == UNDECIDED else first)["verdict"],
            "real_verdict": first["verdict"],
            "rendered": {key: second[key] for key in ("margin", "interval", "verdict")},
        }
        for first, second in zip(real["claims"], rendered["claims"], strict=True)
    ]
    return _finding(real["finding"], claims) | {"real_verdict": real["verdict"]}


def conclude(main: Finding, replicated: Finding) -> Finding:
    """Let the replication decide a finding that the main size leaves undecided."""
    if main["verdict"] != UNDECIDED or replicated["verdict"] not in (HELD, NOT_HELD):
        return main
    return main | {"verdict": replicated["verdict"], "main_verdict": UNDECIDED}


def _finding(text: str, claims: list[dict[str, Any]]) -> Finding:
    verdicts = {claim["verdict"] for claim in claims}
    verdict = next((v for v in (NOT_HELD, UNDECIDED, HELD) if v in verdicts), NOT_RUN)
    return {"finding": text, "verdict": verdict, "claims": claims}


def _claim(text: str, margin: Draws) -> dict[str, Any]:
    low, high = interval(margin)
    verdict = HELD if low > 0 else NOT_HELD if high < 0 else UNDECIDED
    return {"claim": text, "margin": value(margin), "interval": [low, high], "verdict": verdict}
