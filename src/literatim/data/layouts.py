"""Opens a dataset, whatever its layout. A new layout is one file and one line in the table."""

import unicodedata
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from literatim.data.parquet import read_parquet
from literatim.data.sample import Sample
from literatim.data.text_list import read_text_list
from literatim.errors import DataError

_LAYOUTS: dict[str, Callable[[Path], Iterator[Sample]]] = {
    ".parquet": read_parquet,
    ".txt": read_text_list,
    ".tsv": read_text_list,
}


@dataclass(frozen=True)
class Dataset:
    """Streams its samples anew on every pass. Labels are NFC."""

    path: Path

    def __iter__(self) -> Iterator[Sample]:
        for sample in _LAYOUTS[self.path.suffix.lower()](self.path):
            yield replace(sample, label=unicodedata.normalize("NFC", sample.label))


def find_datasets(path: Path) -> list[Dataset]:
    """The dataset that `path` is, or each one that lies directly in that folder."""
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    files = sorted(path.glob("[!.]*")) if path.is_dir() else [path]
    found = [Dataset(file) for file in files if file.suffix.lower() in _LAYOUTS]
    if not found:
        raise DataError(f"{path}: expected a {', '.join(_LAYOUTS)} file, or a folder that has one")
    return found
