import os
import subprocess
import sys
from pathlib import Path

import pytest
import torch
from parseq_support import authors_state, write_checkpoint
from support import draw

from literatim import ModelError, Reader
from literatim.models.config import ModelConfig
from literatim.models.locate import model_folder

pytestmark = pytest.mark.filterwarnings("ignore::literatim.TooLongWarning")


class Touches:
    """Unpickled in the usual way, it creates a file."""

    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return Path.touch, (self.path,)


def test_a_lightning_checkpoint_gives_its_settings_and_runs_no_code(checkpoint, tmp_path):
    marker = tmp_path / "ran"
    path = write_checkpoint(
        tmp_path / "last.CKPT",
        lambda state: {
            "state_dict": {f"model.{name}": tensor for name, tensor in state.items()},
            "hyper_parameters": {"decode_ar": False, "refine_iters": 3, "dec_num_heads": 2},
            "lr_schedulers": [Touches(marker)],
        },
    )
    decoding = ModelConfig.load(model_folder(path)).decoding
    assert decoding.mode == "nar"
    assert decoding.refinements == 3
    assert not marker.exists()
    readings = (
        reader.read(draw("a")) for reader in (Reader(path, decode="ar"), Reader(checkpoint))
    )
    assert len({(reading.chars, reading.confidence) for reading in readings}) == 1
    torch.load(path, weights_only=False)
    assert marker.exists()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"not a checkpoint", "or a damaged one"),
        ({"weight": torch.zeros(2)}, "not a PARSeq checkpoint"),
        ({"pos_queries": torch.zeros(1, 26, 8)}, "not a whole PARSeq checkpoint"),
        (authors_state() | {"stray": torch.zeros(1)}, "stray"),
        (authors_state() | {"encoder.pos_embed": torch.zeros(1, 48, 64)}, "image size"),
    ],
)
def test_a_wrong_file_is_named_with_its_cause(tmp_path, content, cause):
    path = tmp_path / "wrong.pt"
    path.write_bytes(content) if isinstance(content, bytes) else torch.save(content, path)
    with pytest.raises(ModelError, match=f"(?s)wrong.pt: .*{cause}"):
        Reader(path)


def test_a_download_with_no_known_revision_is_pinned_by_its_hash(hub, checkpoint):
    hub.publish("parseq-tiny", checkpoint.read_bytes(), pinned=False)
    with pytest.raises(ModelError, match=r"where e7a21b54 was expected.*--model"):
        Reader("parseq-tiny")


def test_a_published_model_is_downloaded_once_and_then_needs_no_pytorch(hub, checkpoint, tmp_path):
    draw("abc").save(image := tmp_path / "crop.png")
    hub.publish("parseq", checkpoint.read_bytes())
    expected = Reader(checkpoint).read(image).text
    assert Reader("parseq").read(image).text == expected
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError('no torch', name='torch')")

    def read(model):
        command = [sys.executable, "-m", "literatim", "read", image, "--model", model]
        environment = os.environ | {"PYTHONPATH": str(tmp_path)}
        return subprocess.run(command, env=environment, capture_output=True, text=True)

    assert read("parseq").stdout == expected + "\n"
    assert "pip install" in read("parseq-tiny").stderr
    assert len(hub.requests) == 1


def test_a_checkpoint_can_be_fine_tuned_with_new_characters(checkpoint, run, tmp_path):
    for number in range(4):
        draw(f"Ü{number}").save(tmp_path / f"{number}.png")
    (tmp_path / "gt.txt").write_text("".join(f"{n}.png\tÜ{n}\n" for n in range(4)), "utf-8")
    out = tmp_path / "run"
    done = run("train", tmp_path, "--from", checkpoint, "--minutes", 0.01, "--out", out)
    assert done.status == 0, done.err
    before, after = ModelConfig.load(model_folder(checkpoint)), ModelConfig.load(out)
    assert after.charset == before.charset + "Ü"
    assert after.architecture == before.architecture
    assert Reader(out).read(draw("a"), pattern="Ü").text == "Ü"
