"""The PARSeq that is in the package."""

import pickle
import zlib

import pytest
import torch
from parseq_support import MODES
from PIL import ImageOps
from support import draw

from literatim import NoMatchWarning, Reader, TooLongWarning
from literatim.models.config import BUNDLED, BUNDLED_PARSEQ
from literatim.training.checkpoint import Checkpoint, halved

TEXTS = ["Harbour", "7", "SN-4K72", "Müller & Söhne", "recieve", "€14.50"]


@pytest.fixture(scope="module")
def mini():
    return Reader("parseq-mini")


@pytest.mark.parametrize(("decode", "refine"), MODES.values())
def test_each_mode_reads_clear_text_as_it_is_written(decode, refine):
    reader = Reader("parseq-mini", decode=decode, refine=refine)
    assert [reading.text for reading in reader.read_all(map(draw, TEXTS))] == TEXTS


def test_a_reading_does_not_depend_on_the_widths_in_its_batch(mini):
    images = list(map(draw, TEXTS * 3))
    for image, together in zip(images, mini.read_all(images), strict=True):
        assert mini.read(image).confidence == pytest.approx(together.confidence, abs=1e-4)


def test_constraints_steer_it(mini):
    assert mini.read(draw("1O5"), pattern=r"\d+").text == "105"
    assert mini.read(draw("HARBOUR"), lexicon=["Harvest", "Harbour"]).text == "Harbour"
    with pytest.warns(NoMatchWarning):
        assert mini.read(draw("HARBOUR"), pattern=r"\d{3}").text == ""


def test_spans_lie_over_the_text_of_a_loose_crop(mini):
    word = draw("Harbour")
    loose = ImageOps.expand(word, (200, 0, 20, 0), "white")
    chars = mini.read(loose, effort="fast").chars
    assert 190 < chars[0].span[0] < chars[3].span[0] < chars[-1].span[1] <= 210 + word.width


def test_a_line_that_is_too_long_for_it_has_no_confidence(mini):
    with pytest.warns(TooLongWarning):
        assert mini.read(draw("Payment is due within thirty days"), effort="fast").confidence == 0


@pytest.mark.parametrize("name", ["parseq-mini", "literatim"])
def test_a_bundled_model_keeps_its_name_in_other_processes(name):
    assert pickle.loads(pickle.dumps(Reader(name))).read(draw("Exit")).models == (name,)


def test_it_has_the_trunk_of_the_bundled_recogniser():
    own = Checkpoint.of_model(BUNDLED_PARSEQ).weights
    for name, weights in halved(Checkpoint.of_model(BUNDLED).weights).items():
        assert torch.equal(own[f"encoder.frames.{name}"], weights), name


def test_it_adds_at_most_eight_megabytes_to_the_wheel():
    assert sum(len(zlib.compress(path.read_bytes())) for path in BUNDLED_PARSEQ.iterdir()) < 8e6
