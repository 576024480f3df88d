import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from support import CHARSET, CONFIG, draw

from literatim import Reader
from literatim._util.output import write_atomically
from literatim.models.config import BUNDLED, Calibration, ModelConfig
from literatim.nets.architectures import build_network, restore_network
from literatim.recognition.ctc.graph import OnnxGraph
from literatim.text.charset import FULL
from literatim.training.checkpoint import Checkpoint
from literatim.training.loop.muon import _orthogonalise, build_optimisers
from literatim.training.loop.task import Batch
from literatim.training.recipe import Schedule, load_recipe
from literatim.training.recognition.objectives.ctc import CtcObjective
from literatim.training.recognition.stream import Label
from literatim.training.start import starting_point


def test_a_small_network_learns_one_and_two_rows(recipe):
    torch.manual_seed(0)
    network = build_network(
        load_recipe(recipe).model.architecture, CONFIG.preprocessing, CHARSET.classes
    )
    objective, optimisers = CtcObjective(network, CHARSET), build_optimisers(network, 0)
    images = np.stack([draw(text).resize((48, 32)) for text in ("ab", "11", "a\nb", "ba")])
    labels = [Label("ab", 2), Label("11", 2), Label("a b", 1), Label("ba", None)]
    batch = Batch(torch.from_numpy(images), labels)
    for _ in range(150):
        objective(batch).backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = 0.01
            optimiser.step()
            optimiser.zero_grad()
    assert objective.transcribe(batch.pixels) == ["ab", "11", "a b", "ba"]
    assert network(batch.pixels)[:3, 1].argmax(2).any(1).tolist() == [False, False, True]


@pytest.mark.parametrize("shape", [(2, 16, 48), (1, 48, 16)])
def test_muon_evens_out_singular_values(shape):
    torch.manual_seed(0)
    values = torch.linalg.svdvals(
        _orthogonalise(torch.randn(shape) * torch.logspace(0, 1, shape[2]))
    )
    assert 0.6 < values.min() <= values.max() < 1.25


def test_the_rate_warms_up_holds_and_decays_to_zero():
    schedule = Schedule(samples=1000, rate=1, warmup_steps=10, decay=0.2)
    points = [(4, 0), (50, 0.5), (80, 0.8), (90, 0.9), (100, 1)]
    assert [schedule.rate_at(*point) for point in points] == pytest.approx([0.5, 1, 1, 0.5, 0])


@pytest.mark.parametrize("name", ["default-cpu", "default-gpu"])
def test_the_default_recipes_describe_the_bundled_model(name):
    model, bundled = starting_point(load_recipe(name)).config, ModelConfig.load(BUNDLED)
    assert model.architecture == bundled.architecture
    assert set(model.charset) == set(FULL) >= set(bundled.charset)
    assert model.preprocessing == bundled.preprocessing


def test_a_failed_write_leaves_the_old_file(tmp_path, monkeypatch):
    write_atomically(tmp_path / "file", b"old")
    monkeypatch.setattr("os.fsync", lambda _: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        write_atomically(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_onnx_equals_pytorch_at_every_width(run, tmp_path):
    assert run("export", BUNDLED, tmp_path / "float").status == 0
    source, exported = Checkpoint.of_model(BUNDLED), OnnxGraph(tmp_path / "float")
    network = restore_network(source.config, source.weights).eval()
    for width in source.config.preprocessing.widths:
        pixels = np.stack([draw(text).resize((width, 32)) for text in ("Hi", "Quay 7", "a\nb")])
        with torch.no_grad():
            expected = network(torch.from_numpy(pixels)).softmax(3).numpy()
        # In a frame that is torn between two letters, float32's rounding alone nears 1e-4.
        assert np.abs(exported.run(pixels) - expected).max() < 5e-4


def test_int8_is_smaller_and_reads_alike(run, tmp_path):
    assert run("export", BUNDLED, out := tmp_path / "int8", "--int8").status == 0
    assert (out / "model.onnx").stat().st_size < (out / "model.safetensors").stat().st_size / 3
    assert Reader(out).read(draw("Harbour 27")).text == "Harbour 27"


@pytest.fixture
def model(tmp_path):
    return shutil.copytree(BUNDLED, tmp_path / "model")


@pytest.fixture(scope="module")
def signs(tmp_path_factory, words):
    """A folder of clear words in capitals, and the words."""
    folder, texts = tmp_path_factory.mktemp("signs"), [word.upper() for word in words.common[:650]]
    for number, text in enumerate(texts):
        draw(text, size=20).save(folder / f"{number}.png")
    return folder, texts


def labelled(signs, relabel):
    folder, texts = signs
    (folder / "gt.txt").write_text("".join(f"{n}.png\t{relabel(t)}\n" for n, t in enumerate(texts)))
    return folder


def test_calibrate_asks_for_more_crops(run, model, crops):
    assert "too few crops" in run("calibrate", model, crops).err
    assert ModelConfig.load(model) == ModelConfig.load(BUNDLED)


@pytest.mark.parametrize(
    ("relabel", "cause"), [(str.lower, "add --leaves-out case"), (lambda t: t[::-1], "check")]
)
def test_calibrate_refuses_labels_that_would_spoil_the_fit(run, model, signs, relabel, cause):
    done = run("calibrate", model, labelled(signs, relabel))
    assert cause in done.err
    assert done.status == 1
    assert ModelConfig.load(model) == ModelConfig.load(BUNDLED)


@pytest.mark.parametrize("unseen", [False, True])
def test_calibrate_uses_every_crop_only_if_the_model_saw_none(run, model, signs, unseen):
    replace(ModelConfig.load(model), calibration=Calibration(-9, 0, 1)).save(model)
    done = run("calibrate", model, labelled(signs, str), "--pairs", 10, *["--unseen"] * unseen)
    share = ModelConfig.load(model).calibration.crops / len(signs[1])
    assert share == pytest.approx(2 / 3 if unseen else 0.07, abs=0.05)
    assert ("add --unseen" in done.err) != unseen
    assert "for training" not in done.err


@pytest.mark.parametrize(("bias", "kept"), [(-9, False), (30, True)])
def test_calibrate_keeps_the_better_fit(run, model, signs, bias, kept):
    old = Calibration(bias, 0, 1)
    replace(ModelConfig.load(model), calibration=old).save(model)
    done = run(
        "calibrate", model, labelled(signs, str.lower), "--leaves-out", "case", "--pairs", 10
    )
    assert (ModelConfig.load(model).calibration == old) == kept
    assert ("the old stays" in done.out) == kept
