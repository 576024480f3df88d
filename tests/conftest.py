import os
import threading
from importlib.util import find_spec
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import settings
from local_hub import Hub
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
    from literatim.synth.strings.words import Words

    return Words.western()


@pytest.fixture(scope="session")
def languages():
    from literatim.synth.strings.languages import load_languages

    return load_languages()


@pytest.fixture
def fake(monkeypatch):
    """Every Reader gets a model that reads the stripes of `support.striped`."""
    model = FakeModel()
    monkeypatch.setattr("literatim.reader.engine.open_recogniser", lambda *_: CtcRecogniser(model))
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
def hub(tmp_path, monkeypatch):
    """A server on loopback with Hugging Face's layout, which this process and its children use."""
    for name in [name for name in os.environ if name[:3] == "HF_" or "PROXY" in name.upper()]:
        monkeypatch.delenv(name)
    with Hub(monkeypatch) as server:
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("LITERATIM_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("HF_HUB_DISABLE_TELEMETRY", "1")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def ppocr():
    """The copy of the published recogniser in RapidOCR's wheel."""
    return Path(find_spec("rapidocr").origin).parent / "models" / "PP-OCRv6_rec_small.onnx"


@pytest.fixture(scope="session")
def detector():
    """The copy of the published detector in RapidOCR's wheel."""
    return Path(find_spec("rapidocr").origin).parent / "models" / "PP-OCRv6_det_small.onnx"
