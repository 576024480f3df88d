"""Whole runs of a tiny network, through the command."""

import json
import logging
import multiprocessing
import os
import random
import shutil
import signal
import socket
import subprocess
import sys
from collections import namedtuple
from dataclasses import replace
from pathlib import Path

import pytest
import torch
from killing import train_until_killed
from PIL import Image
from support import SANS, assert_exports_its_checkpoint, draw

import literatim
from literatim import Reader
from literatim.models.config import BUNDLED, ModelConfig
from literatim.training.checkpoint import CHECKPOINT, Checkpoint
from literatim.training.loop import trainer
from literatim.training.recipe import load_recipe
from literatim.training.recognition import objectives

Step = namedtuple("Step", ["progress", "rate", "real"])


def test_a_run_leaves_a_model_folder_and_a_log(run, recipe, crops, tmp_path):
    draw("Ж").save(crops / "zhe.png")
    (crops / "labels.txt").write_text(
        (crops / "labels.txt").read_text() + "zhe.png\tЖ\ngone.png\tx\n"
    )
    done = run("train", crops, "--recipe", recipe, "--out", out := tmp_path / "run")
    assert done.status == 0
    assert done.out == f"{out}\n"
    assert "labels.txt:11: the charset lacks 'Ж'" in done.err
    assert f"labels.txt:12: {crops / 'gone.png'}: No such file" in done.err
    entry = json.loads((out / "log.jsonl").read_text().splitlines()[-1])
    assert Image.open(out / "curve.png").width > 500
    assert entry.keys() >= {"loss", "words", "gap", "autocorrected"}
    assert ModelConfig.load(out).history.samples == entry["samples"] >= 200
    assert_exports_its_checkpoint(out)

    again = run("train", "--recipe", recipe, "--out", out)
    assert again.status == 2
    assert "never overwritten" in again.err


def test_train_from_python_returns_what_it_did_and_logs(recipe, crops, tmp_path, caplog):
    with caplog.at_level(logging.INFO, "literatim"):
        done = literatim.train(str(crops), out=tmp_path / "run", recipe=recipe, minutes=0.005)
    assert done.finished
    assert done.samples == ModelConfig.load(done.out).history.samples
    assert json.loads(json.dumps(done.to_dict()))["out"] == str(tmp_path / "run")
    assert f"for training: {crops / 'labels.txt'}" in caplog.text


def test_the_bundled_model_can_be_trained_further(run, recipe, crops, tmp_path):
    recipe.write_text(
        "pairs = 2\ncalibration_pairs = 4\n[schedule]\nsamples = 8\nbatch = 8\nrate = 1e-5"
    )
    assert run("train", crops, "--recipe", recipe, "--out", tmp_path / "run").status == 0
    assert (
        ModelConfig.load(tmp_path / "run").history.samples
        > ModelConfig.load(BUNDLED).history.samples
    )
    assert Reader(tmp_path / "run").read(draw("Harbour")).text == "Harbour"


@pytest.fixture
def steps(monkeypatch):
    """The progress, the rate and the number of real crops of each step that is taken."""
    taken, step = [], trainer.Trainer._step

    def spy(self, batch):
        step(self, batch)
        real = sum(label.first_row is None for label in batch.labels)
        taken.append(Step(self.progress, self._optimisers[0].param_groups[0]["lr"], real))

    monkeypatch.setattr(trainer.Trainer, "_step", spy)
    monkeypatch.setattr(
        "literatim.training.recognition.task.RecognitionTask.export", lambda *_: None
    )
    return taken


def test_real_crops_come_in_only_with_the_decay(run, recipe, crops, tmp_path, steps):
    run("train", crops, "--recipe", recipe, "--out", tmp_path / "run")
    assert min(step.progress for step in steps if step.real) >= 0.5


def test_with_no_decay_real_crops_come_in_at_once(run, recipe, crops, tmp_path, steps):
    recipe.write_text(recipe.read_text().replace("decay = 0.5", "decay = 0"))
    run("train", crops, "--recipe", recipe, "--out", tmp_path / "run")
    assert min(step.progress for step in steps if step.real) < 0.25


def test_real_passes_hold_in_a_timed_run_that_is_all_decay(run, recipe, crops, tmp_path, steps):
    text = recipe.read_text().replace("decay = 0.5", "decay = 1")
    recipe.write_text(text + "[data]\nreal_share = 1\nreal_passes = 0.001")
    run("train", crops, "--recipe", recipe, "--minutes", 0.02, "--out", tmp_path / "run")
    assert steps
    assert sum(step.real for step in steps) <= 1


def test_replay_keeps_the_batch_and_the_share_of_real_crops(run, recipe, crops, tmp_path, steps):
    text = recipe.read_text().replace("decay = 0.5", "decay = 0").replace("batch = 8", "batch = 32")
    text = text.replace("samples = 200", "samples = 2000")
    recipe.write_text(text + "[data]\nreal_share = 0.6\nrepeats = 4")
    run("train", crops, "--recipe", recipe, "--out", tmp_path / "run")
    samples = Checkpoint.load(tmp_path / "run" / CHECKPOINT).position.samples
    assert 20 < samples / len(steps) < 64
    assert sum(step.real for step in steps) / samples == pytest.approx(0.6, abs=0.1)


def test_an_override_of_zero_counts(recipe):
    assert load_recipe(recipe).with_data(random_ratio=0).data.random_ratio == 0


def test_a_kept_checkpoint_goes_on_at_the_full_rate(run, recipe, tmp_path, steps):
    recipe.write_text(recipe.read_text().replace("decay = 0.5", "decay = 0"))
    run("train", "--recipe", recipe, "--out", tmp_path / "first")
    assert steps[0].rate < steps[-1].rate
    first = Checkpoint.load(tmp_path / "first" / CHECKPOINT)
    first.compact().save(kept := tmp_path / "kept.safetensors")
    assert kept.stat().st_size < (tmp_path / "first" / CHECKPOINT).stat().st_size / 2

    assert run("train", "--recipe", recipe, "--from", kept, "--out", tmp_path / "next").status == 0
    assert {step.rate for step in steps[first.position.step :]} == {steps[-1].rate}
    second = Checkpoint.load(tmp_path / "next" / CHECKPOINT)
    assert second.position.step == len(steps)
    assert second.model_config.history.samples == first.position.samples + second.position.samples


def test_a_kept_checkpoint_resumes_a_decay_where_it_stood(run, recipe, tmp_path, steps):
    run("train", "--recipe", recipe, "--out", tmp_path / "whole")
    whole, peak = Checkpoint.load(tmp_path / "whole" / CHECKPOINT), max(s.rate for s in steps)
    late = replace(whole.position, samples=whole.position.samples * 3 // 4)
    (out := tmp_path / "elsewhere").mkdir()
    replace(whole, position=late).compact().save(out / CHECKPOINT)
    steps.clear()

    assert run("train", "--recipe", recipe, "--out", out, "--resume").status == 0
    rates = [step.rate for step in steps]
    assert rates[0] == pytest.approx(peak / 2, rel=0.2)
    assert rates == sorted(rates, reverse=True)
    history = Checkpoint.load(out / CHECKPOINT).model_config.history
    assert history.samples == pytest.approx(whole.position.samples, rel=0.1)


def test_killed_six_times_a_run_always_resumes_with_its_optimiser(run, recipe, tmp_path):
    rng, steps, out = random.Random(0), [0], tmp_path / "run"
    # Forked from a server that has imported PyTorch and run nothing, a start takes no time.
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["literatim.training.run", "torch._dynamo"])
    for attempt in range(6):
        given = ["--recipe", recipe, "--minutes", 10] if attempt == 0 else []
        saves, delay = rng.randint(1, 3), None if attempt % 2 else rng.uniform(0, 0.1)
        arguments = ["train", "--out", out, "--resume", *given]
        process = forks.Process(target=train_until_killed, args=(arguments, saves, delay))
        process.start()
        process.join(900)
        assert process.exitcode == -signal.SIGKILL
        steps.append(Checkpoint.load(out / CHECKPOINT).position.step)
        assert steps[-1] > steps[-2]
    minutes = (Checkpoint.load(out / CHECKPOINT).position.seconds + 0.1) / 60
    assert run("train", "--out", out, "--resume", "--minutes", minutes).status == 0
    end = Checkpoint.load(out / CHECKPOINT)
    assert end.tensors["optimiser1/0/step"] == end.position.step > steps[-1]
    assert not [path for path in out.iterdir() if path.name.startswith(".")]


def test_a_nan_stops_the_run_and_spares_the_checkpoint(run, recipe, tmp_path, monkeypatch):
    factors, forward = iter([1, 1, 1, float("nan")]), objectives.CtcObjective.forward
    monkeypatch.setattr(objectives.CtcObjective, "forward", lambda *a: forward(*a) * next(factors))
    done = run("train", "--recipe", recipe, "--out", tmp_path / "run")
    assert done.status == 1
    assert "not finite at step 4" in done.err
    last = Checkpoint.load(tmp_path / "run" / CHECKPOINT)
    assert last.position.step == 3
    assert all(torch.isfinite(tensor).all() for tensor in last.tensors.values())


def test_two_processes_share_weights_but_no_samples_from_a_bundle_alone(
    run, recipe, crops, tmp_path
):
    (fonts := tmp_path / "fonts").mkdir()
    shutil.copy(SANS, fonts)
    bundle = tmp_path / "bundle.zip"
    recipe.write_text("workers = 1\n" + recipe.read_text() + "[data]\nrare_share = 0.3")
    sources = ("--fonts", fonts, "--backgrounds", crops)
    assert run("pack", crops, *sources, "--recipe", recipe, "--out", bundle).status == 0
    shutil.rmtree(fonts)
    shutil.rmtree(crops)
    (absent := tmp_path / "absent").mkdir()
    for name in ("wordfreq", "pillow_heif", "lmdb"):
        (absent / f"{name}.py").write_text("raise ModuleNotFoundError")
    with socket.create_server(("127.0.0.1", 0)) as server:
        port = server.getsockname()[1]
    launch = (
        f"-m torch.distributed.run --nproc-per-node 2 --master-addr 127.0.0.1 --master-port {port}"
    )
    probe, out = Path(__file__).with_name("probe.py"), tmp_path / "run"
    train = [probe, "train", "--recipe", recipe, "--bundle", bundle, "--out", out]
    done = subprocess.run(
        [sys.executable, *launch.split(), *train],
        env=os.environ | {"PYTHONPATH": str(absent)},
        capture_output=True,
        text=True,
        timeout=900,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout == f"{out}\n", done.stderr
    assert "1 faces of 1 families" in done.stderr
    one, other = (json.loads(Path(f"{out}-{rank}.json").read_text()) for rank in range(2))
    assert one["weights"] == other["weights"]
    real, rendered = (
        [{text for text, row in p["labels"] if (row is None) == is_real} for p in (one, other)]
        for is_real in (True, False)
    )
    assert all(real) and not real[0] & real[1]
    assert len(rendered[0] & rendered[1]) < len(rendered[0]) / 5


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("batch = 8", "bach = 8", "unknown setting schedule.bach"),
        ("batch = 8", 'batch = "8"', "got `str` - at `schedule.batch`"),
        ("samples = 200", "", "minutes or samples"),
        ("decay = 0.5", "decay = 2", "from 0 to 1"),
        ("heads = 2", "heads = 5", "multiple of heads"),
        ('"conv-attention"', '"other"', "known: conv-attention"),
        ("[schedule]", "[schedule", "tiny.toml"),
    ],
)
def test_a_wrong_recipe_is_a_wrong_call(run, recipe, tmp_path, old, new, cause):
    recipe.write_text(recipe.read_text().replace(old, new))
    done = run("train", "--recipe", recipe, "--out", tmp_path / "run")
    assert done.status == 2, done.err
    assert cause in done.err, done.err
    assert not (tmp_path / "run").exists()
