"""Training on labels that leave something out."""

import numpy as np
import pytest
import torch
from support import CHARSET, CONFIG, SANS, draw, seen

from literatim.data.holdout import Part
from literatim.errors import DataError
from literatim.metrics.correctness import is_right
from literatim.text.omissions import parse_omissions
from literatim.training.bundle import pack, unpack
from literatim.training.loop.task import Batch
from literatim.training.recipe import Data
from literatim.training.recognition.objectives.ctc import CtcObjective
from literatim.training.recognition.sources import real_crops
from literatim.training.recognition.stream import Label

CASES = [
    ("Exit", "EXIT", "case", True),
    ("Exit", "EXIT", "punctuation spaces separators", False),
    ("Exit!", "EXIT", "case", False),
    ("Joe's", "Joes", "punctuation", True),
    ("Joe s", "Joes", "punctuation", False),
    ("Joe's Bar", "JOESBAR", "case punctuation spaces", True),
    ("AB-12 C", "AB12C", "separators", True),
    ("AB/12", "AB12", "separators", False),
    ("A-A", "AA", "separators", True),
    ("AB-13", "AB12", "separators", False),
    ("Cafe", "café", "case", False),
    ("B12\n 05.27", "B12", "second-row", True),
    ("B12\n 05.27", "B12", "separators", False),
    ("B1\n 2", "B12", "separators second-row", False),
]


def loss_of(shown, label, omissions):
    """For a network that clearly sees `shown`, whose second row follows a line break."""
    first, _, second = shown.partition("\n")
    rows = [seen(row, *[{"": 1}] * (12 - len(row))).probs for row in (first, second)]
    logits = torch.from_numpy(np.stack(rows)).log()[None]
    objective = CtcObjective(lambda _: logits, CHARSET)
    return objective(Batch(None, [Label(label, None, None, omissions)])).item()


@pytest.mark.parametrize(("shown", "label", "names", "forgiven"), CASES)
def test_the_loss_forgives_exactly_what_is_left_out(shown, label, names, forgiven):
    loss = loss_of(shown, label, parse_omissions(names.split()))
    assert loss < 0.01 if forgiven else loss > 10


@pytest.mark.parametrize(("shown", "label", "names", "forgiven"), CASES[:-1])
def test_validation_forgives_the_same(shown, label, names, forgiven):
    assert (
        is_right(label, shown.replace("\n", ""), omissions=parse_omissions(names.split()))
        == forgiven
    )


def test_only_the_named_sets_are_loose_and_a_bundle_keeps_that(crops, tmp_path):
    draw("Loud").save(crops / "loud.png")
    (crops / "shouted.txt").write_text("loud.png\tLOUD\n")
    (fonts := tmp_path / "fonts").mkdir()
    (fonts / "sans.ttf").write_bytes(SANS.read_bytes())
    data = Data(real=(crops,), fonts=fonts, leaves_out={"Shout*": ("case",)})
    pack(data, CONFIG, tmp_path / "bundle.zip", lambda: None)
    unpacked = real_crops(unpack(Data(bundle=tmp_path / "bundle.zip"), tmp_path / "out")[0], CONFIG)
    for real in (real_crops(data, CONFIG), unpacked):
        loose = {c.label: c.omissions for part in Part for c in real.parts[part] if c.omissions}
        assert loose == {"LOUD": {"case"}}
        assert len(real) == 11


def test_a_name_that_fits_no_set_is_refused(crops):
    with pytest.raises(DataError, match="names 'lables', but the datasets are labels"):
        real_crops(Data(real=(crops,), leaves_out={"lables": ("case",)}), CONFIG)


def test_a_wrong_omission_is_a_wrong_call(run, crops, tmp_path):
    done = run("train", crops, "--leaves-out", "case,accents", "--out", tmp_path / "run")
    assert done.status == 2
    assert "not 'accents'" in done.err
