"""Training on the user's own crops, patterns and words."""

import random
import re
import signal

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import CHARSET, CONFIG, assert_exports_its_checkpoint, draw

from literatim import Reader
from literatim.data.holdout import Part
from literatim.data.layouts import samples_in
from literatim.models.config import BUNDLED, ModelConfig
from literatim.nets.architectures import restore_network
from literatim.synth.crops.renderer import OwnRenderer, Plates
from literatim.synth.strings.own import ListedWords, Lookalikes, PatternStrings
from literatim.training.checkpoint import CHECKPOINT, Checkpoint
from literatim.training.loop import trainer
from literatim.training.recipe import Data, Recipe
from literatim.training.recognition.outcome import Comparison, verdict
from literatim.training.recognition.real import load_real
from literatim.training.recognition.sources import load_sources
from literatim.training.start import with_characters


def write_crops(folder, labelled):
    """`labelled` holds what is drawn, and its label."""
    folder.mkdir()
    for number, (text, _) in enumerate(labelled):
        draw(text).save(folder / f"{number}.png")
    lines = (f"{number}.png\t{label}\n" for number, (_, label) in enumerate(labelled))
    (folder / "gt.txt").write_text("".join(lines), "utf-8")
    return folder


@pytest.fixture
def short(tmp_path):
    """Fine-tuning that ends by a count of samples, so that no result depends on the machine."""
    (path := tmp_path / "short.toml").write_text(
        "pairs = 0\ncalibration_pairs = 0\n"
        "[schedule]\nsamples = 500\nbatch = 8\nrate = 6e-4\nwarmup_steps = 2\ndecay = 1\n"
        "[data]\nadapt = true\nreal_share = 0.8\n"
    )
    return path


def test_it_learns_a_convention_and_says_that_it_got_better(run, short, tmp_path):
    numbers = [f"{n // 100}-{n % 100:02}" for n in random.Random(0).sample(range(100, 1000), 90)]
    crops = write_crops(tmp_path / "crops", [(n, n.replace("-", "")) for n in numbers * 2])
    done = run("train", crops, "--recipe", short, "--out", out := tmp_path / "model")
    found = re.findall(
        r"labels (not )?in training .*: (\S+)% exactly right before, (\S+)%", done.err
    )
    assert [(kind, float(a) < 20, float(b) > 60) for kind, a, b in found] == [
        ("not ", True, True),
        ("", True, True),
    ], done.err
    assert "the model got better" in done.err
    assert Reader(out).read(draw("4-27")).text == "427"


def test_a_loss_is_said_plainly():
    assert "WORSE" in verdict([Comparison("a", 60, 50, 52, 2), Comparison("b", 60, 50, 40, 10)])


@pytest.mark.parametrize(
    ("after", "changed", "said"),
    [
        (1800, 0, "no clear difference"),
        (1798, 60, "no clear difference"),
        (1802, 60, "no clear difference"),
        (1790, 60, "no clear difference"),
        (1790, 10, "WORSE"),
        (1780, 60, "WORSE"),
        (1820, 60, "got better"),
    ],
)
def test_a_change_within_chance_is_neither_gain_nor_loss(after, changed, said):
    assert said in verdict([Comparison("a", 2000, 1800, after, changed)])


def test_added_characters_change_no_reading():
    before = Checkpoint.of_model(BUNDLED)
    after = with_characters(before, "ЖЩЯ")
    pixels = torch.from_numpy(np.array(draw("Harbour 27").resize((160, 32)))[None])
    old, new = (restore_network(c.config, c.weights).eval()(pixels) for c in (before, after))
    assert torch.allclose(new[..., :-3], old, atol=1e-4)
    assert torch.equal(new.argmax(3), old.argmax(3))


@pytest.mark.parametrize(("letter", "rate"), [("A", 6e-4), ("Ж", 9e-4)])
def test_only_a_run_that_adds_characters_takes_their_rate(run, short, tmp_path, letter, rate):
    crops = write_crops(tmp_path / "crops", [(f"A{n}", f"{letter}{n}") for n in range(10)])
    settings = short.read_text().replace("samples = 500", "samples = 1")
    short.write_text("new_characters_rate = 9e-4\n" + settings)
    command = ("train", crops, "--recipe", short, "--out", out := tmp_path / "model")
    for again in ([], ["--resume"]):
        done = run(*command, *again)
        assert done.status == 0, done.err
        assert Recipe.saved_in(out).schedule.rate == rate


def test_ten_crops_train_with_a_batch_of_256_and_a_script_that_no_font_has(run, short, tmp_path):
    crops = write_crops(tmp_path / "crops", [(f"A{n}", f"京{n}") for n in range(10)])
    settings = short.read_text().replace("samples = 500\nbatch = 8", "samples = 1\nbatch = 256")
    short.write_text(settings + "lookalikes = true\n")
    done = run("train", crops, "--recipe", short, "--out", out := tmp_path / "model")
    assert done.status == 0, done.err
    assert "no font has '京'" in done.err, done.err
    assert ModelConfig.load(out).charset == ModelConfig.load(BUNDLED).charset + "京"


@pytest.mark.parametrize("source", ["--pattern", "--words"])
def test_it_trains_with_no_labels_at_all(run, source, tmp_path):
    (words := tmp_path / "words.txt").write_text("жж\nщ\n", "utf-8")
    given = words if source == "--words" else "[ЖжЩщ]{2}"
    done = run("train", source, given, "--minutes", 0.01, "--out", out := tmp_path / "model")
    assert done.status == 0, done.err
    assert "rendered text (200 crops)" in done.err, done.err
    assert ModelConfig.load(out).charset == ModelConfig.load(BUNDLED).charset + "ЖЩжщ"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_a_model_that_reads_and_a_run_that_resumes(
    run, recipe, crops, tmp_path, monkeypatch, number
):
    step = trainer.Trainer._step

    def interrupted(self, batch):
        if self._position.step == 2:
            signal.raise_signal(number)
        step(self, batch)

    monkeypatch.setattr(trainer.Trainer, "_step", interrupted)
    done = run("train", crops, "--recipe", recipe, "--out", out := tmp_path / "run")
    assert "interrupted" in done.err
    assert Checkpoint.load(out / CHECKPOINT).position.step == 3
    assert_exports_its_checkpoint(out)
    assert run("train", "--out", out, "--resume").status == 0
    assert ModelConfig.load(out).history.samples >= 200


def test_a_label_at_the_limit_is_kept_and_a_longer_one_is_listed(tmp_path):
    from parseq_support import tiny_config

    crops = write_crops(tmp_path / "crops", [("abc", "abcabc"), ("abc", "abcabca"), ("a", "ax")])
    real = load_real(samples_in([crops]), tiny_config())
    assert [crop.label for crop in real.parts[Part.TRAINING]] == ["abcabc"]
    assert [reason.partition("gt.txt")[2] for reason in real.left_out] == [
        ":2: the label has 7 characters, and the model can read 6 here",
        ":3: the charset lacks 'x'",
    ]


def test_stored_crops_come_back_as_they_were(tmp_path):
    crops = write_crops(tmp_path / "crops", [("exit", "exit"), ("é", "é -]^\\")])
    stored = load_real(samples_in([crops]), CONFIG).parts[Part.TRAINING]
    assert [crop.label for crop in stored] == ["exit", "é -]^\\"]
    assert np.array_equal(stored[1:][0].pixels, draw("é"))


@given(
    st.sampled_from([r"[A-Z]{2}\d{3}", r"(SN|ID)-\d+", r"\d\.\d{2}( kg)?", "[α-ω]{1,30}"]),
    st.randoms(),
)
def test_strings_from_a_pattern_match_it(pattern, rng):
    assert re.fullmatch(pattern, PatternStrings(pattern, CHARSET).draw(rng))


def test_lookalikes_keep_the_shape_and_leave_the_vocabulary():
    rng, labels = random.Random(0), ["AB-123", "CD-456"]
    drawn = {Lookalikes(labels).draw(rng) for _ in range(100)}
    assert all(re.fullmatch("[A-D]{2}-[1-6]{3}", text) for text in drawn)
    assert len(drawn - set(labels)) > 90
    assert {ListedWords(["exit"]).draw(rng) for _ in range(100)} > {"exit", "Exit", "EXIT"}


def test_plates_follow_labels_that_leave_out_separators(words, crops):
    config = ModelConfig.load(BUNDLED)
    own = load_sources(Data((crops,), lookalikes=True), config).own
    assert own.plates is Plates.BARE
    renderer = OwnRenderer(own.materials, [Lookalikes(["AB123CD"])], "0", plates=own.plates)
    for crop in (renderer.draw() for _ in range(30)):
        assert re.fullmatch(r"[A-D]{2}[1-3]{3}[A-D]{2}", crop.text)
        assert len(crop.boxes) == 7
    (crops / "labels.txt").write_text("".join(f"{n}.png\tA-{n}\n" for n in range(10)))
    assert load_sources(Data((crops,), lookalikes=True), config).own.plates is Plates.AS_WRITTEN
