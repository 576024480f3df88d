"""An audit as JSON, and as one page with its curves and its autocorrections."""

import base64
import io
import itertools
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from literatim.auditing.key import IMAGES, Key
from literatim.auditing.measures import CONFIDENT, WORDS_READ, Result
from literatim.reports.pages import render_page

HEADINGS = {
    "words": "words",
    "near_misses": "near misses",
    "shuffled": "shuffled",
    "random": "random",
    "gap": "gap",
    "autocorrected": "autocorrected",
    "confidently": "confidently",
}
_COLOURS = {
    "words": "#1769aa",
    "near_misses": "#c8500a",
    "shuffled": "#2e7d32",
    "random": "#777777",
    "autocorrected": "#b0125a",
}
_GALLERY = 60


@dataclass(frozen=True)
class Audit:
    """How far each subject leans on words."""

    key: Key
    results: list[Result]
    max_autocorrection: float | None = None

    @property
    def subjects(self) -> list[dict[str, Any]]:
        """The figures of each subject, as in the JSON."""
        return [result.summary for result in self.results]

    @property
    def problems(self) -> list[str]:
        """Images that went unanswered, and rates above `max_autocorrection`."""
        problems, limit = [], self.max_autocorrection
        for subject in self.subjects:
            name, overall, images = subject["name"], subject["overall"], subject["images"]
            for reason, count in subject["unanswered"].items():
                problems.append(f"{name}: no answer for {count:,} of {images:,} images: {reason}")
            rate = overall["autocorrected"]["value"] if overall else 0
            if limit is not None and rate > limit:
                problems.append(
                    f"{name} autocorrects {rate:g}% of near misses; the limit is {limit:g}%"
                )
        return problems

    def to_dict(self) -> dict[str, Any]:
        key = self.key
        return {
            "sets": len(key.sets),
            "seed": key.seed,
            "language": key.language,
            "own_words": key.own_words,
            "fonts": sorted({each.font for each in key.sets}),
            "ladder": [asdict(step) for step in key.ladder],
            "subjects": self.subjects,
        }


def as_page(audit: Audit, folder: Path) -> bytes:
    return render_page(
        "audit.html",
        audit=audit.to_dict(),
        results=audit.results,
        example=audit.key.sets[0],
        images=folder / IMAGES,
        headings=HEADINGS,
        limits={"confident": CONFIDENT, "words": WORDS_READ, "gallery": _GALLERY},
        curves=_curves,
        numbered=enumerate,
        around_change=_around_change,
    )


def _around_change(text: str, other: str) -> tuple[str, str, str]:
    """`text` in three parts. The middle is where it differs from `other`, case aside."""

    def shared(one: str, two: str) -> int:
        pairs = zip(one, two, strict=False)
        return len(list(itertools.takewhile(lambda p: p[0].casefold() == p[1].casefold(), pairs)))

    start = shared(text, other)
    end = len(text) - shared(text[start:][::-1], other[start:][::-1])
    return text[:start], text[start:end], text[end:]


def _curves(steps: list[dict[str, Any] | None]) -> str:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(9, 3), layout="constrained")
    accuracy, reliance = figure.subplots(1, 2)
    known = {number: step for number, step in enumerate(steps) if step}
    for name, colour in _COLOURS.items():
        axes = reliance if name == "autocorrected" else accuracy
        values = [step[name]["value"] for step in known.values()]
        lows, highs = zip(*(step[name]["interval"] for step in known.values()), strict=True)
        axes.plot(list(known), values, "o-", color=colour, markersize=3, label=HEADINGS[name])
        axes.fill_between(list(known), lows, highs, color=colour, alpha=0.12, linewidth=0)
    accuracy.set(ylabel="read as written (%)", ylim=(0, 102))
    accuracy.legend(frameon=False, loc="lower left")
    reliance.set(ylabel="autocorrected (%)", ylim=(0, max(reliance.get_ylim()[1], 20)))
    reliance.locator_params("y", integer=True)
    for axes in (accuracy, reliance):
        axes.set(xlabel="step, from clear to barely legible", xticks=range(len(steps)))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(axis="y", alpha=0.25)
    figure.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None})
    return "data:image/svg+xml;base64," + base64.b64encode(picture.getvalue()).decode()
