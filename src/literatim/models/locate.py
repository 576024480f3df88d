"""Turns what a user calls a model into a model folder, converting checkpoints once."""

import hashlib
import os
from pathlib import Path

from literatim._util.files import cache_folder
from literatim.errors import ModelError, missing_extra
from literatim.models.config import BUNDLED, BUNDLED_DETECTOR, BUNDLED_PARSEQ, CONFIG
from literatim.models.hub import RECOGNISERS

BUNDLED_NAME = "literatim"  # of the recogniser
BUNDLED_MODELS = {
    BUNDLED_NAME: BUNDLED,
    "parseq-mini": BUNDLED_PARSEQ,
    "detector": BUNDLED_DETECTOR,
}
_CHECKPOINTS = (".pt", ".pth", ".bin", ".ckpt")


def names_bundled(model: str | os.PathLike[str], folder: Path = Path()) -> bool:
    """Whether this names a bundled model. A user's own model of that name in `folder` wins."""
    return model in BUNDLED_MODELS and not (folder / model / CONFIG).is_file()


def model_folder(model: str | os.PathLike[str] | None, flag: str = "--model") -> Path:
    """Find a model's folder, or its lone ONNX file, downloading or converting it if need be.

    A published model's name wins over a folder of that name, which is `./parseq`.
    """
    if model is None:
        return BUNDLED
    if names_bundled(model):
        return BUNDLED_MODELS[str(model)]
    published = RECOGNISERS.get(model) if isinstance(model, str) else None
    path = Path(model)
    if published and published.weights.suffix == ".onnx":
        return published.fetch(flag).parent
    if published:
        key = str(model)
    elif path.is_dir() or (path.is_file() and path.suffix.lower() == ".onnx"):
        return path
    elif path.is_file() and path.suffix.lower() in _CHECKPOINTS:
        with path.open("rb") as file:
            key = hashlib.file_digest(file, "sha256").hexdigest()[:32]
    else:
        raise ModelError(
            f"{model}: {'not a model' if path.exists() else 'no such model'}; expected a model "
            f"folder, a PP-OCR folder or .onnx file, a PARSeq checkpoint "
            f"({', '.join(_CHECKPOINTS)}), or one of {BUNDLED_NAME}, parseq-mini, "
            f"{', '.join(RECOGNISERS)}"
        )
    folder = cache_folder() / "imported-1" / key
    if not folder.is_dir():
        try:
            from literatim.conversion.importing import convert
        except ModuleNotFoundError as error:
            raise missing_extra(f"converting {model}", "parseq", error) from None
        convert(published.fetch(flag) if published else path, folder)
    return folder


def model_name(model: str | os.PathLike[str] | None) -> str:
    """What a reading calls the model: its published name, or that of its file or folder."""
    return BUNDLED_NAME if model is None else Path(model).absolute().name
