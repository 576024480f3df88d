"""The manual's examples print what it says."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
_PAGES = ["README.md", *(f"docs/{page.name}" for page in sorted(ROOT.glob("docs/*.md")))]
_PROGRAMS = {"ocrmypdf": ["tesseract"], "pdftotext": ["pdftotext"]}  # that a command needs


@pytest.mark.parametrize(
    "page",
    [page for page in _PAGES if re.search(r"print\(.*\)  # ", (ROOT / page).read_text("utf-8"))],
)
def test_the_examples_run(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    blocks = re.findall(r"```python\n(.*?)```", Path(page).read_text("utf-8"), re.DOTALL)
    code = "\n".join(block for block in blocks if re.search(r"print\(.*\)  # ", block))
    exec(code, {})
    promised = re.findall(r"print\(.*\)  # (.*)", code)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised


@pytest.mark.parametrize(
    "page", [page for page in _PAGES if "```console" in (ROOT / page).read_text("utf-8")]
)
def test_the_commands_print_what_the_manual_shows(page, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    blocks = re.findall(r"```console\n(.*?)```", (ROOT / page).read_text("utf-8"), re.DOTALL)
    examples = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks), re.MULTILINE)
    assert examples
    for command, shown in examples:
        if not all(shutil.which(need) for need in _PROGRAMS.get(command.split()[0], ())):
            continue
        environment = os.environ | {"PATH": path}
        done = subprocess.run(
            command, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert "error" not in done.stderr
        assert [*map(str.rstrip, done.stdout.rstrip().splitlines())] == shown.splitlines()
