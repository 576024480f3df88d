"""`Reader`, the public way in."""

import io
import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Unpack, cast, overload

import numpy as np
from PIL import Image

from literatim import notices
from literatim.detection.layout import assemble
from literatim.errors import ImageError, OptionError, missing_extra
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.quads import cut_out
from literatim.models.config import ModelConfig
from literatim.models.hub import RECOGNISERS, SECOND_MODEL_NAME
from literatim.models.locate import model_folder, model_name
from literatim.options import Options, resolve, takes_options
from literatim.processes import usable_cores
from literatim.reader.fused_pipeline import FusedPipeline
from literatim.reader.pipeline import Pipeline
from literatim.recognition.base import Recogniser
from literatim.recognition.registry import open_recogniser
from literatim.results import Photo, Reading

if TYPE_CHECKING:
    from literatim.detection.detector import Detector

ReadAll = Callable[[Iterable[ImageSource]], Iterator[Reading | ImageError]]  # with its options set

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
        detector: For `read_photo`: a DB model's ONNX file. Downloaded on first use, unless given.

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
        self._detector = None if detector is None else _open_detector(detector, threads, device)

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

        Args:
            image: A path, an open binary file, its bytes, a PIL image or a uint8 RGB array.

        Raises:
            ImageError: The image is missing, damaged or past a limit.
            OptionError: An option is wrong.
        """
        return _or_raise(_warned(self._pipeline(options).read(image)))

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
        one_array = isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] == (3,))
        if one_array or isinstance(images, _ONE_IMAGE):
            raise OptionError("read_all takes many images, such as a list; use read for one")
        results = map(_warned, self._pipeline(options).stream(images, self._threads))
        return results if return_errors else map(_or_raise, results)

    @takes_options
    def read_photo(self, image: ImageSource, **options: Unpack[Options]) -> Photo:
        """Find the lines of text in a whole photo, and read each as `read` would.

        It needs the extra `detect`, and raises `ModelError` if the detector can't be downloaded.
        """
        pipeline, photo = self._pipeline(options), load_image(image)
        with self._opening:
            self._detector = self._detector or _open_detector(None, self._all_threads, self._device)
        regions = self._detector.find(photo)
        results = pipeline.stream((cut_out(photo, region) for region in regions), self._threads)
        return assemble(regions, [_of_region(result) for result in results], photo.size)

    def _pipeline(self, given: Options) -> Pipeline[Any]:
        options = resolve(**given)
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


@lru_cache(2)
def _reopen(keywords: tuple[tuple[str, Any], ...], _written: int) -> Reader:
    return Reader(**dict(keywords))


def _anchored(model: str | os.PathLike[str] | None) -> str | Path | None:
    """Make a path absolute, and leave a published model's name as it is."""
    is_name = isinstance(model, str) and model in RECOGNISERS
    return cast(str | None, model) if model is None or is_name else Path(model).absolute()


def _open_detector(file: str | os.PathLike[str] | None, threads: int, device: str) -> "Detector":
    try:
        from literatim.detection.detector import Detector

        return Detector(file, threads, device)
    except ModuleNotFoundError as error:
        raise missing_extra("finding text in photos", "detect", error) from None


def _of_region(result: Reading | ImageError) -> Reading:
    if isinstance(result, ImageError):  # a sliver, too thin to be text
        return Reading("", 0, "", ())
    return replace(result, warning=None) if result.warning == notices.PHOTO else result


def _warned(result: Reading | ImageError) -> Reading | ImageError:
    if isinstance(result, Reading):
        notices.warn_of(result)
    return result


def _or_raise(result: Reading | ImageError) -> Reading:
    if isinstance(result, ImageError):
        raise result
    return result
