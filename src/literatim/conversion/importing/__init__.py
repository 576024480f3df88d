"""Converts the PARSeq authors' checkpoints, and users' own, into model folders."""

import tempfile
from pathlib import Path

from literatim.conversion.export import write_model
from literatim.conversion.importing.parseq import translate
from literatim.conversion.importing.torch_file import TorchFile
from literatim.errors import ModelError, OptionError


def convert(checkpoint: Path, folder: Path) -> None:
    """Convert a PARSeq checkpoint into a model folder.

    `folder` appears whole or not at all, however many processes convert at once.
    """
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
