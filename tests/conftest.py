import os
from types import SimpleNamespace

import pytest
from hypothesis import settings
from support import FakeModel

from literatim import Reader
from literatim.cli import main
from literatim.reading.ctc.recogniser import CtcEngine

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


@pytest.fixture
def fake(monkeypatch):
    """Every Reader gets a model that reads the stripes of `support.striped`."""
    model = FakeModel()
    monkeypatch.setattr("literatim.reading.reader.open_engine", lambda *_: CtcEngine(model))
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
