"""`Reader`, the public way in."""

import io
import itertools
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, Literal, TypeVar, Unpack, cast, overload

import numpy as np
from PIL import Image

from literatim._util.processes import usable_cores
from literatim.checks import Match, Verification
from literatim.decoding import notices
from literatim.decoding.decoder import CtcDecoder
from literatim.detection.base import Detector
from literatim.detection.registry import open_detector
from literatim.detection.remembering import Remembering
from literatim.errors import ImageError, OptionError
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.pages import pages_of
from literatim.models.config import ModelConfig
from literatim.models.hub import RECOGNISERS, SECOND_MODEL_NAME
from literatim.models.locate import model_folder, model_name
from literatim.options import Options, resolve, takes_options
from literatim.page.assembly import as_photo
from literatim.reader.fused_pipeline import FusedPipeline
from literatim.reader.inspector import (
    FindOptions,
    Inspector,
    SightOptions,
    VerifyOptions,
    by_sight,
    spotter_for,
)
from literatim.reader.page_reader import PageReader
from literatim.reader.pipeline import Pipeline, Result
from literatim.recognition.base import Recogniser
from literatim.recognition.frames import MAX_FRAMES, fuse_frames
from literatim.recognition.registry import open_recogniser
from literatim.results import Photo, Reading

ReadAll = Callable[[Iterable[ImageSource]], Iterator[Reading | ImageError]]  # with its options set
T = TypeVar("T")

_MAX_DEFAULT_THREADS = 4  # beyond this they wait for the interpreter's lock
_ONE_IMAGE = (str, bytes, os.PathLike, Image.Image, io.IOBase)


class Reader:
    """Reads crops of text. One reader may be shared by any number of threads, and pickled.

    Args:
        model: A model folder; a published model's name, such as "ppocr" or "parseq"; a PP-OCR
            folder or ONNX file; or a PARSeq checkpoint. The bundled model, unless given.
        second_model: The same, for `effort="best"`. "ppocr", downloaded on first use, unless given.
        device: Where ONNX Runtime runs the models, such as "cuda". "cpu", unless given.
        threads: How many threads to work on. One for each core, up to four, unless given.
        decode: For PARSeq: "ar", from left to right, or "nar", all characters at once.
        refine: For PARSeq: how often the text is read again. 1 after "ar" and 2 after "nar",
            unless given.
        detector: For whole images: a detector's folder, "ppocr", or a DB model's ONNX file. The
            bundled detector, unless given.

    Raises:
        ModelError: The model can't be found, downloaded or opened.
        OptionError: A keyword is wrong, or can't apply to this model.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        second_model: str | os.PathLike[str] | None = None,
        device: str = "cpu",
        threads: int | None = None,
        decode: Literal["ar", "nar"] | None = None,
        refine: int | None = None,
        detector: str | os.PathLike[str] | None = None,
    ) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise OptionError(f"threads must be a whole number from 1 up, not {threads!r}")
        given = {"device": device, "threads": threads, "decode": decode, "refine": refine}
        models = {"model": model, "second_model": second_model, "detector": detector}
        self._made_from = tuple((given | {k: _anchored(v) for k, v in models.items()}).items())
        threads = threads or min(usable_cores(), _MAX_DEFAULT_THREADS)
        self._path = model_folder(model).absolute()
        self._recogniser = open_recogniser(
            self._path, model_name(model), threads, device, decode, refine
        )
        self._threads = 1 if self._recogniser.threads_share_a_crop else threads
        self._all_threads, self._device, self._opening = threads, device, threading.Lock()
        self._second = None if second_model is None else self._open_second(second_model)
        self._detector = None if detector is None else open_detector(detector, threads, device)

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle what the reader was made from. Each process opens the model once."""
        return _reopen, (self._made_from, self._path.stat().st_mtime_ns)

    @property
    def takes_context(self) -> bool:
        """Whether `context`, `language` and `vocabulary` apply to this model."""
        return self._recogniser.config.capabilities.context

    @takes_options
    def read(self, image: ImageSource, **options: Unpack[Options]) -> Reading:
        """Read one crop: a word, a line, or two short rows.

        An image that turns out to hold more is read whole, unless `effort` is "fast".

        Args:
            image: A path, an open binary file, its bytes, a PIL image or a uint8 RGB array.

        Raises:
            ImageError: The image is missing, damaged or past a limit.
            OptionError: An option is wrong.
        """
        return _or_raise(_warned(self._any_image(resolve(**options)).read(image)))

    @overload
    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        return_errors: Literal[False] = ...,
        **options: Unpack[Options],
    ) -> Iterator[Reading]: ...

    @overload
    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        return_errors: Literal[True],
        **options: Unpack[Options],
    ) -> Iterator[Reading | ImageError]: ...

    @takes_options
    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        return_errors: bool = False,
        **options: Unpack[Options],
    ) -> Iterator[Reading | ImageError]:
        """Read many crops: lazily, in batches and in order, with the results that `read` gives.

        A bad image raises `ImageError` when its turn comes. With `return_errors`, that error is
        yielded in its place and the rest are still read.
        """
        _require_many(images, "read_all")
        results = map(_warned, self._any_image(resolve(**options)).stream(images, self._threads))
        return results if return_errors else map(_or_raise, results)

    @takes_options
    def read_photo(self, image: ImageSource, **options: Unpack[Options]) -> Photo:
        """Find the lines of text in a whole image, and read each as `read` would."""
        pages, whole = self._page_reader(resolve(**options)), load_image(image)
        return as_photo(pages.lines(whole), whole.size)

    @takes_options
    def read_pages(self, path: ImageSource, **options: Unpack[Options]) -> Iterator[Photo]:
        """Read a PDF or a TIFF lazily, page by page. Any other image is one page.

        PDFs need the extra `pdf`. A bad page raises `ImageError` when its turn comes.
        """
        reader = self._page_reader(resolve(**options))
        pages = enumerate(map(_or_raise, pages_of(path)), 1)
        return (as_photo(reader.lines(page), page.size, number) for number, page in pages)

    @takes_options
    def read_frames(self, images: Iterable[ImageSource], **options: Unpack[Options]) -> Reading:
        """Read one text from several crops of it, such as the frames of a video.

        Spans refer to the frame that shows the text best.
        """
        pipeline = self._pipeline(resolve(**options))
        _require_many(images, "read_frames")
        if not isinstance(pipeline.decoder, CtcDecoder):
            raise OptionError("reading frames together needs a CTC model, such as the bundled one")
        seen = pipeline.stream(itertools.islice(images, MAX_FRAMES + 1), self._threads)
        if not 0 < len(frames := list(map(_or_raise, seen))) <= MAX_FRAMES:
            raise OptionError(f"expected from 1 to {MAX_FRAMES:,} frames")
        notices.warn_of(reading := fuse_frames(pipeline.decoder, frames))
        return reading

    def verify(
        self, image: ImageSource, text: str, **options: Unpack[VerifyOptions]
    ) -> Verification:
        """Say whether an image really shows a text, and where it differs, by sight alone.

        A crop must show the text and no more. Of a whole image, the text may be any part, in any
        order. Spacing is forgiven.

        Options:
            ignore_case, ignore_punctuation: Forgive these too.
            detect: Take the image for a whole one, though it may look like a crop.
            effort, rotate: As for `read`.
        """
        return next(self.verify_all([(image, text)], **options))

    @overload
    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, str]],
        *,
        return_errors: Literal[False] = ...,
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification]: ...

    @overload
    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, str]],
        *,
        return_errors: Literal[True],
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification | ImageError]: ...

    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, str]],
        *,
        return_errors: bool = False,
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification | ImageError]:
        """Verify many (image, text) pairs, lazily and in order. Errors come as in `read_all`."""
        results = self._inspector(options, VerifyOptions).verify(claims, options)
        return results if return_errors else map(_or_raise, results)

    def find(self, image: ImageSource, **options: Unpack[FindOptions]) -> list[Match]:
        """Find a pattern, or a lexicon's entries, inside the lines of a crop, a photo or a PDF.

        Options:
            pattern: A regular expression.
            lexicon: Entries, matched in any case.
            check: A function that says whether a text is valid, such as by its check digit.
            detect: Take the image for a whole one, though it may look like a crop.
            effort, rotate: As for `read`.
        """
        spotter = spotter_for(self._recogniser.config, options)
        inspector = self._inspector(options, FindOptions)
        return inspector.find(image, spotter, self._recogniser.config.calibration)

    def _inspector(self, options: SightOptions, kind: type[SightOptions]) -> Inspector:
        own = by_sight(options, kind, self.takes_context)
        return Inspector(self._page_reader(own), bool(options.get("detect")))

    def _page_reader(self, options: Options) -> PageReader:
        return PageReader(self._open_detector, self._pipeline(options), options, self._threads)

    def _any_image(self, options: Options) -> Pipeline[Any]:
        """The pipeline of `read`, which at `fast` takes every image for a crop."""
        pages = self._page_reader(options)
        return pages.pipeline if options["effort"] == "fast" else pages.for_any_image

    def _open_detector(self) -> Detector:
        with self._opening:
            self._detector = self._detector or open_detector(None, self._all_threads, self._device)
        return self._detector

    def _pipeline(self, options: Options) -> Pipeline[Any]:
        if options["effort"] != "best":
            return Pipeline(self._recogniser, options)
        if not self.takes_context:
            raise OptionError("effort 'best' needs a CTC model first; this one can be second_model")
        with self._opening:
            self._second = self._second or self._open_second(SECOND_MODEL_NAME)
        return FusedPipeline(self._recogniser, self._second, options)

    def _open_second(self, model: str | os.PathLike[str]) -> Recogniser[Any]:
        path = model_folder(model, "--second-model")
        return open_recogniser(path, model_name(model), device=self._device)


def config_in(reader: Reader) -> ModelConfig:
    """The config of a reader's model, which is no part of the public interface."""
    return reader._recogniser.config


def reading_with(reader: Reader, options: Options) -> ReadAll:
    """Fix the options of `read_all`. A wrong one is refused now, before any work starts."""
    resolved = resolve(**options)  # a word list may be a pipe, which can be read only once
    reader.read_all((), **resolved)
    return lambda images: reader.read_all(images, return_errors=True, **resolved)


def remember_regions(reader: Reader) -> None:
    """Let a reader that is given the same images again, with other options, detect only once."""
    reader._detector = Remembering(reader._open_detector())


def as_lines(reader: Reader, image: ImageSource, options: Options) -> Photo:
    """Read a crop or a whole image, as `read` does at any effort, and keep the lines' places."""
    pages = reader._page_reader(resolve(**options))
    seen = _or_raise(pages.for_any_image.read(image))
    own = ((seen,),) if seen.reading.text else ()
    return as_photo(own if seen.lines is None else seen.lines, seen.size)


@lru_cache(2)
def _reopen(keywords: tuple[tuple[str, Any], ...], _written: int) -> Reader:
    return Reader(**dict(keywords))


def _anchored(model: str | os.PathLike[str] | None) -> str | Path | None:
    """Make a path absolute, and leave a published model's name as it is."""
    is_name = isinstance(model, str) and model in RECOGNISERS
    return cast(str | None, model) if model is None or is_name else Path(model).absolute()


def _require_many(images: object, method: str) -> None:
    one_array = isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] == (3,))
    if one_array or isinstance(images, _ONE_IMAGE):
        raise OptionError(f"{method} takes many images, such as a list; use read for one")


def _warned(result: Result) -> Reading | ImageError:
    if isinstance(result, ImageError):
        return result
    notices.warn_of(result.reading)
    return result.reading


def _or_raise(result: T | ImageError) -> T:
    if isinstance(result, ImageError):
        raise result
    return result
