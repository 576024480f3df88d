"""A plug-in that makes literatim the engine of OCRmyPDF: `ocrmypdf --plugin literatim.ocrmypdf`.

It has no entry point, since OCRmyPDF would then load it for every run.
"""

import math
import os
import threading
from argparse import ArgumentParser
from functools import lru_cache
from importlib import metadata
from pathlib import Path
from typing import Any

import langcodes
from ocrmypdf import BadArgsError, OcrEngine, OrientationConfidence, hookimpl
from PIL import Image

from literatim.errors import LiteratimError
from literatim.options import Options, resolve
from literatim.reader.pipeline import Mode
from literatim.reader.reader import Reader
from literatim.results import Photo
from literatim.writers.documents import document_of
from literatim.writers.pdf.searchable import write_text_alone
from literatim.writers.runs import direction_of

_SURE = 20.0  # on Tesseract's scale, on which OCRmyPDF turns a page from 14
_opening = threading.Lock()


@hookimpl
def add_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("literatim", "As the flags of `literatim read`")
    group.add_argument("--literatim-model", help="A model's folder, or a published model's name.")
    group.add_argument("--literatim-effort", help="fast, normal or best.")
    group.add_argument("--literatim-context", type=float, help="How much to trust words: 0 to 1.")


@hookimpl
def check_options(options: Any) -> None:
    """Refuse a wrong model or language now, and not on each page."""
    if _is_chosen(options):
        if options.pdf_renderer == "auto":
            options.pdf_renderer = "sandwich"  # our own text layer, which needs no fonts
        if options.rotate_pages and options.rasterizer == "auto":
            # With PDFium, OCRmyPDF 17 misplaces any engine's text when it corrects a /Rotate.
            options.rasterizer = "ghostscript"
        try:
            _reader(options).engine.pipeline(resolve(**_keywords(options)), Mode.PAGE)
        except LiteratimError as error:
            raise BadArgsError(f"literatim: {error}") from None


@hookimpl
def get_ocr_engine(options: Any) -> OcrEngine | None:
    return Literatim() if _is_chosen(options) else None


class Literatim(OcrEngine):
    def __str__(self) -> str:
        return self.creator_tag(None)

    @staticmethod
    def version() -> str:
        return metadata.version("literatim")

    @staticmethod
    def creator_tag(options: Any) -> str:
        return f"literatim {Literatim.version()}"

    @staticmethod
    def languages(options: Any) -> set[str]:
        return set(options.languages)  # `check_options` has refused what the model can't read

    @staticmethod
    def get_orientation(input_file: Path, options: Any) -> OrientationConfidence:
        photo = _reader(options).read_photo(input_file, effort="fast")
        return OrientationConfidence(photo.rotation, _SURE * bool(photo.lines))

    @staticmethod
    def get_deskew(input_file: Path, options: Any) -> float:
        x, y = direction_of(_reader(options).read_photo(input_file, effort="fast").words)
        return math.remainder(math.degrees(math.atan2(y, x)), 90)

    @staticmethod
    def generate_hocr(input_file: Path, output_hocr: Path, output_text: Path, options: Any) -> None:
        output_hocr.write_text(_read(input_file, output_text, options).to_hocr(), "utf-8")

    @staticmethod
    def generate_pdf(input_file: Path, output_pdf: Path, output_text: Path, options: Any) -> None:
        with Image.open(input_file) as image:
            dpi = image.info["dpi"]
        write_text_alone(_read(input_file, output_text, options), dpi, output_pdf)


def _is_chosen(options: Any) -> bool:
    return getattr(options, "ocr_engine", "auto") == "auto"


def _read(image: Path, sidecar: Path, options: Any) -> Photo:
    photo = _reader(options).read_photo(image, **_keywords(options))
    sidecar.write_text("".join(document_of([photo], "text")), "utf-8")
    return photo


def _keywords(options: Any) -> Options:
    """The first of OCRmyPDF's languages gives the words. The model must have the letters of all."""
    engine, keywords = _reader(options).engine, Options()
    if engine.config.capabilities.is_ctc:
        first, *others = (_language(name) for name in options.languages)
        for other in others:
            engine.pipeline(resolve(language=other), Mode.PAGE)
        keywords["language"] = first
    if effort := getattr(options, "literatim_effort", None):
        keywords["effort"] = effort
    if (context := getattr(options, "literatim_context", None)) is not None:
        keywords["context"] = context
    return keywords


def _language(name: str) -> str:
    """Turn one of Tesseract's names, such as `deu` or `chi_sim`, into the usual code."""
    code = name.split("_")[0]
    return langcodes.standardize_tag(code) if langcodes.tag_is_valid(code) else name


def _reader(options: Any) -> Reader:
    with _opening:
        return _open(getattr(options, "literatim_model", None), os.getpid())


@lru_cache(1)
def _open(model: str | None, _process: int) -> Reader:
    """OCRmyPDF's threads share one reader, and each of its processes opens its own."""
    return Reader(model, threads=1)
