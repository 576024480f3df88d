import hashlib
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
import torch
from parseq_support import authors_state, write_checkpoint
from support import draw

from literatim import ModelError, Reader
from literatim.reading.config import ModelConfig
from literatim.reading.locate import model_folder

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
    assert (decoding.mode, decoding.refinements, marker.exists()) == ("nar", 3, False)
    assert Reader(path, decode="ar").read(draw("a")) == Reader(checkpoint).read(draw("a"))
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


@pytest.fixture
def hub(checkpoint):
    """Serves the checkpoint on loopback, as the hub serves baudm/parseq-small."""
    content = checkpoint.read_bytes()

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            known = self.path == "/baudm/parseq-small/resolve/main/pytorch_model.bin"
            self.send_response(200 if known else 404)
            self.send_header("X-Repo-Commit", "0" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", len(content) * known)
            self.end_headers()
            return known

        def do_GET(self):
            self.wfile.write(content * self.do_HEAD())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_published_model_is_downloaded_once_and_then_needs_no_pytorch(hub, checkpoint, tmp_path):
    draw("abc").save(image := tmp_path / "crop.png")
    own = {
        k: v for k, v in os.environ.items() if not k.startswith("HF_") and "PROXY" not in k.upper()
    }
    own |= {"HF_ENDPOINT": hub, "HF_HOME": str(tmp_path), "LITERATIM_CACHE": str(tmp_path)}

    def read(model, **more):
        command = [sys.executable, "-m", "literatim", "read", image, "--model", model]
        return subprocess.run(command, env=own | more, capture_output=True, text=True)

    offline = read("parseq", HF_HUB_OFFLINE="1")
    assert (offline.returncode, "--model pytorch_model.bin" in offline.stderr) == (2, True)
    expected = Reader(checkpoint).read(image).text + "\n"
    assert read("parseq").stdout == expected
    (tmp_path / "torch.py").write_text("raise ModuleNotFoundError('no torch', name='torch')")
    assert read("parseq", PYTHONPATH=str(tmp_path), HF_HUB_OFFLINE="1").stdout == expected
    assert "pip install" in read("parseq-tiny", PYTHONPATH=str(tmp_path)).stderr


def test_a_checkpoint_can_be_fine_tuned_with_new_characters(checkpoint, run, tmp_path):
    for number in range(4):
        draw(f"Ü{number}").save(tmp_path / f"{number}.png")
    (tmp_path / "gt.txt").write_text("".join(f"{n}.png\tÜ{n}\n" for n in range(4)), "utf-8")
    out = tmp_path / "run"
    done = run("train", tmp_path, "--from", checkpoint, "--minutes", 0.01, "--out", out)
    assert done.status == 0, done.err
    before, after = ModelConfig.load(model_folder(checkpoint)), ModelConfig.load(out)
    assert (after.charset, after.architecture) == (before.charset + "Ü", before.architecture)
    assert Reader(out).read(draw("a"), pattern="Ü").text == "Ü"
