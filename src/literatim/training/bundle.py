"""Packs all that a run reads into one small file, for a machine with a GPU and no network."""

import io
import json
import tempfile
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from PIL import Image

from literatim.data.layouts import samples_in
from literatim.data.parquet import write_parquet
from literatim.errors import DataError
from literatim.files import write_atomically
from literatim.imaging.files import find_images
from literatim.imaging.load import load_image
from literatim.reading.config import ModelConfig
from literatim.synth.fonts import find_families
from literatim.synth.words import Words
from literatim.text.charset import Charset
from literatim.training.real import RealCrops, load_real
from literatim.training.recipe import Data
from literatim.training.sources import Sources, load_sources

_FONTS, _BACKGROUNDS, _REAL, _WORDS = "fonts", "backgrounds", "real.parquet", "words.json"


def pack(data: Data, config: ModelConfig, out: Path, tick: Callable[[], None]) -> RealCrops:
    """`tick` is called for each font, which is where the time goes."""
    real = load_real(samples_in(data.real, data.labels_in_names), config)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_LZMA) as bundle:
        bundle.writestr(_WORDS, json.dumps(Words.western().weights))
        for name, content in _fonts(data.fonts, Charset(config.charset)):
            bundle.writestr(f"{_FONTS}/{name}", content)
            tick()
        if data.backgrounds:
            for number, path in enumerate(find_images(data.backgrounds)):
                bundle.writestr(f"{_BACKGROUNDS}/{number:05}.jpg", _jpeg(load_image(path), 512))
        if real:
            rows = (
                {"image": {"bytes": _jpeg(Image.fromarray(crop.pixels), 48)}, "text": crop.label}
                for part in real.parts.values()
                for crop in part
            )
            with tempfile.TemporaryDirectory() as scratch:
                write_parquet(Path(scratch, _REAL), rows)
                bundle.write(Path(scratch, _REAL), _REAL)
    write_atomically(out, buffer.getvalue())
    return real


def unpack(data: Data, config: ModelConfig, scratch: Path) -> Sources:
    """The sources of `data.bundle`. Its fonts are read from `scratch` while they are in use."""
    assert data.bundle
    try:
        with zipfile.ZipFile(data.bundle) as bundle:
            words = Words(json.loads(bundle.read(_WORDS)))
            bundle.extractall(scratch)
    except (OSError, KeyError, zipfile.BadZipFile) as error:
        raise DataError(f"{data.bundle}: not a bundle from `literatim pack` ({error})") from None
    fonts, backgrounds, real = (
        path if path.exists() else None
        for path in (scratch / _FONTS, scratch / _BACKGROUNDS, scratch / _REAL)
    )
    unpacked = replace(data, fonts=fonts, backgrounds=backgrounds, real=(real,) if real else ())
    return load_sources(unpacked, config, words)


def _fonts(folder: Path | None, charset: Charset) -> Iterator[tuple[str, bytes]]:
    """Each usable font, cut down to the charset's outlines."""
    options = subset.Options(layout_features=[], hinting=False, ignore_missing_unicodes=True)
    options.drop_tables += ["GSUB", "GPOS", "GDEF", "kern", "STAT"]
    for family, faces in find_families(folder).items():
        for face in faces:
            assert face.path
            content = io.BytesIO()
            with TTFont(face.path, recalcBBoxes=False, recalcTimestamp=False) as font:
                subsetter = subset.Subsetter(options)
                subsetter.populate(text=charset.characters)
                subsetter.subset(font)
                font.flavor = None
                font.save(content)
            yield f"{family}/{face.path.stem}.ttf", content.getvalue()


def _jpeg(image: Image.Image, height: int) -> bytes:
    image.thumbnail((20 * height, height))
    buffer = io.BytesIO()
    image.save(buffer, "JPEG", quality=85, optimize=True)
    return buffer.getvalue()
