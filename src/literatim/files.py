"""Where literatim keeps what it builds, and how it finds its built-in files."""

import os
from pathlib import Path

from literatim.errors import OptionError


def cache_folder() -> Path:
    """`$LITERATIM_CACHE`, or `literatim` in the user's cache folder."""
    if chosen := os.environ.get("LITERATIM_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "literatim"


def built_in_or_file(name: str | Path, folder: Path, kind: str) -> Path:
    """The name of a TOML file in `folder` wins over a file of that name."""
    built_in = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    path = built_in.get(str(name), Path(name))
    if not path.is_file():
        raise OptionError(f"{name}: no such {kind} file; built in: {', '.join(built_in)}")
    return path
