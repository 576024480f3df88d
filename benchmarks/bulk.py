"""50,000 crops on a local Ray instance, with a worker killed midway, against `literatim read`."""

import contextlib
import itertools
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
import pyarrow.parquet as pq
import typer

from benchmarks.common import as_files, print_machine, print_table, read_by_command

_KILL_AFTER = 20  # seconds of the worker's own processor time


def main(data: Path, count: int = 50_000) -> None:
    print_machine()
    with TemporaryDirectory() as scratch:
        originals, crops, out = (Path(scratch, name) for name in ("originals", "crops", "out"))
        originals.mkdir()
        crops.mkdir()
        paths = itertools.cycle(crop.path for crop in as_files(data, originals))
        texts, expected = read_by_command(originals), {}
        for number, path in zip(range(count), paths, strict=False):
            (copy := crops / f"{number}{Path(path).suffix}").hardlink_to(path)
            expected[str(copy)] = texts[path]["text"]
        start = time.perf_counter()
        command = [sys.executable, "-m", "literatim", "bulk", crops, "--out", out]
        with subprocess.Popen(command, stdout=sys.stderr) as job:
            killed = _kill_a_worker(job)
        seconds, rows = time.perf_counter() - start, pq.read_table(out).to_pylist()
    figures = {
        "workers killed": killed,
        "rows": len(rows),
        "different files": len({row["path"] for row in rows}),
        "texts equal to those of `read`": sum(expected[row["path"]] == row["text"] for row in rows),
        "seconds, with Ray's start": round(seconds),
    }
    print_table(list(figures), [[f"{figure:,}" for figure in figures.values()]])


def _kill_a_worker(job: subprocess.Popen) -> int:
    while job.poll() is None:
        with contextlib.suppress(psutil.NoSuchProcess):
            for child in psutil.Process(job.pid).children(recursive=True):
                is_reader = "MapWorker" in " ".join(child.cmdline()[:1])
                if is_reader and child.cpu_times().user > _KILL_AFTER:
                    child.kill()
                    return 1
        time.sleep(1)
    return 0


if __name__ == "__main__":
    typer.run(main)
