"""Opens a dataset, whatever its layout. A new layout is one file and one line in the table."""

import os
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from literatim.data.json_labels import read_json, read_json_lines
from literatim.data.lmdb_set import DATABASE, read_lmdb
from literatim.data.loose_files import BESIDE, read_beside, read_names
from literatim.data.parquet import read_parquet
from literatim.data.sample import NoLabelsError, Sample
from literatim.data.text_list import read_text_list
from literatim.errors import DataError
from literatim.text.omissions import NONE, Omissions

_Layout = Callable[[Path], Iterator[Sample]]
_LAYOUTS: dict[str, _Layout] = {
    ".parquet": read_parquet,
    ".txt": read_text_list,
    ".tsv": read_text_list,
    ".csv": read_text_list,
    ".json": read_json,
    ".jsonl": read_json_lines,
}


@dataclass(frozen=True)
class Dataset:
    """Streams its samples anew on every pass. Labels are NFC, and their spaces plain."""

    path: Path
    layout: _Layout
    omissions: Omissions = NONE  # what its labels leave out

    def __iter__(self) -> Iterator[Sample]:
        for sample in self.layout(self.path):
            label = unicodedata.normalize("NFC", sample.label).replace("\N{NO-BREAK SPACE}", " ")
            yield replace(sample, label=label, omissions=self.omissions)

    def is_called(self, name: str) -> bool:
        """Whether `name`, which may hold wildcards, is that of its file or of its folder."""
        path = self.path.absolute()
        own = (path.name,) if path.is_dir() else (path.name, path.stem, path.parent.name)
        return any(fnmatchcase(each.casefold(), name.casefold()) for each in own)


def find_datasets(path: Path, labels_in_names: bool = False) -> list[Dataset]:
    """The dataset that `path` is, or those in that folder, or else those in its subfolders."""
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    if labels_in_names:
        if not path.is_dir():
            raise DataError(f"{path}: with labels in file names, give the folder of images")
        return [Dataset(path, read_names)]
    if path.name == DATABASE:
        path = path.parent
    if found := _in_folder(path) if path.is_dir() else _as_file(path):
        return found
    raise NoLabelsError(
        f"{path}: no labels found. Expected a {', '.join(_LAYOUTS)} file that names images, LMDB, "
        f"or {BESIDE} files; for labels in the images' own names, add --labels-in-names"
    )


def samples_in(paths: Iterable[Path], labels_in_names: bool = False) -> Iterator[Sample]:
    """A wrong path is an error at once, and not when its turn comes."""
    datasets = [dataset for path in paths for dataset in find_datasets(path, labels_in_names)]
    return (sample for dataset in datasets for sample in dataset)


def with_omissions(datasets: list[Dataset], leaves_out: Mapping[str, Omissions]) -> list[Dataset]:
    """Mark each dataset with all that `leaves_out` lists under any of its names."""
    for name in leaves_out:
        if datasets and not any(dataset.is_called(name) for dataset in datasets):
            found = ", ".join(dataset.path.name for dataset in datasets)
            raise DataError(f"data.leaves_out names {name!r}, but the datasets are {found}")
    return [
        replace(
            each, omissions=NONE.union(*(o for n, o in leaves_out.items() if each.is_called(n)))
        )
        for each in datasets
    ]


def _as_file(path: Path) -> list[Dataset]:
    layout = _LAYOUTS.get(path.suffix.lower())
    return [Dataset(path, layout)] if layout else []


def _in_folder(folder: Path) -> list[Dataset]:
    if (folder / DATABASE).is_file():
        return [Dataset(folder, read_lmdb)]
    files, subfolders = [], []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name.lower()
            if name.startswith((".", "~$", "__macosx")):
                continue
            if name.endswith(BESIDE):
                return [Dataset(folder, read_beside)]
            if entry.is_dir(follow_symlinks=False):
                subfolders.append(Path(entry.path))
            elif name.endswith(tuple(_LAYOUTS)):
                files.append(Path(entry.path))
    found = [each for file in sorted(files) for each in _as_file(file) if _has_labels(each)]
    return found or [each for subfolder in sorted(subfolders) for each in _in_folder(subfolder)]


def _has_labels(dataset: Dataset) -> bool:
    try:
        next(iter(dataset), None)
    except NoLabelsError:
        return False
    return True
