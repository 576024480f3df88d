"""A run's log, as JSON lines, and the picture of its learning curve."""

import io
import json
from collections.abc import Mapping
from pathlib import Path

from literatim._util.output import write_atomically

LOG, CURVE = "log.jsonl", "curve.png"
_SCORES = {
    "exact": "held-out crops, exact",
    "accuracy": "held-out crops, charset 36",
    "overlap": "held-out pages, overlap of cores",
    "words": "rendered words",
    "gap": "words minus near misses",
}


class Log:
    def __init__(self, run: Path, step: int) -> None:
        """Open a run's log, less the entries after `step`, which a kill took back."""
        self._run = run
        lines = (run / LOG).read_text().splitlines() if (run / LOG).exists() else []
        self._entries = [entry for entry in map(json.loads, lines) if entry["step"] <= step]

    def add(self, entry: Mapping[str, float]) -> None:
        self._entries.append({key: round(value, 3) for key, value in entry.items()})
        lines = "".join(json.dumps(each) + "\n" for each in self._entries)
        write_atomically(self._run / LOG, lines.encode())

    def draw(self) -> None:
        from matplotlib.figure import Figure

        figure = Figure(figsize=(9, 3.4), layout="constrained")
        losses, scores = figure.subplots(1, 2)
        losses.plot(*self._series("loss"), color="#555555")
        losses.set(xlabel="minutes", ylabel="loss", ylim=(0, None))
        for key, label in _SCORES.items():
            if (series := self._series(key))[0]:
                scores.plot(*series, "o-", markersize=3, label=label)
        scores.set(xlabel="minutes", ylabel="percent", xlim=losses.get_xlim())
        if scores.lines:
            scores.legend(frameon=False, fontsize="small")
        for axes in (losses, scores):
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.25)
        figure.savefig(picture := io.BytesIO(), format="png", metadata={"Software": None})
        write_atomically(self._run / CURVE, picture.getvalue())

    def _series(self, key: str) -> tuple[list[float], list[float]]:
        entries = [entry for entry in self._entries if key in entry]
        return [entry["seconds"] / 60 for entry in entries], [entry[key] for entry in entries]
