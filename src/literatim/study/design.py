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

    def replication(self) -> list[Run]:
        """Every row's run on LS, at the size where the findings are judged a second time."""
        if not (size := self.plan.deal and self.plan.deal.replication):
            return []
        rows = {run_name(each.name, LS, size) for each in self.plan.models if each.group == "rows"}
        return [run for run in self.plan.runs(size) if run.name in rows]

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
        """All that are known to be wanted: those at the main size come once it is known."""
        return self._runs_with(self.main_size(finished))

    def run_count(self, finished: Mapping[str, Finished]) -> int:
        """How many runs there will be. Until the main size is known, the most there can be."""
        size = self.main_size(finished)
        return max(len(self._runs_with(each)) for each in ([size] if size else self.benchmarks))

    def _runs_with(self, main_size: int | None) -> list[Run]:
        main = self.plan.runs(main_size) if main_size in self.benchmarks else []
        return list({run.name: run for run in (*self.curve(), *main, *self.replication())}.values())
