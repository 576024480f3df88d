import pytest
from support import draw

TINY = """
checkpoint_minutes = 0
pairs = 4
calibration_pairs = 6

[model.architecture]
name = "conv-attention"
channels = [8, 8, 16]
blocks = [0, 0, 1]
width = 32
layers = 1
heads = 2
hidden = 32

[schedule]
samples = 200
batch = 8
warmup_steps = 2
decay = 0.5
"""


@pytest.fixture
def recipe(tmp_path):
    (path := tmp_path / "tiny.toml").write_text(TINY)
    return path


@pytest.fixture
def crops(tmp_path):
    """A text list of ten crops."""
    (folder := tmp_path / "crops").mkdir()
    for number in range(10):
        draw(f"A{number}").save(folder / f"{number}.png")
    (folder / "labels.txt").write_text("".join(f"{n}.png\tA{n}\n" for n in range(10)))
    return folder


@pytest.fixture(autouse=True)
def words_loaded_once(words, languages, monkeypatch):
    monkeypatch.setattr("literatim.synth.strings.words.Words.western", lambda: words)
    monkeypatch.setattr("literatim.training.recognition.sources.load_languages", lambda: languages)
