"""What each release stored opens whole. `released/` holds its very bytes, under its commit."""

import json
import shutil
from pathlib import Path

import pytest

from literatim import Reader
from literatim.data.layouts import samples_in
from literatim.training.checkpoint import CHECKPOINT, Checkpoint

RELEASED = Path(__file__).with_name("released")


@pytest.fixture(params=["76e1d61", "920b043"])
def released(request):
    return RELEASED / request.param


def images_of(released):
    return sorted((released / "datasets" / "folder" / "images").iterdir())


@pytest.mark.parametrize("name", ["run", "parseq"])
def test_a_model_folder_reads_as_it_did(released, name):
    text, confidence = json.loads((released / "readings.json").read_text())[name]
    reader = Reader(released / name)
    reading = reader.read(
        images_of(released)[0], effort="fast", context=0 if reader.takes_context else None
    )
    assert reading.text == text
    assert reading.confidence == pytest.approx(confidence, rel=0.05)


@pytest.mark.parametrize("name", ["run", "parseq"])
def test_a_model_folders_weights_can_be_exported_again(released, run, tmp_path, name):
    assert run("export", released / name, tmp_path / "again").status == 0
    before, after = (
        Checkpoint.of_model(folder) for folder in (released / name, tmp_path / "again")
    )
    assert after.config == before.config
    assert all(weight.equal(after.weights[key]) for key, weight in before.weights.items())


def test_a_run_resumes_with_its_recipe_and_its_optimiser(released, run, tmp_path):
    folder = shutil.copytree(released / "run", tmp_path / "run")
    before = Checkpoint.load(folder / CHECKPOINT).position
    minutes = (before.seconds + 0.05) / 60
    assert run("train", "--out", folder, "--resume", "--minutes", minutes).status == 0
    after = Checkpoint.load(folder / CHECKPOINT)
    assert after.tensors["optimiser1/0/step"] == after.position.step > before.step
    assert (
        (folder / "log.jsonl").read_text().startswith((released / "run" / "log.jsonl").read_text())
    )


@pytest.mark.parametrize("name", ["crops.parquet", "crops.lmdb", "folder"])
def test_a_dataset_has_its_labels_and_its_bytes(released, name):
    samples = list(samples_in([released / "datasets" / name]))
    assert [sample.label for sample in samples] == ["007", "café", 'say "hi"']
    assert [sample.content() for sample in samples] == [
        path.read_bytes() for path in images_of(released)
    ]


def test_an_audits_key_scores_answers(released, run, tmp_path):
    key = json.loads((released / "audit" / "key.json").read_text())
    answers = {
        file: each["strings"][0]
        for each in key["sets"]
        for files in each["files"]
        for file in files
    }
    (path := tmp_path / "answers.json").write_text(json.dumps(answers))
    done = run("audit", "--images", released / "audit", "--answers", path, "--json")
    [subject] = json.loads(done.out)["subjects"]
    assert subject["overall"]["autocorrected"]["value"] == 100


def test_a_finished_study_trains_nothing_again_and_keeps_its_figures(released, run, tmp_path):
    study = released / "study"
    results = Path(shutil.copy(study / "study.json", tmp_path))
    done = run("study", study, "--plan", study / "plan.toml", "--out", tmp_path)
    assert "2 of 2 runs are finished" in done.err
    assert json.loads(results.read_text()) == json.loads((study / "study.json").read_text())


def test_a_study_of_the_small_plan_goes_on_with_its_split(released, run, tmp_path, monkeypatch):
    plans = []

    def note(plan, *_):
        plans.append(plan)
        return {"rows": []}

    monkeypatch.setattr("literatim.study.runner.run_study", note)
    run("study", "--out", tmp_path)
    shutil.copy(released / "study" / "study.json", tmp_path)
    run("study", "--out", tmp_path)
    assert [plan.deal is None for plan in plans] == [False, True]
    assert plans[1].runs()[0].fingerprint("") == "a79f22617e"
