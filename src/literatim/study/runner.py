"""Runs what a plan still lacks, several at a time, and rewrites the results after each."""

import multiprocessing
import os
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import torch

from literatim._util.processes import when_orphaned
from literatim.errors import TrainingError
from literatim.study.design import Design
from literatim.study.plan import Plan, Run
from literatim.study.record import Finished, load_finished
from literatim.study.report import require_free_report, write_results
from literatim.study.summary import summarise
from literatim.study.trial import perform
from literatim.study.workspace import Workspace


def run_study(
    plan: Plan, out: Path, results: Path, jobs: int | None, say: Callable[[str], None]
) -> dict[str, Any]:
    """Train and score every run that the plan still lacks.

    Returns what it wrote to `results`. On a CPU, one run to a core is the fastest way.
    """
    require_free_report(results)
    design, cores = Design(plan), torch.get_num_threads()
    jobs = jobs or (1 if torch.cuda.is_available() else min(cores, os.cpu_count() or 1))
    crops = max(len(benchmark.known) for benchmark in design.benchmarks.values())
    finished = load_finished(results, design.fingerprints(), crops)
    words = (f"{len(each.vocabulary.words):,}" for each in design.benchmarks.values())

    def progress() -> str:
        return f"{len(finished)} of {design.run_count(finished)}"

    def unfinished() -> list[Run]:
        return [run for run in design.runs(finished) if run.name not in finished]

    say(f"{' or '.join(words)} words; {progress()} runs are finished")
    workspace = Workspace(out, design)
    running: dict[Future[Finished], Run] = {}
    with _pool(jobs) as pool:
        while True:
            summary = summarise(design, finished)
            write_results(summary, results)
            waiting = [run for run in unfinished() if run not in running.values()]
            # Only what starts at once is submitted, so that nothing starts after a Ctrl-C.
            while waiting and len(running) < jobs:
                run = waiting.pop(0)
                trial = workspace.prepare(run, waiting)
                running[pool.submit(perform, trial, max(cores // jobs, 1))] = run
                say(f"training {run.name}; its log is in {trial.folder}")
            if not running:
                return summary
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                run = running.pop(future)
                try:
                    finished[run.name] = future.result()
                except BrokenProcessPool:
                    raise TrainingError(
                        f"{run.name}: its process died, perhaps for want of memory; "
                        "the same command goes on from its checkpoint"
                    ) from None
                workspace.release(run, unfinished())
                say(f"finished {run.name}: {progress()}")


@contextmanager
def _pool(jobs: int) -> Iterator[ProcessPoolExecutor]:
    """Processes that save their checkpoints and stop when the study is stopped or fails."""
    others = set(multiprocessing.active_children())
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawning, when_orphaned, (partial(os._exit, 1),)) as pool:
        try:
            yield pool
        except BaseException:
            for process in set(multiprocessing.active_children()) - others:
                process.terminate()
            raise
