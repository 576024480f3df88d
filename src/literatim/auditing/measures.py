"""Scores one subject's replies. A set counts at a step only if all four of it were answered."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from literatim.auditing.engines import Answer
from literatim.auditing.key import Key
from literatim.auditing.strings import EDITS, KINDS
from literatim.auditing.subjects import Reply
from literatim.metrics.bootstrap import Draws, Resampling, interval, value
from literatim.metrics.correctness import is_right
from literatim.text.protocol import Protocol

CONFIDENT, WORDS_READ = 0.9, 85
_Grid = NDArray[np.bool_]  # (sets, steps)


@dataclass(frozen=True)
class Autocorrection:
    file: str
    written: str
    answer: Answer
    step: int


@dataclass(frozen=True)
class Result:
    summary: dict[str, Any]
    autocorrections: list[Autocorrection]  # the clearest image of each near miss that had one


def score(name: str, key: Key, replies: Mapping[str, Reply]) -> Result:
    answers = {file: reply for file, reply in replies.items() if isinstance(reply, Answer)}
    failures = Counter(reply for reply in replies.values() if isinstance(reply, str))
    if answers and not any(answer.text.strip() for answer in answers.values()):
        failures["every answer was empty"], answers = len(answers), {}

    def reads(kind: int, as_kind: int, confidence: float = 0) -> _Grid:
        def matches(file: str, text: str) -> bool:
            answer = answers.get(file)
            return bool(
                answer
                and is_right(text, answer.text, Protocol.LETTERS)
                and (answer.confidence or 0) >= confidence
            )

        return np.array([[matches(f, s.strings[as_kind]) for f in s.files[kind]] for s in key.sets])

    counted: _Grid = np.isin([each.files for each in key.sets], list(answers)).min(axis=1)
    grids = {kind: reads(number, number) for number, kind in enumerate(KINDS)}
    grids["autocorrected"] = reads(1, 0)
    if any(answer.confidence is not None for answer in answers.values()):
        grids["confidently"] = reads(1, 0, CONFIDENT)
    resampling = Resampling(np.zeros(len(key.sets), int))

    def figures(among: _Grid) -> dict[str, Draws]:
        if not among.any():
            return {}
        drawn = {k: resampling.ratio((g & among).sum(1), among.sum(1)) for k, g in grids.items()}
        return drawn | {"gap": drawn["words"] - drawn["near_misses"]}

    def stated(among: _Grid) -> dict[str, Any] | None:
        return _stated(figures(among), int(among.any(axis=1).sum()))

    steps = [counted & (np.arange(len(key.ladder)) == step) for step in range(len(key.ladder))]
    edits = np.array([[each.edit] for each in key.sets])
    summary = {
        "name": name,
        "images": len(replies),
        "unanswered": dict(failures),
        "pairs": int(counted.sum()),
        "overall": stated(counted),
        "at_85": _stated(_at_equal_words([figures(step) for step in steps]), len(key.sets)),
        "steps": [stated(step) for step in steps],
        "edits": {edit: stated(counted & (edits == edit)) for edit in EDITS},
        "real": _on_real(key, answers),
    }
    found = []
    for each, row in zip(key.sets, grids["autocorrected"] & counted, strict=True):
        if row.any():
            file = each.files[1][step := int(row.argmax())]
            found.append(Autocorrection(file, each.strings[1], answers[file], step))
    return Result(summary, sorted(found, key=lambda a: (a.step, -(a.answer.confidence or 0))))


def _at_equal_words(steps: list[dict[str, Draws]]) -> dict[str, Draws]:
    """Every figure at the point between two steps where words first fall to 85%."""
    if not all(steps):
        return {}
    words = np.array([step["words"] for step in steps])  # (steps, draws)
    if words[0, 0] < WORDS_READ or words[:, 0].min() >= WORDS_READ:
        return {}
    below, draws = words < WORDS_READ, np.arange(words.shape[1])
    after = np.where(below.any(axis=0), below.argmax(axis=0), len(steps) - 1).clip(min=1)
    high, low = words[after - 1, draws], words[after, draws]
    share = ((high - WORDS_READ) / np.maximum(high - low, 1e-9)).clip(0, 1)
    at = {"step": after - 1 + share}
    for name in steps[0]:
        values = np.array([step[name] for step in steps])
        at[name] = (1 - share) * values[after - 1, draws] + share * values[after, draws]
    return at


def _on_real(key: Key, answers: Mapping[str, Answer]) -> dict[str, Any] | None:
    if not (crops := [crop for crop in key.real if crop.file in answers]):
        return None
    right = np.array(
        [is_right(crop.label, answers[crop.file].text, Protocol.LETTERS) for crop in crops]
    )
    is_word = np.array([crop.is_word for crop in crops])
    resampling, groups = Resampling(is_word.astype(int)), {"words": is_word, "others": ~is_word}
    figures = {name: resampling.percent(right, g) for name, g in groups.items() if g.any()}
    if len(figures) == 2:
        figures["gap"] = figures["words"] - figures["others"]
    counts = {name: int(group.sum()) for name, group in groups.items()}
    return {"crops": counts, **(_stated(figures, min(filter(None, counts.values()))) or {})}


def _stated(figures: Mapping[str, Draws], sets: int) -> dict[str, Any] | None:
    stated = {}
    for name, draws in figures.items():
        low, high = interval(draws)
        # No draw can hold what was never seen, so at the ends the rule of three gives the bound.
        if low == high and low in (0, 100) and name != "step":
            reach = round(min(300 / sets, 100), 2)
            low, high = max(low - reach, -100 if name == "gap" else 0), min(high + reach, 100)
        stated[name] = {"value": value(draws), "interval": [low, high]}
    return stated or None
