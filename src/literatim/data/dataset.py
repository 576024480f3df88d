"""One set of labelled images, and what its name says about it."""

import os
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from fnmatch import fnmatchcase
from pathlib import Path
from typing import TypeAlias

from literatim._util.logs import log
from literatim.data.regions import crops_of
from literatim.data.sample import Sample
from literatim.errors import DataError
from literatim.text.omissions import NONE, Omissions

Layout: TypeAlias = Callable[[Path], Iterator[Sample]]


class Role(StrEnum):
    TRAINING = "training"
    VALIDATION = "validation"
    TEST = "test"


_WORDS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_GENERIC = re.compile("labels?|gt|metadata|annotations?", re.IGNORECASE)
_NAMES = {  # a name with several of these has the first role
    Role.TRAINING: re.compile(r"train(ing|val)?(set|data)?"),
    Role.TEST: re.compile(r"(test(s|ing)?|hold ?out)(set|data)?"),
    Role.VALIDATION: re.compile(r"(val|valid|validation|dev|eval)(set|data)?"),
}


@dataclass(frozen=True)
class Dataset:
    """Streams its samples anew on every pass. Labels are NFC, and their spaces plain."""

    path: Path
    layout: Layout
    role: Role = Role.TRAINING  # as its name says
    omissions: Omissions = NONE  # what its labels leave out

    def __iter__(self) -> Iterator[Sample]:
        """Yield crops. Those of whole images are cut out."""
        for sample in self.layout(self.path):
            for crop in [sample] if sample.regions is None else crops_of(sample):
                label = _plain(crop.label)
                yield replace(crop, label=label, omissions=self.omissions, dataset=self.path)

    def pages(self) -> Iterator[Sample]:
        """Yield whole images, each with its regions."""
        for page in self.layout(self.path):
            if page.regions is None:
                raise DataError(f"{page.origin}: expected a whole image with regions, not a crop")
            regions = (replace(r, text=r.text and _plain(r.text)) for r in page.regions)
            yield replace(page, regions=tuple(regions))

    @property
    def has_pages(self) -> bool:
        first = next(self.layout(self.path), None)
        return first is not None and first.regions is not None

    @property
    def name(self) -> str:
        """That of its file, or of its folder where the file has a name such as `labels.txt`."""
        path = self.path.absolute()
        return path.parent.name if _GENERIC.fullmatch(path.stem) else path.stem

    def is_called(self, name: str) -> bool:
        """Whether `name`, which may hold wildcards, is that of its file or of its folder."""
        path = self.path.absolute()
        own = (path.name,) if path.is_dir() else (path.name, path.stem, path.parent.name)
        return any(fnmatchcase(each.casefold(), name.casefold()) for each in own)


def _plain(label: str) -> str:
    return unicodedata.normalize("NFC", label).replace("\N{NO-BREAK SPACE}", " ")


def role_of(path: Path, given: Path) -> Role:
    """The role that the nearest telling name gives to a dataset, found at or below `given`.

    Below the folder that the user gave, a word is enough, as in `rec_gt_test.txt`. That folder
    itself must have the very name, since people keep all sorts of work in `ocr-test`.
    """
    folder = given if given.is_dir() else given.parent
    below = reversed(path.relative_to(folder).parts)
    candidates = [*map(_WORDS.findall, below), [folder.absolute().name]]
    for words in candidates:
        for role, form in _NAMES.items():
            if any(form.fullmatch(word.lower()) for word in words):
                return role
    return Role.TRAINING


def paths_called(datasets: Sequence[Dataset], names: Sequence[str]) -> set[Path]:
    return {dataset.path for dataset in datasets if any(map(dataset.is_called, names))}


def require_datasets(datasets: Sequence[Dataset], names: Iterable[str], key: str) -> None:
    """Refuse a name that fits no dataset. `key` is where a recipe has these names."""
    for name in names:
        if datasets and not paths_called(datasets, [name]):
            found = ", ".join(dataset.path.name for dataset in datasets)
            raise DataError(f"{key} names {name!r}, but the datasets are {found}")


def with_omissions(datasets: list[Dataset], leaves_out: Mapping[str, Omissions]) -> list[Dataset]:
    """Mark each dataset with all that `leaves_out` lists under any of its names."""

    def omissions(dataset: Dataset) -> Omissions:
        return NONE.union(*(left for name, left in leaves_out.items() if dataset.is_called(name)))

    return [replace(dataset, omissions=omissions(dataset)) for dataset in datasets]


def without_repeats(datasets: Iterable[Dataset]) -> list[Dataset]:
    """The same datasets, in which each image file comes only where it is first listed."""
    listings = _Listings()
    return [replace(each, layout=listings.filtering(each.layout)) for each in datasets]


class _Listings:
    """Remembers where each image file was first listed, and as what, in hashes to save memory."""

    def __init__(self) -> None:
        self._first: dict[int, tuple[Path, int, int]] = {}

    def filtering(self, layout: Layout) -> Layout:
        return lambda path: (sample for sample in layout(path) if self._is_first(sample, path))

    def _is_first(self, sample: Sample, dataset: Path) -> bool:
        if isinstance(sample.image, bytes):
            return True
        own = (dataset, hash(sample.origin), hash(unicodedata.normalize("NFC", sample.label)))
        first = self._first.setdefault(hash(os.path.abspath(sample.image)), own)  # noqa: PTH100
        if first[2] != own[2] and first[0] != dataset:
            raise DataError(
                f"{sample.name} has another label in {first[0]}; give only the file that is right"
            )
        if first[2] != own[2]:
            log.warning("%s is listed above with another label, which is kept", sample.name)
        return first == own
