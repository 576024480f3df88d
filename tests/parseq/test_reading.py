"""A tiny model learns a few crops, and is then read through every mode and option."""

import json
import re

import numpy as np
import pytest
import torch
from parseq_support import MODES, tiny_config
from support import draw

from literatim import OptionError, Reader, TooLongWarning
from literatim.conversion.export import write_model
from literatim.decoding.notices import NO_MATCH
from literatim.models.config import ModelConfig
from literatim.nets.architectures import restore_network
from literatim.recognition.parseq import modes
from literatim.recognition.parseq.graphs import OnnxParseq
from literatim.text.charset import Charset
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.permutation import PermutationObjective
from literatim.training.recognition.stream import Label
from literatim.training.recognition.torch_parseq import TorchParseq

TEXTS = ["abc", "cab", "A1", "2", "0110", "Bb2ca"]
IMAGES = [draw(text, margins=(8, 12, 8, 12)) for text in TEXTS]


@pytest.fixture(scope="module")
def learned(tmp_path_factory):
    torch.manual_seed(0)
    config = tiny_config()
    network = restore_network(config, {})
    objective = PermutationObjective(network, Charset(config.charset))
    pixels = np.stack([config.preprocessing.apply(image).pixels for image in IMAGES])
    batch = Batch(torch.from_numpy(pixels), [Label(text, None) for text in TEXTS])
    optimiser = torch.optim.AdamW(network.parameters(), 3e-3)
    for _ in range(300):
        optimiser.zero_grad()
        objective(batch).backward()
        optimiser.step()
    assert objective.eval().transcribe(batch.pixels) == TEXTS
    write_model(folder := tmp_path_factory.mktemp("learned"), config, network.state_dict())
    return folder


@pytest.mark.parametrize("mode", MODES)
def test_it_reads_them_back_alone_and_in_a_batch(learned, mode):
    decode, refine = MODES[mode]
    reader = Reader(learned, decode=decode, refine=refine)
    together, alone = list(reader.read_all(IMAGES)), [reader.read(image) for image in IMAGES]
    assert [r.text for r in together] == [r.text for r in alone] == TEXTS
    assert [r.confidence for r in together] == pytest.approx([r.confidence for r in alone], 1e-5)


@pytest.mark.parametrize("mode", MODES)
def test_onnx_equals_pytorch(network, mode, tmp_path):
    config = tiny_config(len(network.decoder.layers))
    write_model(tmp_path, config, network.state_dict())
    pixels = np.random.default_rng(0).integers(256, size=(5, 16, 48, 3), dtype=np.uint8)
    one, other = (
        modes.decode(model, model.encode(pixels), 5, *MODES[mode]).logits
        for model in (TorchParseq(network), OnnxParseq(tmp_path, config, 1))
    )
    assert np.abs(one - other).max() < 1e-4


def test_left_to_right_stops_when_every_text_has_ended(learned):
    config = ModelConfig.load(learned)
    model = OnnxParseq(learned, config, 1)
    pixels = np.stack([config.preprocessing.apply(image).pixels for image in IMAGES[2:4]])
    assert modes.left_to_right(model, model.encode(pixels), 2).logits.shape[1] == len("A1") + 1


@pytest.mark.parametrize(
    ("options", "allowed"),
    [
        ({"allow": "012"}, "[012]*"),
        ({"pattern": "[abc]{3}"}, "[abc]{3}"),
        ({"lexicon": ["cab", "A1", "22"]}, "cab|A1|22"),
    ],
)
@pytest.mark.filterwarnings("ignore::literatim.NoMatchWarning")
def test_a_constraint_holds_and_invents_nothing_confidently(learned, options, allowed):
    for text, reading in zip(TEXTS, Reader(learned).read_all(IMAGES, **options), strict=True):
        assert re.fullmatch(allowed, reading.text) or reading.warning == NO_MATCH
        assert reading.literal == text
        fits = bool(re.fullmatch(allowed, text))
        assert (reading.text == text) == fits
        assert (reading.confidence > 0.5) == fits


def test_alternatives_are_other_texts_that_share_the_doubt(learned):
    reading = Reader(learned).read(IMAGES[0], alternatives=3)
    assert len({reading.text, *(other.text for other in reading.alternatives)}) == 4
    assert reading.confidence + sum(other.confidence for other in reading.alternatives) <= 1


@pytest.mark.parametrize(
    ("keywords", "options", "cause"),
    [
        ({}, {"context": 0.5}, "context can't apply"),
        ({}, {"language": "de"}, "language can't apply"),
        ({}, {"vocabulary": ["ab"]}, "vocabulary can't apply"),
        ({"decode": "nar"}, {"allow": "ab"}, "need decode 'ar'"),
        ({"refine": 1}, {"pattern": "a+"}, "no refinement"),
        ({"decode": "beam"}, {}, "'ar' or 'nar'"),
        ({"refine": -1}, {}, "from 0 to"),
    ],
)
def test_an_option_that_cannot_apply_says_why(learned, keywords, options, cause):
    with pytest.raises(OptionError, match=cause):
        Reader(learned, **keywords).read(IMAGES[0], **options)


def test_decoding_modes_do_not_apply_to_the_bundled_model():
    with pytest.raises(OptionError, match="PARSeq models only"):
        Reader(decode="nar")


def test_a_crop_that_is_too_wide_gets_a_warning(learned, run, tmp_path):
    draw("abc" * 8).save(path := tmp_path / "line.png")
    with pytest.warns(TooLongWarning, match="at most 6 characters"):
        Reader(learned).read(path)
    done = run("read", path, "--model", learned, "--format", "jsonl")
    assert done.status == 0
    assert f"warning: {path}" in done.err
    assert "at most 6" in json.loads(done.out)["warning"]


def test_int8_reports_its_agreement_and_does_not_depend_on_the_batch(learned, run, tmp_path):
    for number, image in enumerate(IMAGES):
        image.save(tmp_path / f"{number}.png")
    done = run("export", learned, out := tmp_path / "int8", "--int8", "--data", tmp_path)
    assert done.status == 0, done.err
    assert "6 of 6 crops" in done.err, done.err
    assert b"MatMulInteger" in (out / "model.onnx").read_bytes()
    reader = Reader(out)
    assert [r.confidence for r in reader.read_all(IMAGES)] == pytest.approx(
        [reader.read(image).confidence for image in IMAGES], 1e-5
    )
