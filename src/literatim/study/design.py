"""Says which runs a plan calls for, given the finished ones, and what each is tested on."""

from collections.abc import Mapping

from literatim.study.benchmark import Benchmark
from literatim.study.plan import LS, Plan, Run, run_name
from literatim.study.record import MAIN, Finished


class Design:
    """A plan with its benchmarks: one for a split, or one for each size of a deal.

    Sizes are in images for each word. A split's is None.
    """

    def __init__(self, plan: Plan) -> None:
        self.plan = plan
        self.benchmarks: dict[int | None, Benchmark] = {}
        if not (deal := plan.deal):
            self.benchmarks[None] = Benchmark(plan.sets)
            return
        for size in sorted(set(deal.images_per_word)):
            words = max(round((plan.recipe.schedule.samples or 0) / size), 1)
            self.benchmarks[size] = Benchmark(plan.sets, words, deal.rendered_pairs)

    def fingerprints(self) -> dict[str, str]:
        """The fingerprint of every run that the plan might call for, by its name."""
        return {
            run.name: run.fingerprint(benchmark.fingerprint)
            for size, benchmark in self.benchmarks.items()
            for run in self.plan.runs(size)
        }

    def curve(self) -> list[Run]:
        """The runs that train at every size, model by model."""
        return [
            run
            for model in (self.plan.deal.curve if self.plan.deal else ())
            for size in self.benchmarks
            for run in self.plan.runs(size)
            if run.name == run_name(model, LS, size)
        ]

    def main_size(self, finished: Mapping[str, Finished]) -> int | None:
        """The size that the deal's rule picks, once the curve's first model has run at all."""
        if not (deal := self.plan.deal):
            return None
        distances = {}
        for size, benchmark in self.benchmarks.items():
            if not (run := finished.get(run_name(deal.curve[0], LS, size))):
                return None
            distances[size] = abs(benchmark.gap(run.outcomes[MAIN]) - deal.gap)
        return min(distances, key=distances.__getitem__)

    def runs(self, finished: Mapping[str, Finished]) -> list[Run]:
        """All that are known to be wanted: the curve's, and then those at the main size."""
        size = self.main_size(finished)
        main = self.plan.runs(size) if size in self.benchmarks else []
        return list({run.name: run for run in (*self.curve(), *main)}.values())

    def run_count(self) -> int:
        """How many runs there will be, whichever size is the main one."""
        shared = len({run.model for run in self.curve()})
        return len(self.plan.runs()) + shared * (len(self.benchmarks) - 1)
