"""Paths: those that users give, the cache's, and those of built-in files."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeAlias

from literatim.errors import OptionError

AnyPath: TypeAlias = str | os.PathLike[str]


def as_paths(given: AnyPath | Iterable[AnyPath]) -> list[Path]:
    """Take one path or many."""
    return [Path(given)] if isinstance(given, str | os.PathLike) else list(map(Path, given))


def optional_path(given: AnyPath | None) -> Path | None:
    return None if given is None else Path(given)


def cache_folder() -> Path:
    """`$LITERATIM_CACHE`, or `literatim` in the user's cache folder."""
    if chosen := os.environ.get("LITERATIM_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "literatim"


def built_in_or_file(name: str | Path, folder: Path, kind: str, beside: Path = Path()) -> Path:
    """Find a built-in TOML file by its name, or else a file by its path from `beside`.

    The name of a TOML file in `folder` wins over a file of that name.
    """
    built_in = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    path = built_in.get(str(name), beside / name)
    if not path.is_file():
        raise OptionError(f"{name}: no such {kind} file; built in: {', '.join(built_in)}")
    return path
