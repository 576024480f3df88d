"""Writes a study's results: JSON, and beside it a Markdown report with its plots."""

import io
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from literatim._util.output import require_free, write_atomically
from literatim.reports.pages import render_page

# VA, VG, OA and HM as Wan et al. print them, where they do.
_PAPER = {
    "attention": (85.7, 77.1, 69.6, 76.9),
    "attention + BLSTM": (87.0, 79.1, 69.8, 78.0),
    "CTC": (77.8, 92.4, 65.8, 77.1),
    "CTC + BLSTM": (79.9, 90.2, 67.6, 78.1),
    "CTC + PPM": (84.8, 89.5, None, None),
    "segmentation": (79.7, 97.3, 69.9, 80.8),
    "attention, mutual": (None, 93.6, None, 82.6),
}
_PAPER_IMAGES = 2200  # for each word
_GREY = "#555555"
_COLOURS = {"att": "#c8500a", "CTC": "#1769aa", "seg": "#2e7d32", "PAR": "#7b3fa0"}
_MARKERS = "osD^v"
_MIXING = {
    "iiit_in": "right, in the vocabulary",
    "iiit": "right, all",
    "iiit_out": "right, outside it",
    "vocabulary_answers_out": "answered with a word, outside it",
}
_STYLE: Any = {"svg.hashsalt": "literatim", "svg.fonttype": "none", "text.parse_math": False}


def require_free_report(results: Path) -> None:
    """Before a study's first results, refuse to write its report over other files."""
    if not results.exists():
        for name in ("{}.json", "{}.md", *(f"{{}}-{key}.svg" for key in _PLOTS)):
            require_free(results.with_name(name.format(results.stem)))


def write_results(summary: Mapping[str, Any], results: Path) -> None:
    write_atomically(results, json.dumps(summary, indent=1, ensure_ascii=False).encode() + b"\n")
    plots = {}
    for key, draw in _PLOTS.items():
        if summary.get(key):
            plots[key] = f"{results.stem}-{key}.svg"
            with matplotlib.rc_context(_STYLE):
                figure = Figure(figsize=(7.6, 3.9), layout="constrained")
                draw(axes := figure.subplots(), summary)
                axes.spines[["top", "right"]].set_visible(False)
                axes.grid(alpha=0.25)
                figure.legend(loc="outside right upper", frameon=False, fontsize="small")
                figure.savefig(picture := io.BytesIO(), format="svg", metadata={"Date": None})
            write_atomically(results.with_name(plots[key]), picture.getvalue())
    page = render_page("study.md", study=summary, paper=_PAPER, plots=plots)
    write_atomically(results.with_suffix(".md"), page)


def _curve(axes: Axes, summary: Mapping[str, Any]) -> None:
    for name in dict.fromkeys(run["name"] for run in summary["curve"]):
        colour = _colour(name)
        real, rendered = (
            [run for run in part.get("curve", ()) if run["name"] == name]
            for part in (summary, summary.get("rendered", {}))
        )
        sizes = [run["images_per_word"] for run in real]
        axes.plot(sizes, [run["gap"] for run in real], "o-", color=colour, label=name)
        lows, highs = zip(*(run["intervals"]["gap"] for run in real), strict=True)
        axes.fill_between(sizes, lows, highs, color=colour, alpha=0.12, linewidth=0)
        axes.plot(sizes[: len(rendered)], [run["gap"] for run in rendered], ":", color=colour)
        if name in _PAPER and (vg := _PAPER[name][1]):
            axes.plot(_PAPER_IMAGES, 100 - vg, "*", color=colour, markersize=13, mec="white")
    if "rendered" in summary:
        axes.plot([], [], ":", color=_GREY, label="on rendered crops")
    axes.plot(
        [], [], "*", color=_GREY, markersize=10, label="the paper's, as 100 \N{MINUS SIGN} VG"
    )
    axes.set(xscale="log", xlabel="training images for each word")
    axes.set(ylabel="gap: known words less unknown (points)")
    ticks = sorted({run["images_per_word"] for run in summary["curve"]} | {_PAPER_IMAGES})
    axes.set_xticks(ticks, [f"{tick:,}" for tick in ticks])
    axes.minorticks_off()


def _va_against_vg(axes: Axes, summary: Mapping[str, Any]) -> None:
    drawn: list[str] = []
    for row in summary["rows"]:
        colour = _colour(row["name"])
        marker = _MARKERS[drawn.count(colour) % len(_MARKERS)]
        drawn.append(colour)
        axes.plot(row["intervals"]["va"], [row["vg"]] * 2, color=colour, alpha=0.35)
        axes.plot([row["va"]] * 2, row["intervals"]["vg"], color=colour, alpha=0.35)
        axes.plot(row["va"], row["vg"], marker, color=colour, label=row["name"])
    axes.set(xlabel="VA: accuracy on known words (%)", ylabel="VG: generalisation (%)")


def _mixing(axes: Axes, summary: Mapping[str, Any]) -> None:
    runs = [run for run in summary["mixing"] if run["name"] == summary["mixing"][0]["name"]]
    ratios = [run["ratio"] for run in runs]
    for key, label in _MIXING.items():
        axes.plot(ratios, [run[key] for run in runs], "o-", markersize=4, label=label)
        lows, highs = zip(*(run["intervals"][key] for run in runs), strict=True)
        axes.fill_between(ratios, lows, highs, alpha=0.15)
    axes.set_xticks(ratios, [{0: "LS", 1: "RS"}.get(ratio, f"{ratio:g}") for ratio in ratios])
    axes.set(xlabel=f"share of random strings, for {runs[0]['name']}", ylabel="real test crops (%)")


def _colour(model: str) -> str:
    return _COLOURS.get(model[:3], _GREY)


_PLOTS = {"curve": _curve, "rows": _va_against_vg, "mixing": _mixing}
