import json
import sys

import pytest
from PIL import Image
from support import striped

from literatim.data.layouts import find_datasets


@pytest.fixture
def sets(tmp_path, fake):
    """Two text lists. What is drawn, and how it is labelled."""
    content = {"a": [("exit", "EXIT"), ("<b>", "<script>x"), ("x", "?!")], "b": [("ok", "ok")] * 2}
    for name, pairs in content.items():
        for number, (text, _) in enumerate(pairs):
            striped(text).save(tmp_path / f"{name}{number}.png")
        lines = (f"{name}{number}.png\t{label}\n" for number, (_, label) in enumerate(pairs))
        (tmp_path / f"{name}.txt").write_text("".join(lines))
    return tmp_path


def test_sets_are_pooled_by_sample_count(run, sets):
    result = json.loads(run("eval", sets, "--json", "--min-confidence", 0.5).out)
    assert [each["accuracy"] for each in result["sets"]] == [50, 100]
    pooled = result["pooled"]
    assert pooled["samples"] == 4
    assert pooled["accuracy"] == 75
    assert pooled["skipped"] == {"label empty in charset 36": 1}
    # The fake model is always sure, and two of five are right with case and punctuation.
    assert pooled["calibration_error"] == pytest.approx(60, abs=0.1)
    assert pooled["accepted"] == 100
    assert pooled["precision"] == 40
    assert pooled["accepted_at_99"] == 0


def test_the_table_states_what_was_skipped(run, sets):
    assert "Skipped 1: label empty in charset 36." in run("eval", sets).out
    assert "Skipped" not in run("eval", sets, "--charset", "exact").out


def test_a_missing_image_is_listed_with_its_line_and_fails_the_call(run, sets):
    (sets / "b1.png").unlink()
    done = run("eval", sets / "b.txt", "--json")
    assert done.status == 1
    assert "b.txt:2: " in done.err
    assert json.loads(done.out)["pooled"]["skipped"] == {"image unreadable": 1}


def test_the_report_shows_misread_crops_and_keeps_labels_as_text(run, sets):
    run("eval", sets, "--report", sets / "report.html")
    page = (sets / "report.html").read_text()
    assert page.count("data:image/jpeg") == 1
    assert "&lt;script&gt;x" in page
    assert "<script" not in page
    assert "<b>" not in page


def test_a_missing_extra_names_the_install_command(run, monkeypatch):
    monkeypatch.setitem(sys.modules, "literatim.evaluation.api", None)
    done = run("eval", ".")
    assert done.status == 2
    assert "pip install '.[eval]'" in done.err


def test_synth_writes_the_same_crops_in_both_layouts(run, tmp_path, words, monkeypatch):
    monkeypatch.setattr("literatim.synth.strings.words.Words.western", lambda: words)
    run("synth", "--out", tmp_path / "set.parquet", "--count", 40)
    run("synth", "--out", tmp_path / "folder", "--count", 40, "--preview", tmp_path / "sheet.png")
    [table], [folder] = find_datasets(tmp_path / "set.parquet"), find_datasets(tmp_path / "folder")
    assert [(s.image, s.label) for s in table] == [(s.image.read_bytes(), s.label) for s in folder]
    boxes = map(json.loads, (tmp_path / "folder" / "metadata.jsonl").read_text().splitlines())
    assert [len(line["boxes"]) for line in boxes] == [len(sample.label) for sample in table]
    assert Image.open(tmp_path / "sheet.png").width == 1280
    assert run("synth", "--out", tmp_path / "folder").status == 2
