"""Opens a dataset, whatever its layout. A new layout is one file and one line in the table."""

import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from literatim._util.logs import log
from literatim.data.dataset import Dataset, Layout, role_of, without_repeats
from literatim.data.icdar_pages import is_icdar_page, read_icdar_pages
from literatim.data.json_labels import read_json, read_json_lines
from literatim.data.lmdb_set import DATABASE, read_lmdb
from literatim.data.loose_files import BESIDE, read_beside, read_names
from literatim.data.parquet import read_parquet
from literatim.data.sample import NoLabelsError, OtherContentError, Sample
from literatim.data.text_list import read_text_list
from literatim.data.workbook import read_workbook
from literatim.errors import DataError

_LAYOUTS: dict[str, Layout] = {
    ".parquet": read_parquet,
    ".txt": read_text_list,
    ".tsv": read_text_list,
    ".csv": read_text_list,
    ".xlsx": read_workbook,
    ".json": read_json,
    ".jsonl": read_json_lines,
}


def find_datasets(path: Path, labels_in_names: bool = False, whole: bool = False) -> list[Dataset]:
    """The dataset that `path` is, or those in that folder, or else those in its subfolders.

    `whole` says that whole images are wanted, where a folder holds both those and their crops.
    """
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    if labels_in_names and not path.is_dir():
        raise DataError(f"{path}: with labels in file names, give the folder of images")
    if path.name == DATABASE:
        path = path.parent
    refusals: list[OtherContentError] = []
    if labels_in_names:
        found = _named_parts(path)
    else:
        found = _in_folder(path, refusals) if path.is_dir() else _as_file(path)
    if not found and refusals:
        raise refusals[0]
    if not found:
        raise NoLabelsError(
            f"{path}: no labels found. Expected a {', '.join(_LAYOUTS)} file that names images, "
            f"LMDB, or {BESIDE} files; for labels in the images' own names, add --labels-in-names"
        )
    for refusal in refusals:
        log.warning("passed over %s", refusal)
    # PPOCRLabel saves each region twice: in its image, and as a crop.
    names = {(each.path.parent, each.path.name.lower()) for each in found}
    wanted, other = ("label.txt", "rec_gt.txt")[:: 1 if whole else -1]
    return [
        replace(each, role=role_of(each.path, path))
        for each in found
        if not (each.path.name.lower() == other and (each.path.parent, wanted) in names)
    ]


def find_all(
    paths: Iterable[Path], labels_in_names: bool = False, whole: bool = False
) -> list[Dataset]:
    """The datasets at all these paths. One that is reached twice is listed once."""
    found: dict[Path, Dataset] = {}
    for path in paths:
        for dataset in find_datasets(path, labels_in_names, whole):
            found.setdefault(dataset.path.resolve(), dataset)
    return list(found.values())


def samples_in(paths: Iterable[Path], labels_in_names: bool = False) -> Iterator[Sample]:
    """Yield each sample once. A wrong path is an error at once, and not when its turn comes."""
    datasets = without_repeats(find_all(paths, labels_in_names))
    return (sample for dataset in datasets for sample in dataset)


def _as_file(path: Path) -> list[Dataset]:
    layout = read_icdar_pages if _is_icdar_page(path) else _LAYOUTS.get(path.suffix.lower())
    return [Dataset(path, layout)] if layout else []


def _is_icdar_page(path: Path) -> bool:
    return path.suffix.lower() == ".txt" and is_icdar_page(path)


def _named_parts(folder: Path) -> list[Dataset]:
    """A folder of labelled names, less any subfolders that are parts of their own, like `test`."""
    parts = [
        p
        for p in sorted(folder.iterdir())
        if p.is_dir() and role_of(p, folder) != role_of(folder, folder)
    ]
    rest = Dataset(folder, partial(read_names, apart_from=parts))
    return [
        *([rest] if not parts or _has_labels(rest, []) else []),
        *(Dataset(p, read_names) for p in parts),
    ]


def _in_folder(folder: Path, refusals: list[OtherContentError]) -> list[Dataset]:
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
    if any(map(_is_icdar_page, files)):
        return [Dataset(folder, read_icdar_pages)]
    candidates = (dataset for file in sorted(files) for dataset in _as_file(file))
    found = [dataset for dataset in candidates if _has_labels(dataset, refusals)]
    return found or [each for below in sorted(subfolders) for each in _in_folder(below, refusals)]


def _has_labels(dataset: Dataset, refusals: list[OtherContentError]) -> bool:
    try:
        next(dataset.layout(dataset.path), None)
    except OtherContentError as error:
        refusals.append(error)
        return False
    except NoLabelsError:
        return False
    return True
