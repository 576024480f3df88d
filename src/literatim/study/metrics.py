"""OA, VA, VG and HM, in percent, each with its bootstrap draws."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.metrics.bootstrap import Draws, Resampling
from literatim.study.benchmark import Benchmark, Outcome

Figures: TypeAlias = dict[str, Draws]


def generalisation(ls_gap: Draws, rs_gap: Draws) -> Draws:
    """Compute VG, the paper's vocabulary generalisation.

    The gap after RS is only the two groups' difference in difficulty, so it is taken off.
    """
    return 100 - (ls_gap - rs_gap)


def harmonic_mean(*values: Draws) -> Draws:
    with np.errstate(divide="ignore"):
        return len(values) / np.sum(1 / np.array(values), axis=0)


def row_figures(ls: Figures, rs: Figures) -> Figures:
    va, vg, oa = ls["in_vocabulary"], generalisation(ls["gap"], rs["gap"]), rs["all"]
    return {"va": va, "vg": vg, "oa": oa, "hm": harmonic_mean(va, vg, oa)}


def figures_without_rs(ls: Figures) -> Figures:
    """Compute VA and VG from LS alone. After a deal, the gap after RS is zero but for chance."""
    return {"va": ls["in_vocabulary"], "vg": 100 - ls["gap"]}


class Scorer:
    """Computes each run's figures, with their bootstrap draws.

    Every run is scored on the same draws, so differences between runs are paired. After a deal,
    pairs of words are drawn with all their crops, since chance chose words and not crops.
    """

    def __init__(self, benchmark: Benchmark) -> None:
        self._benchmark = benchmark
        strata: NDArray[np.int_] = 4 * benchmark.codes + 2 * benchmark.split
        if benchmark.clusters is None:
            strata += benchmark.known
        self._resampling = Resampling(strata, benchmark.clusters)

    def figures(self, outcome: Outcome, rendered: bool = False) -> Figures:
        """The figures on the real crops, or on the rendered ones."""
        benchmark, percent = self._benchmark, self._resampling.percent
        words = benchmark.rendered if rendered else ~benchmark.rendered & ~benchmark.codes
        split, known = benchmark.split & words, benchmark.known
        inside, outside = (percent(outcome.right, split & side) for side in (known, ~known))
        figures = {
            "iiit_in": inside,
            "iiit_out": outside,
            "gap": inside - outside,
            "iiit": percent(outcome.right, split),
            "in_vocabulary": percent(outcome.right, words & known),
            "all": percent(outcome.right, words),
            "vocabulary_answers": percent(outcome.worded, split),
            "vocabulary_answers_out": percent(outcome.worded, split & ~known),
        }
        if benchmark.codes.any() and not rendered:
            figures["codes"] = percent(outcome.right, benchmark.codes)
        return figures
