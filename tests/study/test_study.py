import json
import random
import string
import subprocess
import sys
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import labelled_folder, striped

from literatim.metrics.bootstrap import DRAWS, Resampling, interval
from literatim.study.benchmark import Benchmark
from literatim.study.findings import judge
from literatim.study.metrics import Scorer, generalisation, harmonic_mean, row_figures
from literatim.study.plan import Sets, load_plan
from literatim.synth.strings.study import StudyStrings
from literatim.training.run import run_recipe

VOCABULARY = ["exit", "no", "hospital", "24"]
PLAN = """
models = [
    { name = "attention", architecture = { prediction = "attention" }, mixed = [0.5] },
    { name = "attention, mutual", architecture = { prediction = "mutual" } },
]
sets = { split = "split", tests = ["known"], codes = "codes" }

[recipe]
pairs = 0
schedule = { samples = 16, batch = 8 }
model.preprocessing = { height = 16, widths = [48], fixed = true }
model.architecture = { name = "stages", hidden = 32 }
"""


@pytest.fixture
def data(tmp_path):
    labelled_folder(tmp_path / "split", ["Exit", "NO!", "road", "shop", "..."])
    labelled_folder(tmp_path / "known", ["EXIT", "no"])
    labelled_folder(tmp_path / "codes", ["1.50"])
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path


def drawn(ratio):
    strings, rng = StudyStrings(VOCABULARY, ratio), random.Random(0)
    return [strings.draw(rng) for _ in range(6000)]


def test_ls_is_the_vocabulary_in_three_cases_and_one_in_ten_is_punctuated():
    texts = drawn(0)
    bare = Counter(text.strip(string.punctuation) for text in texts)
    assert {text.lower() for text in bare} == set(VOCABULARY)
    assert [bare[form] for form in ("EXIT", "exit", "Exit")] == pytest.approx([500] * 3, rel=0.15)
    assert np.mean([not text.isalnum() for text in texts]) == pytest.approx(0.1, abs=0.015)


def test_rs_has_the_lengths_of_ls_and_its_characters_at_six_three_one():
    lengths = [np.bincount(list(map(len, drawn(ratio))), minlength=10) / 6000 for ratio in (0, 1)]
    assert lengths[1] == pytest.approx(lengths[0], abs=0.025)
    characters = "".join(drawn(1))
    kinds = (string.ascii_letters, string.digits, string.punctuation)
    shares = [np.mean([c in kind for c in characters]) for kind in kinds]
    assert shares == pytest.approx([0.6, 0.3, 0.1], abs=0.015)


@pytest.mark.parametrize("ratio", [0.25, 0.5, 0.75])
def test_ms_mixes_at_its_ratio(ratio):
    words = [text.strip(string.punctuation).lower() in VOCABULARY for text in drawn(ratio)]
    assert np.mean(words) == pytest.approx(1 - ratio, abs=0.025)


def test_the_papers_worked_numbers():
    assert generalisation(93.7 - 61.0, 9.8) == pytest.approx(77.1)
    assert generalisation(18.0, 10.3) == pytest.approx(92.3)
    assert harmonic_mean(85.7, 77.1, 69.6) == pytest.approx(76.9, abs=0.05)
    assert harmonic_mean(77.8, 92.4, 65.8) == pytest.approx(77.1, abs=0.1)


def test_each_figure_is_taken_over_its_own_crops(data):
    benchmark = Benchmark(Sets(data / "split", (data / "known",), codes=data / "codes"))
    assert benchmark.vocabulary.words == ["exit", "no"]
    scorer = Scorer(benchmark)
    ls = scorer.figures(benchmark.score(["exit", "no", "no", "shop", "exit", "?", "150"]))
    rs = scorer.figures(benchmark.score(["exit", "", "road", "", "", "", "1.50"]))
    keys = ("iiit_in", "iiit_out", "vocabulary_answers", "vocabulary_answers_out", "codes")
    assert [ls[key][0] for key in keys] == [100, 50, 75, 50, 0]
    row = {key: draws[0] for key, draws in row_figures(ls, rs).items()}
    assert row == pytest.approx({"va": 75, "vg": 50, "oa": 100 / 3, "hm": 900 / 19})


def test_an_interval_has_the_binomial_width():
    marks = np.arange(400) < 200
    draws = Resampling(np.zeros(400, int)).percent(marks, np.ones(400, bool))
    assert interval(draws) == pytest.approx([45.1, 54.9], abs=0.6)


@pytest.mark.parametrize(
    ("gain", "spread", "verdict"), [(5, 1, "held"), (-5, 1, "not held"), (5, 4, "undecided")]
)
def test_a_verdict_allows_for_the_spread_between_seeds(gain, spread, verdict):
    figures = {
        name: dict.fromkeys(("vg", "hm"), np.full(1 + DRAWS, level))
        for name, level in (("attention", 70.0), ("attention, mutual", 70.0 + gain))
    }
    verdicts = [each["verdict"] for each in judge(figures, {"vg": spread, "hm": spread})]
    assert verdicts == ["not run"] * 4 + [verdict, "not run"]


def test_a_study_keeps_its_finished_runs_and_goes_on_with_the_rest(data, run):
    command = ("study", data, "--plan", data / "plan.toml", "--out", data / "out", "--jobs", 1)
    assert run(*command).status == 0
    results = json.loads((path := data / "out" / "study.json").read_text())
    assert [row["name"] for row in results["rows"]] == ["attention", "attention, mutual"]
    assert [row["name"] for row in results["decodings"]] == ["attention, mutual: its partner"]
    assert [each["ratio"] for each in results["mixing"]] == [0, 0.5, 1]
    assert {each["samples"] for each in results["runs"].values()} == {16}
    assert results["rows"][0]["ls"].keys() > {"iiit_in", "iiit_out", "codes"}
    assert "| attention, mutual |" in (data / "out" / "study.md").read_text()

    path.write_text(json.dumps(results | {"runs": dict(list(results["runs"].items())[1:])}))
    again = run(*command)
    assert again.err.count("training ") == 1
    assert json.loads(path.read_text()) == results

    (data / "plan.toml").write_text(PLAN.replace("samples = 16", "samples = 24"))
    refused = run(*command)
    assert refused.status == 2
    assert "another recipe" in refused.err
    assert json.loads(path.read_text()) == results


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (("samples = 16", "minutes = 1"), "equally long"),
        (('prediction = "mutual"', 'prediction = "mutual", context = "blstm"'), "two dimensions"),
        (('tests = ["known"]', 'tests = ["split"]'), "no label is outside the vocabulary"),
    ],
)
def test_a_study_that_cannot_work_is_refused_before_it_trains(data, run, change, message):
    (data / "plan.toml").write_text(PLAN.replace(*change))
    result = run("study", data, "--plan", data / "plan.toml", "--out", data / "out")
    assert message in result.err
    assert not (data / "out").exists()


def test_the_papers_plan_takes_its_first_steps(tmp_path, words, monkeypatch):
    monkeypatch.setattr("literatim.synth.strings.words.Words.western", lambda: words)
    small, split, paper = (load_plan(name, tmp_path) for name in ("small", "split", "paper"))
    assert [len(plan.runs()) for plan in (small, split, paper)] == [29, 29, 37]
    assert paper.recipe.schedule.samples == 7_000_000
    (vocabulary := tmp_path / "words.txt").write_text("\n".join(VOCABULARY))
    recipe = next(each.recipe for each in paper.runs() if each.name == "ASTER on LS")
    brief = replace(recipe, schedule=replace(recipe.schedule, batch=2), workers=0, pairs=0)
    losses = []

    def watch(_, status):
        losses.append(status.loss)
        if len(losses) == 2:
            raise InterruptedError

    monkeypatch.setattr("literatim.training.run._report", watch)
    with pytest.raises(InterruptedError):
        run_recipe(brief.with_data(vocabulary=vocabulary), tmp_path / "run")
    assert torch.tensor(losses).isfinite().all()


def test_eval_splits_by_a_vocabulary(fake, run, tmp_path):
    folder = labelled_folder(
        tmp_path / "crops", ["Exit", "road", "exot"], lambda t: striped(t.replace("xo", "xi"))
    )
    (words := tmp_path / "words.txt").write_text("\ufeffEXIT\r\n\r\nno")
    split = ("eval", folder, "--vocabulary-split", words)
    pooled = json.loads(run(*split, "--json").out)["pooled"]
    figures = {
        side: (each["samples"], each["accuracy"], each["vocabulary_answers"])
        for side, each in pooled["vocabulary_split"].items()
    }
    assert figures == {"in": (1, 100, 100), "out": (2, 50, 50)}
    assert "out of vocabulary" in run(*split).out


def test_sigterm_stops_the_runs_too(data):
    endless = PLAN.replace("samples = 16", "samples = 100_000_000")
    (data / "plan.toml").write_text(endless.replace("pairs = 0", "checkpoint_minutes = 0.001"))
    out = data / "out"
    options = ["--plan", data / "plan.toml", "--out", out, "--jobs", "1"]
    study = subprocess.Popen([sys.executable, "-m", "literatim", "study", data, *options])
    try:
        while study.poll() is None and not list(out.glob("*/checkpoint.safetensors")):
            time.sleep(0.1)
        study.terminate()
        assert study.wait(120) == 143
    finally:
        study.kill()
