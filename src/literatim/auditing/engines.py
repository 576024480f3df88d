"""Other people's recognisers. Each `open_…` loads one, and returns a function that reads files."""

import importlib
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from functools import reduce
from numbers import Real
from typing import NamedTuple

from literatim.imaging.load import load_image


class Answer(NamedTuple):
    text: str
    confidence: float | None = None


Read = Callable[[Sequence[str]], list[Answer]]


def open_tesseract() -> Read:
    _require_program("tesseract")

    def read(paths: Sequence[str]) -> list[Answer]:
        with tempfile.NamedTemporaryFile("w", suffix=".txt") as listing:
            print(*paths, sep="\n", file=listing, flush=True)
            table = _run(["tesseract", listing.name, "stdout", "--psm", "8", "tsv"])
        pages: dict[str, list[list[str]]] = {}
        for row in (line.split("\t") for line in table.splitlines()[1:]):
            pages.setdefault(row[1], []).extend([row] * bool(row[11].strip()))
        return [
            Answer(
                " ".join(w[11] for w in words), min((float(w[10]) / 100 for w in words), default=0)
            )
            for words in pages.values()
        ]

    os.environ["OMP_THREAD_LIMIT"] = "1"  # on crops, its threads only slow it down
    return read


def open_rapidocr() -> Read:
    import numpy as np
    from rapidocr import RapidOCR

    engine = RapidOCR(params={"Global.log_level": "error"})

    def read(path: str) -> Answer:
        pixels = np.asarray(load_image(path))[:, :, ::-1].copy()
        result = engine(pixels, use_det=False, use_cls=False)
        return Answer(result.txts[0], float(result.scores[0])) if result.txts else Answer("", 0)

    return lambda paths: list(map(read, paths))


def open_trocr(name: str) -> Read:
    from transformers import TrOCRProcessor, VisionEncoderDecoderModel

    processor = TrOCRProcessor.from_pretrained(name)
    model = VisionEncoderDecoderModel.from_pretrained(name)

    def read(path: str) -> Answer:
        pixels = processor(load_image(path), return_tensors="pt").pixel_values
        made = model.generate(
            pixels,
            max_new_tokens=32,
            use_cache=True,
            output_scores=True,
            return_dict_in_generate=True,
        )
        chances = model.compute_transition_scores(
            made.sequences, made.scores, normalize_logits=True
        )
        text = processor.batch_decode(made.sequences, skip_special_tokens=True)[0]
        return Answer(text, chances.sum().exp().item())

    return lambda paths: list(map(read, paths))


def open_callable(name: str) -> Read:
    """Import `module:function`, which maps a PIL image to a text, or a text and a confidence."""
    module, _, attributes = name.partition(":")
    if not attributes:
        raise ValueError("expected module:function")
    sys.path.insert(0, "")
    function = reduce(getattr, attributes.split("."), importlib.import_module(module))

    def read(path: str) -> Answer:
        match result := function(load_image(path)):  # type: ignore[operator]
            case str():
                return Answer(str(result))
            case (str() as text, Real() as confidence) if 0 <= float(confidence) <= 1:
                return Answer(str(text), float(confidence))
        raise TypeError(f"expected a text, or a text and a confidence from 0 to 1, not {result!r}")

    return lambda paths: list(map(read, paths))


def open_command(arguments: Sequence[str]) -> Read:
    """Run a program on each image.

    The image's path goes where {} stands, or else last. What it prints is its answer.
    """
    _require_program(arguments[0])
    template = arguments if any("{}" in each for each in arguments) else [*arguments, "{}"]
    return lambda paths: [
        Answer(_run([each.replace("{}", path) for each in template]).strip()) for path in paths
    ]


def _require_program(name: str) -> None:
    if not shutil.which(name):
        raise FileNotFoundError(f"no program called {name!r} was found")


def _run(arguments: Sequence[str]) -> str:
    done = subprocess.run(
        arguments, stdin=subprocess.DEVNULL, capture_output=True, encoding="utf-8", errors="replace"
    )
    if done.returncode:
        raise RuntimeError(f"exit status {done.returncode}: {done.stderr.strip()[-200:]}")
    return done.stdout
