"""The library leaves the program that hosts it as it was, and tells nobody that it runs."""

import logging
import os
import subprocess
import sys
import warnings

import pytest
from support import CHARSET

from literatim import OptionError
from literatim._util.logs import root_logger_spared
from literatim.cli.process import expand_wildcards
from literatim.text.constraints.pattern import compile_pattern

IMPORTING = """
import os, sys, warnings
import numpy, PIL.Image

def watch(event, arguments):
    if event == "import" and arguments[0] == "onnxruntime":
        print(os.environ.get("ORT_DISABLE_TELEMETRY"))
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # so that no test ever sends any

sys.addaudithook(watch)
import literatim
print([f for f in warnings.filters if f[2].__module__.startswith("PIL")])
"""


@pytest.mark.parametrize(("given", "found"), [({}, "1"), ({"ORT_DISABLE_TELEMETRY": "0"}, "0")])
def test_importing_turns_telemetry_off_in_time_and_leaves_pillows_warnings(given, found):
    environment = {k: v for k, v in os.environ.items() if k != "ORT_DISABLE_TELEMETRY"} | given
    output = subprocess.check_output([sys.executable, "-c", IMPORTING], env=environment, text=True)
    assert output.splitlines() == [found, "[]"]


def test_quantising_leaves_the_root_logger_as_it_was(monkeypatch):
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.setattr(logging.root.manager, "_disable", logging.INFO)
    with root_logger_spared(__file__):
        logging.warning("advice, as the quantiser gives it")
    assert logging.root.handlers == []
    assert logging.root.manager.disable == logging.INFO


@pytest.mark.parametrize("pattern", ["[[:digit:]]", "[a-z&&b]", "[a--b]", "[a||b]"])
def test_an_ambiguous_set_is_refused_without_touching_the_warning_filters(pattern, monkeypatch):
    with monkeypatch.context() as patch, pytest.raises(OptionError, match="nested set"):
        patch.delattr(warnings, "catch_warnings")
        compile_pattern(pattern, CHARSET)


def test_on_windows_paths_are_expanded_and_patterns_are_not(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "b.png", ".hidden"):
        (tmp_path / name).touch()
    assert expand_wildcards(["read", "*.png", "--pattern", ".*", "--allow=*", "no*"]) == [
        *("read", "a.png", "b.png", "--pattern", ".*", "--allow=*", "no*")
    ]
