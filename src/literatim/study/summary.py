"""Turns the finished runs into the contents of the results file."""

from collections.abc import Mapping
from typing import Any

from literatim.metrics.bootstrap import interval, value
from literatim.study.benchmark import Benchmark
from literatim.study.findings import judge, spread
from literatim.study.metrics import Figures, Scorer, row_figures
from literatim.study.plan import GROUPS, LS, RS, Plan, run_name
from literatim.study.record import FORMAT_VERSION, MAIN, Finished


def summarise(plan: Plan, benchmark: Benchmark, finished: Mapping[str, Finished]) -> dict[str, Any]:
    scorer = Scorer(benchmark)
    scored = {
        name: {way: scorer.figures(outcome) for way, outcome in run.outcomes.items()}
        for name, run in finished.items()
    }
    figures = {name: ways[MAIN] for name, ways in scored.items()}
    tables: dict[str, list[dict[str, Any]]] = {key: [] for key in (*GROUPS, "decodings", "mixing")}
    repeats: list[Figures] = []
    repeated = [entry.architecture for entry in plan.models if entry.group == "seeds"][:1]
    for entry in plan.models:
        ls, rs = (scored.get(run_name(entry.name, ratio), {}) for ratio in (LS, RS))
        for way in (way for way in ls if way in rs):
            row = row_figures(ls[way], rs[way])
            name = entry.name if way == MAIN else f"{entry.name}: {way}"
            stated = {"name": name, **_stated(row), "ls": _stated(ls[way]), "rs": _stated(rs[way])}
            tables[entry.group if way == MAIN else "decodings"].append(stated)
            figures[name] = row
            if way == MAIN and entry.architecture in repeated:
                repeats.append(row | {key: ls[way][key] for key in ("gap", "iiit")})
        for ratio in entry.ratios if entry.mixed else ():
            if own := figures.get(run_name(entry.name, ratio)):
                tables["mixing"].append({"name": entry.name, "ratio": ratio, **_stated(own)})
    spreads, names = spread(repeats), [run.name for run in plan.runs()]
    return {
        "format_version": FORMAT_VERSION,
        "samples": plan.recipe.schedule.samples,
        "vocabulary": len(benchmark.vocabulary.words),
        "crops": {
            "iiit_in": int((benchmark.split & benchmark.known).sum()),
            "iiit_out": int((benchmark.split & ~benchmark.known).sum()),
            "in_vocabulary": int((benchmark.known & ~benchmark.codes).sum()),
            "all": int((~benchmark.codes).sum()),
            "codes": int(benchmark.codes.sum()),
        },
        "unfinished": [name for name in names if name not in finished],
        **tables,
        "spread": {key: round(deviation, 2) for key, deviation in spreads.items()},
        "findings": judge(figures, spreads),
        "runs": {name: finished[name].as_json() for name in names if name in finished},
    }


def _stated(figures: Figures) -> dict[str, Any]:
    intervals = {key: interval(draws) for key, draws in figures.items()}
    return {key: value(draws) for key, draws in figures.items()} | {"intervals": intervals}
