"""Converts the PARSeq authors' checkpoints, and users' own, into model folders."""

import tempfile
from pathlib import Path

import huggingface_hub

from literatim.errors import ModelError, OptionError
from literatim.training.export import write_model
from literatim.training.importing.parseq import translate
from literatim.training.importing.torch_file import TorchFile


def download(repository: str) -> Path:
    try:
        return Path(huggingface_hub.hf_hub_download(repository, "pytorch_model.bin"))
    except Exception as error:  # the hub's HTTP library, and so its errors, vary by release
        raise ModelError(
            f"{repository} could not be downloaded ({type(error).__name__}). Fetch "
            f"https://huggingface.co/{repository}/resolve/main/pytorch_model.bin elsewhere, and "
            "pass that file as the model: --model pytorch_model.bin"
        ) from None


def convert(checkpoint: Path, folder: Path) -> None:
    """`folder` appears whole or not at all, however many processes convert at once."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent, prefix=".") as scratch:
        try:
            write_model(partial := Path(scratch, "model"), *translate(TorchFile(checkpoint)))
        except (ValueError, OptionError, ModelError) as error:
            raise ModelError(f"{checkpoint}: {error}") from None
        try:
            partial.rename(folder)
        except OSError:
            if not folder.is_dir():
                raise
