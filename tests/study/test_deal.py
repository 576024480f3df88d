import itertools
import json
import random
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import labelled_folder

from literatim.errors import DataError, OptionError
from literatim.metrics.bootstrap import DRAWS, Resampling, interval
from literatim.study.benchmark import Outcome
from literatim.study.deal import deal_words
from literatim.study.design import Design
from literatim.study.findings import conclude, judge, settle
from literatim.study.metrics import Scorer
from literatim.study.plan import load_plan
from literatim.study.record import MAIN, Finished
from literatim.study.report import write_results
from literatim.study.stored_crops import StoredTask
from literatim.study.summary import summarise
from literatim.training.loop.task import Shard
from literatim.training.recognition.sources import load_sources
from literatim.training.recognition.stream import Stream
from literatim.training.start import starting_point

PLAN = """
models = [
    { name = "attention", architecture = { prediction = "attention" } },
    { name = "segmentation", architecture = { prediction = "segmentation" } },
]
sets = { tests = ["tests"] }
deal = { images_per_word = [8, 16], curve = ["attention"], gap = 40, rendered_pairs = 3 }

[recipe]
pairs = 0
schedule = { samples = 16, batch = 8 }
model.preprocessing = { height = 16, widths = [48], fixed = true }
model.architecture = { name = "stages", hidden = 32 }
"""


@pytest.fixture
def plan_file(tmp_path):
    labelled_folder(tmp_path / "tests", ["Exit", "EXIT", "road", "road", "hotel", "Store", "no"])
    (tmp_path / "plan.toml").write_text(PLAN)
    return tmp_path / "plan.toml"


@pytest.fixture
def design(plan_file):
    return Design(load_plan(plan_file, plan_file.parent))


def finished(right):
    return Finished("", 16, {MAIN: Outcome(right, right)})


@pytest.mark.parametrize("seed", range(3))
def test_a_deal_gives_two_sides_that_are_alike(seed):
    rng = random.Random(seed)
    words = ["".join(rng.choices("abcdefgh", k=rng.randint(2, 9))) for _ in range(1500)]
    counts = Counter(rng.choices(words, [1 / (9 + rank) for rank in range(1500)], k=5000))
    pairs = deal_words(counts.elements(), 200)
    known, control = map(set, zip(*pairs, strict=True))
    assert len(known | control) == 400
    left = [
        count for word, count in counts.items() if len(word) > 3 and word not in known | control
    ]
    assert max(left) <= min(counts[word] for word in known | control)
    assert sum(len(one) != len(other) for one, other in pairs) < 6
    unequal = [counts[one] > counts[other] for one, other in pairs if counts[one] != counts[other]]
    assert np.mean(unequal) == pytest.approx(0.5, abs=0.2)
    assert deal_words(sorted(counts.elements()), 200) == pairs


def test_too_few_words_to_deal_are_refused():
    with pytest.raises(DataError, match=r"need 4 different labels .* have 3"):
        deal_words(["exit", "exit", "road", "shop", "no"], 2)


def test_the_vocabulary_scales_with_the_run(design):
    assert {n: len(each.vocabulary.words) for n, each in design.benchmarks.items()} == {8: 2, 16: 1}


def test_rendered_crops_are_scored_apart_from_real_ones(design):
    benchmark = design.benchmarks[16]
    outcome = Outcome(
        np.where(benchmark.rendered, benchmark.known, benchmark.split), benchmark.known
    )
    real, rendered = (Scorer(benchmark).figures(outcome, kind) for kind in (False, True))
    assert [real[key][0] for key in ("gap", "all")] == pytest.approx([0, 400 / 7])
    assert [rendered[key][0] for key in ("gap", "all")] == [100, 50]


def test_the_main_size_waits_for_the_curve_and_goes_by_the_real_gap(design):
    few, many = design.benchmarks[8], design.benchmarks[16]
    done = {"attention on LS, 8 images a word": finished(few.known)}  # a gap of 100
    assert [run.images_per_word for run in design.runs(done)] == [8, 16]
    assert summarise(design, done)["deal"]["images_per_word"] is None

    done["attention on LS, 16 images a word"] = finished(many.known | ~many.rendered)  # of 0
    assert [run.images_per_word for run in design.runs(done)] == [8, 16, 16, 16, 16]
    assert design.run_count(done) == 5


def test_crops_of_one_word_are_drawn_together():
    marks, everything = np.arange(400) < 200, np.ones(400, bool)
    draws = Resampling(np.zeros(400, int), np.arange(400) // 4).percent(marks, everything)
    assert interval(draws) == pytest.approx([40.2, 59.8], abs=1.3)  # as for 100 items


@pytest.mark.parametrize(
    ("real", "rendered", "verdict"), [(0, 5, "held"), (-5, 5, "not held"), (0, 0, "undecided")]
)
def test_rendered_crops_decide_only_what_real_ones_leave_open(real, rendered, verdict):
    def permuted(gain):
        levels = {"PARSeq, left to right": 70.0, "PARSeq, six orders": 70.0 + gain}
        figures = {name: {"vg": np.full(1 + DRAWS, level)} for name, level in levels.items()}
        return judge(figures, {"vg": 1})[-1]

    assert settle(permuted(real), permuted(rendered))["verdict"] == verdict


@pytest.mark.parametrize(
    ("main", "again", "verdict"),
    [
        ("undecided", "not held", "not held"),
        ("undecided", "not run", "undecided"),
        ("held", "not held", "held"),
        ("not run", "held", "not run"),
    ],
)
def test_the_replication_decides_only_what_the_main_size_leaves_open(main, again, verdict):
    assert conclude({"verdict": main}, {"verdict": again})["verdict"] == verdict


def test_a_replication_trains_every_row_on_ls_and_is_reported_apart(plan_file):
    plan = PLAN.replace("gap = 40", "gap = 0, replication = 16")
    plan = plan.replace('"attention", arch', '"PARSeq, left to right", arch')
    plan = plan.replace('"segmentation", arch', '"PARSeq, six orders", arch')
    plan_file.write_text(plan.replace('["attention"]', '["PARSeq, left to right"]'))
    design = Design(load_plan(plan_file, plan_file.parent))
    few, many = design.benchmarks[8], design.benchmarks[16]
    done = {run.name: finished(few.split) for run in design.plan.runs(8)}  # no gap
    done["PARSeq, left to right on LS, 16 images a word"] = finished(many.known)
    assert summarise(design, done)["unfinished"] == ["PARSeq, six orders on LS, 16 images a word"]

    done["PARSeq, six orders on LS, 16 images a word"] = finished(many.split)
    summary = summarise(design, done)
    assert [row["gap"] for row in summary["replication"]["rows"]] == [100, 0]
    assert summary["findings"][-1]["claims"][0]["margin"] == 0
    write_results(summary, plan_file.with_name("study.json"))
    assert "**held (in the replication)**" in plan_file.with_name("study.md").read_text()


def test_stored_crops_are_the_rendered_ones_and_resume_where_the_run_was(design, tmp_path):
    (words := tmp_path / "words.txt").write_text("exit\nhospital")
    recipe = design.plan.runs()[0].recipe.with_data(vocabulary=words)
    start = starting_point(recipe)
    sources = load_sources(recipe.data, start.config)
    task = StoredTask(tmp_path / "crops.npy", recipe, start, sources)
    [stored] = task.batches(0, Shard("", 8, 0, 1, 16, samples=8))
    stream = Stream(sources, start.config, replace(recipe.data, real_share=0), 8, "0")
    [rendered] = itertools.islice(stream, 1, 2)
    assert torch.equal(stored.pixels, rendered.pixels)
    np.testing.assert_equal(stored.labels, rendered.labels)


def test_a_dealt_study_runs_its_curve_and_then_its_rows(plan_file, run):
    out = plan_file.with_name("out")
    command = ("study", plan_file.parent, "--plan", plan_file, "--out", out, "--jobs", 1)
    assert run(*command).status == 0
    results = json.loads((out / "study.json").read_text())
    for part in (results, results["rendered"]):
        assert [each["images_per_word"] for each in part["curve"]] == [8, 16]
        assert [row["name"] for row in part["rows"]] == ["attention", "segmentation"]
    assert "study-curve.svg" in (out / "study.md").read_text()
    assert not list(out.glob("crops-*"))
    assert "5 of 5 runs are finished" in run(*command).err
    assert json.loads((out / "study.json").read_text()) == results


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (('tests = ["tests"]', 'split = "tests"'), "no room for sets.split"),
        (('curve = ["attention"]', 'curve = ["CTC"]'), "'CTC', which is not among the models"),
        (("[8, 16]", "[0]"), "positive"),
        (("gap = 40", "gap = 40, replication = 9"), "one of its images_per_word"),
    ],
)
def test_a_deal_that_cannot_work_is_refused(plan_file, change, message):
    plan_file.write_text(PLAN.replace(*change))
    with pytest.raises(OptionError, match=message):
        load_plan(plan_file, plan_file.parent)
