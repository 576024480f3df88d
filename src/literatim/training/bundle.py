"""Packs all that a run reads into one small file, for a machine with a GPU and no network."""

import io
import json
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from literatim._util.logs import quietened
from literatim._util.output import new_output
from literatim.data.holdout import Part
from literatim.data.layouts import find_all
from literatim.data.parquet import write_parquet
from literatim.data.sample import Record, Sample
from literatim.data.writers import write_dataset
from literatim.errors import DataError
from literatim.imaging.files import find_images
from literatim.imaging.load import load_image
from literatim.models.config import ModelConfig
from literatim.synth.fonts.families import find_families
from literatim.synth.strings.languages import Languages, load_languages
from literatim.synth.strings.rare import rare_characters
from literatim.synth.strings.words import Words
from literatim.text.charset import WESTERN
from literatim.training.detection.sources import Pages
from literatim.training.recipe import Data
from literatim.training.recognition.real import RealCrop
from literatim.training.recognition.sources import real_crops

_FONTS, _BACKGROUNDS, _WORDS, _LANGUAGES = "fonts", "backgrounds", "words.json", "languages.json"
_PAGE_QUALITY = 35
_EVERY_FACE = 4  # for a detector, whose pages need the room that fonts would take
# Names a file of real crops, with what applies to them: real+case+gentle.parquet.
_REAL, _GENTLE = "real", "gentle"


def pack(data: Data, config: ModelConfig, out: Path, tick: Callable[[], None]) -> list[str]:
    """Write the bundle, and describe its real data. `tick` is called for each font."""
    detects = config.capabilities.detects
    real = Pages.load(find_all(data.real, whole=True)) if detects else real_crops(data, config)
    languages = load_languages() if data.rare_share else {}
    characters = (config.charset or WESTERN) + (rare_characters(languages) if languages else "")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_LZMA) as bundle:
        bundle.writestr(_WORDS, json.dumps(Words.western().weights))
        bundle.writestr(_LANGUAGES, json.dumps({code: w.weights for code, w in languages.items()}))
        _add_fonts(bundle, _fonts(data.fonts, characters, _EVERY_FACE if detects else 1), tick)
        if data.backgrounds:
            for number, path in enumerate(find_images(data.backgrounds)):
                bundle.writestr(f"{_BACKGROUNDS}/{number:05}.jpg", _jpeg(load_image(path), 512))
        if isinstance(real, Pages):
            _add_pages(bundle, real)
        else:  # a run that trains on no real crop needs only those that it is judged by
            parts = Part if data.real_share else (Part.VALIDATION, Part.CALIBRATION)
            _add_real(bundle, (crop for part in parts for crop in real.parts[part]), real.gentle)
    with new_output(out) as partial:
        partial.write_bytes(buffer.getvalue())
    return real.describe()


def unpack(data: Data, scratch: Path) -> tuple[Data, Words | None, Languages | None]:
    """Unpack `data.bundle`, if there is one. The data that is returned points into `scratch`.

    Real crops that `data` names take the place of the bundle's.
    """
    if not data.bundle:
        return data, None, None
    try:
        with zipfile.ZipFile(data.bundle) as bundle:
            words = Words(json.loads(bundle.read(_WORDS)))
            bundle.extractall(scratch)
        for path in scratch.glob("*.zip"):
            with zipfile.ZipFile(path) as inner:
                inner.extractall(path.with_suffix(""))
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise DataError(f"{data.bundle}: not a bundle from `literatim pack` ({error})") from None
    fonts, backgrounds, listed = (
        path if path.exists() else None
        for path in (scratch / _FONTS, scratch / _BACKGROUNDS, scratch / _LANGUAGES)
    )
    weights = json.loads(listed.read_bytes()) if listed else {}
    unpacked = replace(data, fonts=fonts, backgrounds=backgrounds)
    if not data.real:
        real = tuple(sorted(scratch.glob(f"{_REAL}*.parquet")))
        tags = {path.name: path.stem.split("+")[1:] for path in real}
        unpacked = replace(
            unpacked,
            real=real,
            leaves_out={name: tuple(set(own) - {_GENTLE}) for name, own in tags.items()},
            gentle=tuple(name for name, own in tags.items() if _GENTLE in own),
            check_labels=(),  # they were checked as they were packed
        )
    return unpacked, words, {code: Words(w) for code, w in weights.items()}


def _add_fonts(
    bundle: zipfile.ZipFile, fonts: Iterable[tuple[str, bytes]], tick: Callable[[], None]
) -> None:
    """Add the fonts as one entry, so that what a family's files share is compressed once."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_STORED) as together:
        for name, content in fonts:
            together.writestr(name, content)
            tick()
    bundle.writestr(f"{_FONTS}.zip", buffer.getvalue())


def _add_real(bundle: zipfile.ZipFile, crops: Iterable[RealCrop], gentle: set[Path]) -> None:
    files = defaultdict(list)
    for crop in crops:
        row = {"image": {"bytes": _jpeg(Image.fromarray(crop.pixels), 48)}, "text": crop.label}
        tags = [*sorted(crop.omissions), *[_GENTLE] * (crop.dataset in gentle)]
        files["+".join((_REAL, *tags)) + ".parquet"].append(row)
    with tempfile.TemporaryDirectory() as scratch:
        for name, rows in files.items():
            write_parquet(Path(scratch, name), rows)
            bundle.write(Path(scratch, name), name)


def _add_pages(bundle: zipfile.ZipFile, pages: Pages) -> None:
    def smaller(page: Sample) -> Record:
        load_image(page.image).save(content := io.BytesIO(), "WEBP", quality=_PAGE_QUALITY)
        return Record(content.getvalue(), "", regions=page.regions)

    sets = {f"{_REAL}-{number}-train": own for number, own in enumerate(pages.training)}
    with tempfile.TemporaryDirectory() as scratch:
        for name, own in (sets | {f"{_REAL}-val": pages.held_out}).items():
            write_dataset(path := Path(scratch, f"{name}.parquet"), map(smaller, own), ["regions"])
            bundle.write(path, path.name)


def _fonts(folder: Path | None, characters: str, every: int) -> Iterator[tuple[str, bytes]]:
    """The files of every so many faces of each family, cut down to these characters."""
    options = subset.Options(layout_features=[], hinting=False, ignore_missing_unicodes=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "kern", "STAT"]
    for family, faces in find_families(folder).items():
        for path in (path for face in faces[::every] for path in face.files if path):
            content = io.BytesIO()
            with (
                TTFont(path, recalcBBoxes=False, recalcTimestamp=False) as font,
                quietened("fontTools"),
            ):
                subsetter = subset.Subsetter(options)
                subsetter.populate(text=characters)
                subsetter.subset(font)
                font.flavor = None
                font.save(content)
            yield f"{family}/{path.stem}.ttf", content.getvalue()


def _jpeg(image: Image.Image, height: int) -> bytes:
    image.thumbnail((20 * height, height))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85, optimize=True)
    return buffer.getvalue()
