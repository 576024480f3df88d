"""The benchmarks and scripts, which no other test runs, still fit the library."""

import importlib
from pathlib import Path

import pytest

from literatim import Reader

ROOT = Path(__file__).parent.parent
PROGRAMS = [
    f"{folder}.{path.stem}"
    for folder in ("benchmarks", "scripts")
    for path in sorted((ROOT / folder).glob("*.py"))
    if "__main__" in path.read_text("utf-8")
]


@pytest.mark.parametrize("name", PROGRAMS)
def test_it_imports(name, monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    assert callable(importlib.import_module(name).main)


def test_the_demo_reads_its_crops_as_they_were_drawn(monkeypatch):
    monkeypatch.syspath_prepend(ROOT)
    script, reader = importlib.import_module("scripts.draw_examples"), Reader()
    drawn = {name: " ".join(rows) for name, rows, _ in script.CROPS}
    assert {name: reader.read(script.EXAMPLES / f"{name}.jpg").text for name in drawn} == drawn
