"""Turns the finished runs into the contents of the results file."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from literatim.metrics.bootstrap import interval, value
from literatim.study.benchmark import Benchmark
from literatim.study.design import Design
from literatim.study.findings import Spread, conclude, judge, settle, spread
from literatim.study.metrics import Figures, Scorer, figures_without_rs, row_figures
from literatim.study.plan import GROUPS, LS, RS, Plan, Run, run_name
from literatim.study.record import FORMAT_VERSION, MAIN, Finished

Scored = Mapping[str, Mapping[str, Figures]]  # by run, and then by way of reading


def summarise(design: Design, finished: Mapping[str, Finished]) -> dict[str, Any]:
    plan, size = design.plan, design.main_size(finished)
    scorers = {each: Scorer(benchmark) for each, benchmark in design.benchmarks.items()}

    def results(rendered: bool) -> dict[str, Any]:
        def score(runs: Iterable[Run]) -> Iterator[tuple[Run, dict[str, Figures]]]:
            for run in (run for run in runs if run.name in finished):
                scorer, outcomes = scorers[run.images_per_word], finished[run.name].outcomes
                yield run, {way: scorer.figures(each, rendered) for way, each in outcomes.items()}

        scored = {
            run_name(run.model, run.recipe.data.random_ratio): ways
            for run, ways in score(plan.runs(size))
        }
        deviations = spread(_repeats(plan, scored))
        tables = _tables(plan, scored, deviations)
        if plan.deal:
            tables["curve"] = [
                {
                    "name": run.model,
                    "images_per_word": run.images_per_word,
                    "vocabulary": len(design.benchmarks[run.images_per_word].vocabulary.words),
                    **_stated(ways[MAIN]),
                }
                for run, ways in score(design.curve())
            ]
        if again := {run.model: ways[MAIN] for run, ways in score(design.replication())}:
            tables["replication"] = _replication(again, deviations)
        return tables

    names = [run.name for run in design.runs(finished)]
    summary = {
        "format_version": FORMAT_VERSION,
        "samples": plan.recipe.schedule.samples,
        **(_counts(design.benchmarks[size]) if size in design.benchmarks else {}),
        "unfinished": [name for name in names if name not in finished],
        **results(rendered=False),
    }
    if deal := plan.deal:
        summary["deal"] = {"images_per_word": size, "gap": deal.gap}
        again = summary.get("replication")
        if deal.rendered_pairs:
            rendered = summary["rendered"] = {"pairs": deal.rendered_pairs, **results(True)}
            summary["findings"] = list(map(settle, summary["findings"], rendered.pop("findings")))
            if again:
                second = rendered["replication"].pop("findings")
                again["findings"] = list(map(settle, again["findings"], second))
        if again:
            again["images_per_word"] = deal.replication
            summary["findings"] = list(map(conclude, summary["findings"], again["findings"]))
    return summary | {"runs": {name: run.as_json() for name, run in sorted(finished.items())}}


def _counts(benchmark: Benchmark) -> dict[str, Any]:
    words = ~benchmark.codes & ~benchmark.rendered
    crops = {
        "iiit_in": words & benchmark.split & benchmark.known,
        "iiit_out": words & benchmark.split & ~benchmark.known,
        "in_vocabulary": words & benchmark.known,
        "all": words,
        "codes": benchmark.codes,
    }
    return {
        "vocabulary": len(benchmark.vocabulary.words),
        "crops": {name: int(marks.sum()) for name, marks in crops.items()},
    }


def _tables(plan: Plan, scored: Scored, deviations: Spread) -> dict[str, Any]:
    figures = {name: ways[MAIN] for name, ways in scored.items()}
    tables: dict[str, Any] = {key: [] for key in (*GROUPS, "decodings", "mixing")}
    for entry in plan.models:
        ls, rs = (scored.get(run_name(entry.name, ratio), {}) for ratio in (LS, RS))
        for way in (way for way in ls if way in rs):
            row = row_figures(ls[way], rs[way])
            name = entry.name if way == MAIN else f"{entry.name}: {way}"
            stated = {"name": name, **_stated(row), "ls": _stated(ls[way]), "rs": _stated(rs[way])}
            tables[entry.group if way == MAIN else "decodings"].append(stated)
            figures[name] = row
        for ratio in entry.ratios if entry.mixed else ():
            if mixed := figures.get(run_name(entry.name, ratio)):
                tables["mixing"].append({"name": entry.name, "ratio": ratio, **_stated(mixed)})
    tables["spread"] = {key: round(deviation, 2) for key, deviation in deviations.items()}
    return tables | {"findings": judge(figures, deviations)}


def _replication(after_ls: Mapping[str, Figures], deviations: Spread) -> dict[str, Any]:
    figures = {name: figures_without_rs(ls) for name, ls in after_ls.items()}
    return {
        "rows": [{"name": name, **_stated(ls)} for name, ls in after_ls.items()],
        "findings": judge(figures, deviations),
    }


def _repeats(plan: Plan, scored: Scored) -> list[Figures]:
    """The figures of the first model that the plan repeats, for each finished seed."""
    repeated = [entry.architecture for entry in plan.models if entry.group == "seeds"][:1]
    repeats = []
    for entry in (each for each in plan.models if each.architecture in repeated):
        ls, rs = (scored.get(run_name(entry.name, ratio), {}).get(MAIN) for ratio in (LS, RS))
        if ls and rs:
            repeats.append(row_figures(ls, rs) | {key: ls[key] for key in ("gap", "iiit")})
    return repeats


def _stated(figures: Figures) -> dict[str, Any]:
    intervals = {key: interval(draws) for key, draws in figures.items()}
    return {key: value(draws) for key, draws in figures.items()} | {"intervals": intervals}
