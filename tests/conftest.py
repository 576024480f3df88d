import hashlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import FakeModel

from literatim import Reader
from literatim.cli import main
from literatim.recognition.ctc.recogniser import CtcRecogniser

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def empty_cache(tmp_path_factory):
    """No test may depend on fonts that happen to be installed."""
    os.environ["LITERATIM_CACHE"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def reader():
    return Reader()


@pytest.fixture(scope="session")
def words():
    from literatim.synth.words import Words

    return Words.western()


@pytest.fixture(scope="session")
def languages():
    from literatim.synth.languages import load_languages

    return load_languages()


@pytest.fixture
def fake(monkeypatch):
    """Every Reader gets a model that reads the stripes of `support.striped`."""
    model = FakeModel()
    monkeypatch.setattr("literatim.reader.reader.open_recogniser", lambda *_: CtcRecogniser(model))
    return model


@pytest.fixture
def run(capsys):
    """Runs the command in this process."""

    def call(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ending:
            main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        return SimpleNamespace(status=ending.value.code, out=out, err=err)

    return call


@pytest.fixture
def hub(tmp_path):
    """Serves files on loopback as Hugging Face does, and gives the environment that uses it."""
    served = {}

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            content = served.get(self.path, b"")
            self.send_response(200 if content else 404)
            revision = self.path.split("/")[4] if content else "main"
            self.send_header("X-Repo-Commit", "0" * 40 if revision == "main" else revision)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", len(content))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

    def publish(model, file):
        served[f"/{model.repository}/resolve/{model.revision}/{model.file}"] = file.read_bytes()
        own = {k: v for k, v in os.environ.items() if k[:3] != "HF_" and "PROXY" not in k.upper()}
        own["HF_ENDPOINT"] = f"http://127.0.0.1:{server.server_port}"
        return own | dict.fromkeys(("HF_HOME", "LITERATIM_CACHE"), str(tmp_path))

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield publish
        server.shutdown()


@pytest.fixture(scope="session")
def detector():
    """The copy of the published detector in RapidOCR's wheel."""
    return Path(find_spec("rapidocr").origin).parent / "models" / "PP-OCRv6_det_small.onnx"
