"""The time and the memory of each feature through the command, on small and large inputs."""

import io
import itertools
import os
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import psutil
import typer
from PIL import Image

from benchmarks.common import LITERATIM, as_files, print_machine, print_table
from benchmarks.documents import load_pages
from literatim.synth.strings.words import Words

_SHORT = 20  # pages


def main(data: Path, pages: int = 200) -> None:
    print_machine()
    with tempfile.TemporaryDirectory() as scratch:
        headings = ["command", "seconds", "peak of the largest process, MB"]
        print_table(
            headings, ([name, *_measured(own)] for name, own in _cases(data, Path(scratch), pages))
        )


def _cases(data: Path, folder: Path, count: int) -> Iterator[tuple[str, list[object]]]:
    (crops := folder / "crops").mkdir()
    paths = [crop.path for crop in as_files(data / "test", crops)]
    (words := folder / "words.txt").write_text(
        "\n".join(w for w in Words.western().weights if w.isascii())
    )
    pages = load_pages(data, "test")
    chosen = list(itertools.islice(itertools.cycle(pages[::4]), count))
    one, short, long = (_pdf(chosen[:n], folder / f"{n}.pdf") for n in (1, _SHORT, count))
    (transcript := folder / "claim.txt").write_text("\n".join(p["text"] for p in chosen[:_SHORT]))
    many = f"{len(paths):,} crops"
    yield "`read`, one crop", ["read", paths[0]]
    yield f"`read`, {many}", ["read", crops]
    yield f"`read --threads 1`, {many}", ["read", crops, "--threads", 1]
    yield f"`read --pattern`, {many}", ["read", crops, "--pattern", "[A-Za-z0-9]{1,12}"]
    yield "`read --lexicon`, one crop", ["read", paths[0], "--lexicon", words]
    yield f"`read --lexicon`, {many}", ["read", crops, "--lexicon", words]
    yield "`read`, a PDF of one page", ["read", one]
    yield f"`read`, {_SHORT} pages", ["read", short]
    yield f"`read --threads 1`, {_SHORT} pages", ["read", short, "--threads", 1]
    yield f"`read --format pdf`, {_SHORT} pages", ["read", short, "--out", folder / "out.pdf"]
    yield f"`find --pattern`, {_SHORT} pages", ["find", short, "--pattern", r"\d+\.\d\d"]
    yield f"`find --code iban`, {_SHORT} pages", ["find", short, "--code", "iban"]
    yield f"`verify`, {_SHORT} pages", ["verify", short, "--transcript", transcript]
    if count > _SHORT:
        yield f"`read`, {count} pages", ["read", long]


def _pdf(pages: list[dict], path: Path) -> Path:
    first, *others = (Image.open(io.BytesIO(page["image"]["bytes"])).convert("L") for page in pages)
    first.save(path, save_all=True, append_images=others, resolution=200, quality=85)
    return path


def _measured(arguments: list[object]) -> tuple[str, int]:
    command, peak, start = [*LITERATIM, *map(str, arguments)], 0, time.perf_counter()
    with psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        while not psutil.wait_procs([process], 0.1)[0]:
            peak = max(peak, *map(_peak_of, [process, *process.children()]))
    assert process.returncode in (0, 1), arguments  # 1 is for a crop that matches nothing
    return f"{time.perf_counter() - start:.2f}", round(peak / 1e6)


def _peak_of(process: psutil.Process) -> int:
    try:
        status = Path(os.sep, "proc", str(process.pid), "status").read_text()
        return 1024 * int(status.partition("VmHWM:")[2].split()[0])
    except (OSError, IndexError):  # it has just ended
        return 0


if __name__ == "__main__":
    typer.run(main)
