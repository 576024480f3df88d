"""Against what the authors' implementation computes for checkpoints of random weights."""

import json
import os
from pathlib import Path

import numpy as np
import pytest
import torch
from parseq_support import MODES

from literatim import Reader
from literatim.conversion.importing.parseq import infer_config, rename
from literatim.imaging.load import load_image
from literatim.models.locate import model_folder
from literatim.nets.architectures import build_network, restore_network
from literatim.recognition.parseq import modes
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.text.charset import Charset
from literatim.training.checkpoint import Checkpoint
from literatim.training.recognition.objectives.permutation import PermutationObjective
from literatim.training.recognition.torch_parseq import TorchParseq

FIXTURES = Path(os.environ.get("PARSEQ_FIXTURES", Path(__file__).parents[3] / "shared" / "parseq"))
CHECKPOINTS = ["bare/weights.pt", "lightning/last.ckpt", "lightning/with-scheduler.ckpt"]

pytestmark = [
    pytest.mark.skipif(not FIXTURES.is_dir(), reason="set PARSEQ_FIXTURES to the parity fixtures"),
    pytest.mark.filterwarnings("ignore::literatim.TooLongWarning"),
]


def opened(name):
    """The converted model, its network, its expected results and its input pixels."""
    folder, source = model_folder(FIXTURES / name), (FIXTURES / name).parent
    model = Checkpoint.of_model(folder)
    images = map(load_image, sorted((source / "images").iterdir()))
    pixels = np.stack([model.config.preprocessing.apply(image).pixels for image in images])
    expected = json.loads((source / "expected.json").read_text("utf-8"))
    return model.config, restore_network(model.config, model.weights).eval(), expected, pixels


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("name", CHECKPOINTS)
def test_texts_and_confidences_are_the_authors(name, mode):
    source, (decode, refine) = (FIXTURES / name).parent, MODES[mode]
    expected = json.loads((source / "expected.json").read_text("utf-8"))
    reader = Reader(FIXTURES / name, decode=decode, refine=refine)
    readings = list(reader.read_all(source / each["image"] for each in expected[mode]))
    assert [r.text for r in readings] == [each["text"] for each in expected[mode]]
    assert [r.literal for r in readings] == [each["text"] for each in expected["nar"]]
    assert [r.confidence for r in readings] == pytest.approx(
        [each["confidence"] for each in expected[mode]], rel=2e-3, abs=0
    )


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("engine", ["pytorch", "onnx"])
def test_logits_are_the_authors(engine, mode):
    config, network, _, pixels = opened(CHECKPOINTS[0])
    expected = np.load(FIXTURES / "bare" / "logits.npz")
    assert np.abs(pixels.transpose(0, 3, 1, 2) / 127.5 - 1 - expected["inputs"]).max() < 1e-6
    folder = model_folder(FIXTURES / CHECKPOINTS[0])
    model = TorchParseq(network) if engine == "pytorch" else OnnxParseq(folder, config, 1)
    logits = modes.decode(model, model.encode(pixels), len(pixels), *MODES[mode]).logits
    assert np.abs(logits - expected[mode]).max() < 1e-3


@pytest.mark.parametrize("name", CHECKPOINTS)
def test_the_training_loss_is_the_authors(name):
    config, network, expected, pixels = opened(name)
    objective, given = PermutationObjective(network, Charset(config.charset)), expected["training"]
    loss = objective.loss(torch.from_numpy(pixels), given["labels"], given["orders"])
    assert loss.item() == pytest.approx(given["loss"], abs=1e-4)


@pytest.mark.parametrize(
    ("layout", "preset", "count"),
    [("small", "parseq-s", 23_832_671), ("tiny", "parseq-ti", 6_018_143)],
)
def test_the_published_layouts_load_with_no_key_left_over(layout, preset, count):
    shapes = json.loads((FIXTURES / f"{layout}-keys.json").read_text())
    weights = rename({name: torch.rand(shape) for name, shape in shapes.items()})
    config = infer_config(weights, {})
    imported = restore_network(config, weights).eval()
    assert sum(parameter.numel() for parameter in imported.parameters()) == count
    # Heads leave no trace in the shapes, so only the outputs can tell that the preset has them.
    named = build_network({"name": preset}, config.preprocessing, 95).eval()
    named.load_state_dict(weights)
    pixels = np.random.default_rng(0).integers(256, size=(1, 32, 128, 3), dtype=np.uint8)
    one, other = (
        modes.all_at_once(s, s.encode(pixels), 1) for s in map(TorchParseq, (imported, named))
    )
    assert np.array_equal(one.logits, other.logits)
