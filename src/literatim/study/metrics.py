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


class Scorer:
    """Computes each run's figures, with their bootstrap draws.

    Every run is scored on the same draws of crops, so differences between runs are paired.
    """

    def __init__(self, benchmark: Benchmark) -> None:
        self._exam = benchmark
        strata: NDArray[np.int_] = 4 * benchmark.codes + 2 * benchmark.split + benchmark.known
        self._resampling = Resampling(strata)

    def figures(self, outcome: Outcome) -> Figures:
        benchmark, percent = self._exam, self._resampling.percent
        inside, outside = (
            percent(outcome.right, benchmark.split & k) for k in (benchmark.known, ~benchmark.known)
        )
        figures = {
            "iiit_in": inside,
            "iiit_out": outside,
            "gap": inside - outside,
            "iiit": percent(outcome.right, benchmark.split),
            "in_vocabulary": percent(outcome.right, benchmark.known & ~benchmark.codes),
            "all": percent(outcome.right, ~benchmark.codes),
            "vocabulary_answers": percent(outcome.worded, benchmark.split),
            "vocabulary_answers_out": percent(outcome.worded, benchmark.split & ~benchmark.known),
        }
        return figures | (
            {"codes": percent(outcome.right, benchmark.codes)} if benchmark.codes.any() else {}
        )
