"""The manual's Python examples print what their comments say."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent


@pytest.mark.parametrize(
    "page", ["README.md", "docs/verifying.md", "docs/finding.md", "docs/frames.md"]
)
def test_the_examples_run(page, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = "\n".join(re.findall(r"```python\n(.*?)```", Path(page).read_text("utf-8"), re.DOTALL))
    exec(code, {})
    promised = re.findall(r"print\(.*\)  # (.*)", code)
    assert promised
    assert capsys.readouterr().out.splitlines() == promised
