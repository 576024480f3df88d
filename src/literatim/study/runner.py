"""Runs what a plan still lacks, several at a time, and rewrites the results after each."""

import multiprocessing
import os
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import torch

from literatim.errors import TrainingError
from literatim.output import write_atomically
from literatim.processes import when_orphaned
from literatim.study.benchmark import Benchmark
from literatim.study.plan import Plan, Run
from literatim.study.record import Finished, load_finished
from literatim.study.report import require_free_report, write_results
from literatim.study.summary import summarise
from literatim.study.trial import perform


def run_study(
    plan: Plan, out: Path, results: Path, jobs: int | None, say: Callable[[str], None]
) -> dict[str, Any]:
    """Train and score every run that the plan still lacks.

    Returns what it wrote to `results`. On a CPU, one run to a core is the fastest way.
    """
    require_free_report(results)
    benchmark, cores = Benchmark(plan.sets), torch.get_num_threads()
    jobs = jobs or (1 if torch.cuda.is_available() else min(cores, os.cpu_count() or 1))
    words = out / f"vocabulary-{benchmark.fingerprint[:10]}.txt"
    runs = replace(plan, recipe=plan.recipe.with_data(vocabulary=words)).runs()
    fingerprints = {run.name: run.fingerprint(benchmark.fingerprint) for run in runs}
    finished = load_finished(results, fingerprints, len(benchmark.known))
    size = len(benchmark.vocabulary.words)
    write_atomically(words, "\n".join(benchmark.vocabulary.words).encode())
    say(f"{size:,} words; {len(finished)} of {len(runs)} runs are finished")

    waiting = [run for run in runs if run.name not in finished]
    running: dict[Future[Finished], Run] = {}
    spawning = multiprocessing.get_context("spawn")
    with ProcessPoolExecutor(jobs, spawning, when_orphaned, (partial(os._exit, 1),)) as pool:
        while True:
            summary = summarise(plan, benchmark, finished)
            write_results(summary, results)
            # Only what starts at once is submitted, so that nothing starts after a Ctrl-C.
            while waiting and len(running) < jobs:
                run = waiting.pop(0)
                folder = run.folder(out, benchmark.fingerprint)
                running[pool.submit(perform, run, folder, benchmark, max(cores // jobs, 1))] = run
                say(f"training {run.name}; its log is in {folder}")
            if not running:
                return summary
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                name = running.pop(future).name
                try:
                    finished[name] = future.result()
                except BrokenProcessPool:
                    raise TrainingError(
                        f"{name}: its process died, perhaps for want of memory; "
                        "the same command goes on from its checkpoint"
                    ) from None
                say(f"finished {name}: {len(finished)} of {len(runs)}")
