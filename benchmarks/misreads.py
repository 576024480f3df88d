"""Sorts a model's misreads of held-out real crops into kinds, to show what the renderer lacks."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import typer
from rapidfuzz.distance import Levenshtein

from benchmarks.common import CORES, commonest_confusions, print_table
from benchmarks.real_crops import held_out_crops
from literatim import PhotoWarning, Reader, UnknownCharacterWarning
from literatim.models.config import BUNDLED
from literatim.synth.crops.sheet import contact_sheet
from literatim.synth.fonts.families import Fonts
from literatim.text.charset import UNKNOWN
from literatim.text.omissions import loosen
from literatim.training.recognition.real import RealCrop

_LOOKALIKES = str.maketrans("0q1l", "ooii")


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.lower()))


def _edits(label: str, text: str) -> list[str]:
    return [edit.tag for edit in Levenshtein.editops(_letters(label), _letters(text))]


def _equal_in(form: Callable[[str], str]) -> Callable[[str, str], bool]:
    return lambda label, text: form(label) == form(text)


# A misread is of the first kind that fits its label and its text.
_KINDS: dict[str, Callable[[str, str], bool]] = {
    "spaces": _equal_in(lambda text: text.replace(" ", "")),
    "case": _equal_in(lambda text: text.replace(" ", "").lower()),
    "an unknown character": lambda _, text: UNKNOWN in text,
    "punctuation": _equal_in(_letters),
    "lookalikes": _equal_in(lambda text: _letters(text).translate(_LOOKALIKES)),
    "one letter changed": lambda label, text: _edits(label, text) == ["replace"],
    "one letter lost": lambda label, text: _edits(label, text) == ["delete"],
    "one letter added": lambda label, text: _edits(label, text) == ["insert"],
    "several letters": lambda *_: True,
}


@dataclass(frozen=True)
class Misread:
    crop: RealCrop
    text: str

    @property
    def pair(self) -> tuple[str, str]:
        """The label and the text, less what the label leaves out."""
        return loosen(self.crop.label, self.crop.omissions), loosen(self.text, self.crop.omissions)

    @property
    def kind(self) -> str:
        return next(kind for kind, fits in _KINDS.items() if fits(*self.pair))


def main(data: Path, model: Path = BUNDLED, sheets: Path | None = None) -> None:
    """With `--sheets`, that folder gets a contact sheet of each kind."""
    for warning in (PhotoWarning, UnknownCharacterWarning):
        warnings.simplefilter("ignore", warning)
    reader, crops = Reader(model, threads=CORES), held_out_crops(data)
    readings = reader.read_all((crop.pixels for crop in crops), context=0)
    by_kind: dict[str, list[Misread]] = {kind: [] for kind in _KINDS}
    for crop, reading in zip(crops, readings, strict=True):
        if not crop.reads(reading.text):
            misread = Misread(crop, reading.text)
            by_kind[misread.kind].append(misread)
    print_table(
        [f"misreads of {len(crops):,} crops", "count", "commonest edits"],
        (
            [kind, len(misreads), commonest_confusions((each.pair for each in misreads), 3)]
            for kind, misreads in by_kind.items()
        ),
    )
    if sheets:
        _draw(by_kind, sheets)


def _draw(by_kind: dict[str, list[Misread]], folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    fonts = Fonts.for_training()
    for kind, misreads in by_kind.items():
        captioned = ((each.crop.pixels, f"{each.crop.label} > {each.text}") for each in misreads)
        contact_sheet(captioned, fonts, rows=24).save(folder / f"{kind}.png")


if __name__ == "__main__":
    typer.run(main)
