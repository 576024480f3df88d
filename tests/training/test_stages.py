"""One suite over every combination of the four stages."""

import itertools

import numpy as np
import pytest
import torch
from PIL import Image, ImageDraw, ImageFont
from support import MONO

from literatim import OptionError, Reader
from literatim.conversion.export import write_model
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import ModelConfig
from literatim.models.session import open_session
from literatim.nets.architectures import build_network
from literatim.nets.stages.combine import PRESETS
from literatim.nets.stages.spline import ThinPlateSpline
from literatim.recognition.greedy import GREEDY_DECODERS
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.recognition.parseq.modes import decode
from literatim.text.charset import Charset
from literatim.training.loop.muon import build_optimisers
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives import OBJECTIVES
from literatim.training.recognition.objectives.mutual import divergence, line_up
from literatim.training.recognition.objectives.segmentation import box_masks
from literatim.training.recognition.stream import Label

CHARSET, SIZE = Charset("abc1"), Preprocessing(16, (48,), fixed=True)
TEXTS = ["ab", "c11", "ba", "1cab"]
PREDICTIONS = ("ctc", "attention", "segmentation", "parseq", "mutual")
POSSIBLE = [
    {"transformation": transformation, "context": context, "prediction": prediction}
    for transformation, context, prediction in itertools.product(
        ("none", "tps"), ("none", "blstm", "ppm"), PREDICTIONS
    )
    if prediction not in ("segmentation", "mutual")
    or (context != "blstm" and transformation == "none")
    if transformation == "none" or context == "blstm"
]


def typed(texts):
    images, labels = [], []
    for text in texts:
        images.append(Image.new("RGB", (48, 16), "white"))
        for at, character in enumerate(text):
            ImageDraw.Draw(images[-1]).text(
                (12 * at + 1, -1), character, "black", ImageFont.truetype(MONO, 15)
            )
        boxes = np.array([(at / 4, 0.1, (at + 1) / 4, 0.9) for at in range(len(text))], np.float32)
        labels.append(Label(text, len(text), boxes))
    return images, Batch(torch.from_numpy(np.stack(images)), labels)


def build(**architecture):
    torch.manual_seed(0)
    architecture = {"name": "stages", "hidden": 32} | architecture
    network = build_network(architecture, SIZE, CHARSET.classes)
    config = ModelConfig(CHARSET.characters, SIZE, architecture, network.decoding)
    return network, config, OBJECTIVES[network.objective](network, CHARSET)


def learn(objective, batch, steps):
    optimisers = build_optimisers(objective.network, 0)
    for module in objective.modules():
        if isinstance(module, torch.nn.BatchNorm2d):
            module.momentum = 1
    for step in range(steps):
        objective(batch).backward()
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = 0.02 * (1 - step / steps)
            optimiser.step()
            optimiser.zero_grad()
    objective.eval()


@pytest.mark.parametrize("stages", POSSIBLE, ids=lambda stages: "-".join(stages.values()))
def test_it_learns_exports_and_reads(stages, tmp_path):
    network, config, objective = build(**stages)
    images, batch = typed(TEXTS)
    learn(objective, batch, 100 if stages["prediction"] == "parseq" else 50)
    assert objective.transcribe(batch.pixels) == TEXTS
    write_model(tmp_path, config, network.state_dict())
    options = {"context": 0} if config.capabilities.is_ctc else {}
    readings = list(Reader(tmp_path).read_all(images, **options))
    assert [reading.text for reading in readings] == TEXTS
    assert all(0 < reading.confidence <= 1 for reading in readings)
    assert [char.text for char in readings[3].chars] == list(TEXTS[3])
    if stages["prediction"] == "parseq":
        steps = OnnxParseq(tmp_path, config, 1)
        logits = decode(steps, steps.encode(batch.pixels.numpy()), 4, "ar", 0).logits[:, 0]
        expected = objective.predict(batch.pixels, TEXTS, [range(6)])[0][:, 0, 0]
    else:
        logits = open_session(tmp_path / "model.onnx").run(None, {"pixels": batch.pixels.numpy()})[
            0
        ]
        logits, expected = logits[:, :2], network.read(batch.pixels)[0][:, :2]
    np.testing.assert_allclose(logits, expected.detach(), atol=1e-3)


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_takes_a_step_and_exports(preset, tmp_path):
    network, config, objective = build(name=preset)
    _, batch = typed(TEXTS)
    objective(batch).backward()
    assert all(p.grad is not None and p.grad.isfinite().all() for p in network.parameters())
    write_model(tmp_path, config, network.state_dict())
    graph = open_session(tmp_path / "model.onnx").run(None, {"pixels": batch.pixels.numpy()})[0]
    expected = network.eval().read(batch.pixels)[0].detach()
    np.testing.assert_allclose(graph[:, 0], expected[:, 0], atol=1e-3)


@pytest.mark.parametrize(
    ("stages", "reason"),
    [
        ({"prediction": "segmentation", "context": "blstm"}, "two dimensions"),
        ({"prediction": "mutual", "transformation": "tps"}, "boxes"),
        ({"features": "alexnet"}, "known: small, vgg, resnet50"),
        ({"prediction": "rnnt"}, "known: ctc, attention"),
    ],
)
def test_an_impossible_combination_says_why(stages, reason):
    with pytest.raises(OptionError, match=reason):
        build(**stages)


def test_the_stages_need_one_size():
    with pytest.raises(OptionError, match="one input size"):
        build_network({"name": "crnn"}, Preprocessing(), 5)


def test_options_that_need_a_search_are_refused_and_int8_reads(tmp_path):
    network, config, objective = build(prediction="attention")
    images, batch = typed(TEXTS)
    learn(objective, batch, 60)
    write_model(tmp_path, config, network.state_dict(), list(batch.pixels.numpy()))
    assert [reading.text for reading in Reader(tmp_path).read_all(images)] == TEXTS
    with pytest.raises(OptionError, match="pattern can't apply to a model that predicts by att"):
        Reader(tmp_path).read(images[0], pattern="a+")


def test_the_spline_starts_as_the_identity_and_follows_its_points():
    spline, images = ThinPlateSpline((16, 48)), torch.rand(2, 3, 16, 48)
    torch.testing.assert_close(spline(images), images, atol=1e-3, rtol=0)
    mirrored = spline.targets * torch.tensor((-1, 1))
    warped = spline.warp(images, mirrored.expand(2, -1, -1))
    torch.testing.assert_close(warped, images.flip(3), atol=1e-3, rtol=0)


def test_regions_are_read_from_left_to_right_by_their_mean_class():
    chances = np.zeros((3, 8, 3), np.float32)
    chances[:, :, 0] = 1
    chances[0, 5:8] = [(0, 0.6, 0.4), (0, 0.6, 0.4), (0, 0, 1)]
    chances[:, 1] = [(0.15, 0.85, 0), (0.3, 0.7, 0), (0.15, 0.85, 0)]  # one, with a faint middle
    chances[2, 3] = (0.3, 0.7, 0)  # too faint alone
    assert [token.class_id for token in GREEDY_DECODERS["segmentation"](chances)[0]] == [1, 2]


def test_each_step_meets_the_pixels_of_its_own_character():
    boxes = torch.tensor([[(0, 0, 0.5, 1), (0.5, 0, 1, 1), (0, 0, 0, 0)]])
    inside = box_masks(boxes, 0.25, (8, 16)) & torch.tensor([True, True, False])[:, None, None]
    assert inside[0, 0].nonzero().tolist() == [[3, 3], [3, 4], [4, 3], [4, 4]]
    by_step, by_pixel = torch.randn(1, 3, 5, requires_grad=True), torch.randn(1, 8, 16, 5)
    by_pixel[0, 3:5, 3:5], by_pixel[0, 3:5, 11:13] = by_step[0, :2].detach()
    assert divergence(*line_up(by_step, by_pixel, inside)) == pytest.approx(0, abs=1e-6)
    teacher, pupil = line_up(by_step, by_pixel.flip(2).requires_grad_(), inside)
    (loss := divergence(teacher, pupil)).backward()
    assert loss > 0.01
    assert by_step.grad is None


def test_segmentation_refuses_real_crops(recipe, crops, run, tmp_path):
    recipe.write_text(
        "[model]\npreprocessing = { widths = [96], fixed = true }\n"
        "architecture = { name = 'stages', prediction = 'segmentation', hidden = 32 }\n"
        "[schedule]\nsamples = 8"
    )
    result = run("train", crops, "--recipe", recipe, "--out", tmp_path / "out")
    assert result.status == 2
    assert "real crops lack" in result.err
