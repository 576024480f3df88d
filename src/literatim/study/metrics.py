"""OA, VA, VG and HM, in percent, each with its bootstrap draws."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from literatim.metrics.bootstrap import Draws, Resampling
from literatim.study.benchmark import Exam, Outcome

Figures: TypeAlias = dict[str, Draws]


def generalisation(ls_gap: Draws, rs_gap: Draws) -> Draws:
    """The gap after RS is only the two groups' difference in difficulty, so it is taken off."""
    return 100 - (ls_gap - rs_gap)


def harmonic_mean(*values: Draws) -> Draws:
    with np.errstate(divide="ignore"):
        return len(values) / np.sum(1 / np.array(values), axis=0)


def row_figures(ls: Figures, rs: Figures) -> Figures:
    va, vg, oa = ls["in_vocabulary"], generalisation(ls["gap"], rs["gap"]), rs["all"]
    return {"va": va, "vg": vg, "oa": oa, "hm": harmonic_mean(va, vg, oa)}


class Scorer:
    """Every run is scored on the same draws of crops, so differences between runs are paired."""

    def __init__(self, exam: Exam) -> None:
        self._exam = exam
        strata: NDArray[np.int_] = 4 * exam.codes + 2 * exam.split + exam.known
        self._resampling = Resampling(strata)

    def figures(self, outcome: Outcome) -> Figures:
        exam, percent = self._exam, self._resampling.percent
        inside, outside = (
            percent(outcome.right, exam.split & k) for k in (exam.known, ~exam.known)
        )
        figures = {
            "iiit_in": inside,
            "iiit_out": outside,
            "gap": inside - outside,
            "iiit": percent(outcome.right, exam.split),
            "in_vocabulary": percent(outcome.right, exam.known & ~exam.codes),
            "all": percent(outcome.right, ~exam.codes),
            "vocabulary_answers": percent(outcome.worded, exam.split),
            "vocabulary_answers_out": percent(outcome.worded, exam.split & ~exam.known),
        }
        return figures | ({"codes": percent(outcome.right, exam.codes)} if exam.codes.any() else {})
