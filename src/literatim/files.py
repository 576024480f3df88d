"""Where literatim keeps what it builds, and how it writes files that must never be half there."""

import os
from pathlib import Path

from literatim.errors import OptionError

_PARTIAL = ".*.partial"


def cache_folder() -> Path:
    """`$LITERATIM_CACHE`, or `literatim` in the user's cache folder."""
    if chosen := os.environ.get("LITERATIM_CACHE"):
        return Path(chosen)
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "literatim"


def write_atomically(path: Path, content: bytes) -> None:
    """Leave either the old file or the whole new one, whenever the process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def built_in_or_file(name: str | Path, folder: Path, kind: str) -> Path:
    """The name of a TOML file in `folder` wins over a file of that name."""
    built_in = {path.stem: path for path in sorted(folder.glob("*.toml"))}
    path = built_in.get(str(name), Path(name))
    if not path.is_file():
        raise OptionError(f"{name}: no such {kind} file; built in: {', '.join(built_in)}")
    return path


def require_free(out: Path, advice: str = "choose another name") -> None:
    if out.exists() and (not out.is_dir() or any(not p.match(_PARTIAL) for p in out.iterdir())):
        raise OptionError(f"{out} is not empty, and is never overwritten; {advice}")


def clear_partial_files(folder: Path) -> None:
    """Remove what `write_atomically` left when its process was killed."""
    for path in folder.glob(_PARTIAL):
        path.unlink()
