"""New networks that start with the trunk of another model."""

import pytest
import torch
from support import draw

from literatim import Reader
from literatim.models.config import BUNDLED, ModelConfig
from literatim.training.checkpoint import Checkpoint
from literatim.training.recipe import load_recipe
from literatim.training.start import starting_point

SHORT = """
extends = "parseq-mini"
pairs = 2
[schedule]
samples = 12
batch = 2
warmup_steps = 1
[data]
rare_share = 0
"""
CTC = """
[model]
trunk = "literatim"
charset = "0123456789"
architecture = { name = "conv-attention" }
[schedule]
samples = 1
"""


def test_a_frozen_trunk_stays_as_it_was_while_the_decoder_learns(run, crops, tmp_path):
    (recipe := tmp_path / "short.toml").write_text(SHORT)
    out = tmp_path / "run"
    assert run("train", crops, "--recipe", recipe, "--out", out).status == 0
    start, end = (
        starting_point(load_recipe(recipe)),
        Checkpoint.load(out / "checkpoint.safetensors"),
    )
    for name, weights in Checkpoint.of_model(BUNDLED).weights.items():
        assert torch.equal(end.weights[f"encoder.frames.{name}"], weights), name
    assert not torch.equal(end.weights["decoder.head.weight"], start.weights["decoder.head.weight"])
    assert Checkpoint.of_model(out).weights["decoder.head.weight"].dtype == torch.float16
    assert not ModelConfig.load(out).preprocessing.fixed
    assert len(list(Reader(out).read_all([draw("A"), draw("a longer text")]))) == 2


def test_a_ctc_model_with_another_charset_takes_the_trunk_and_not_the_head(tmp_path):
    (recipe := tmp_path / "digits.toml").write_text(CTC)
    new, old = starting_point(load_recipe(recipe)).weights, Checkpoint.of_model(BUNDLED).weights
    assert torch.equal(new["columns.weight"], old["columns.weight"])
    assert len(new["head.bias"]) == 2 * 11


@pytest.mark.parametrize("trunk", ["literatim", "detector"])
def test_a_trunk_of_another_shape_is_refused(run, tmp_path, trunk):
    narrow = CTC.replace('"conv-attention"', '"conv-attention", width = 64')
    (recipe := tmp_path / "narrow.toml").write_text(narrow.replace("literatim", trunk))
    done = run("train", "--recipe", recipe, "--out", tmp_path / "run")
    assert done.status == 2
    assert f"the trunk of {trunk} does not fit" in done.err
