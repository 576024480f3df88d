"""Finished runs, as the results file keeps them: enough to compute every figure again."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from literatim.errors import OptionError
from literatim.study.benchmark import Marks, Outcome

FORMAT_VERSION = 1
MAIN = "main"  # the way of reading that a model's row reports


@dataclass(frozen=True)
class Finished:
    fingerprint: str
    samples: int
    outcomes: dict[str, Outcome]  # by way of reading

    def as_json(self) -> dict[str, Any]:
        packed = {
            way: {name: _pack(marks) for name, marks in vars(outcome).items()}
            for way, outcome in self.outcomes.items()
        }
        return vars(self) | {"outcomes": packed}


def load_finished(results: Path, fingerprints: dict[str, str], crops: int) -> dict[str, Finished]:
    """Load the runs that a results file holds.

    Refuses a file with runs that this study would not make, so that none is overwritten.
    """
    if not results.exists():
        return {}
    try:
        stored = json.loads(results.read_bytes())
        if stored["format_version"] > FORMAT_VERSION:
            raise ValueError("it is from a later literatim")
        finished = {}
        for name, run in stored["runs"].items():
            if run["fingerprint"] != fingerprints.get(name):
                raise ValueError(f"its run {name!r} had another recipe, vocabulary or test set")
            outcomes = {
                way: Outcome(**{key: _unpack(text, crops) for key, text in packed.items()})
                for way, packed in run["outcomes"].items()
            }
            finished[name] = Finished(**run | {"outcomes": outcomes})
    except (ValueError, KeyError, TypeError) as error:
        raise OptionError(f"{results} is not of this study: {error}; choose another") from None
    return finished


def holds_a_split(results: Path) -> bool:
    """Whether there is a results file, and its study has a split and no deal."""
    return results.is_file() and b'"deal":' not in results.read_bytes()


def _pack(marks: Marks) -> str:
    return base64.b64encode(np.packbits(marks).tobytes()).decode()


def _unpack(text: str, count: int) -> Marks:
    return np.unpackbits(np.frombuffer(base64.b64decode(text), np.uint8), count=count).astype(bool)
