"""`Reader`, the public way in."""

import os
import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Literal, overload

import numpy as np
from PIL import Image

from literatim import notices
from literatim.detection.layout import assemble
from literatim.errors import ImageError, OptionError, missing_extra
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.quads import cut_out
from literatim.models.locate import model_folder
from literatim.options import Options
from literatim.reader.pipeline import Pipeline
from literatim.recognition.base import open_engine
from literatim.results import Photo, Reading
from literatim.text.word_lists import WordSource, gather_words

if TYPE_CHECKING:
    from literatim.detection.detector import Detector

ReadAll = Callable[[Iterable[ImageSource]], Iterator[Reading | ImageError]]  # with its options set

_MAX_DEFAULT_THREADS = 4  # beyond this they wait for the interpreter's lock


class Reader:
    """Reads crops of text. One reader may be shared by any number of threads.

    Args:
        model: A model folder, "parseq", "parseq-tiny", or a PARSeq checkpoint file. The bundled
            model, unless given.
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
        threads: int | None = None,
        decode: Literal["ar", "nar"] | None = None,
        refine: int | None = None,
        detector: str | os.PathLike[str] | None = None,
    ) -> None:
        if threads is not None and not (isinstance(threads, int) and threads >= 1):
            raise OptionError(f"threads must be a whole number from 1 up, not {threads!r}")
        threads = threads or min(_cores(), _MAX_DEFAULT_THREADS)
        self._engine = open_engine(model_folder(model), threads, decode, refine)
        self._threads = 1 if self._engine.threads_share_a_crop else threads
        self._all_threads, self._opening = threads, threading.Lock()
        self._detector = None if detector is None else _open_detector(detector, threads)

    def read(
        self,
        image: ImageSource,
        *,
        context: float | None = None,
        language: str = "en",
        vocabulary: WordSource | None = None,
        lexicon: WordSource | None = None,
        pattern: str | None = None,
        allow: str | None = None,
        rotate: bool = False,
        alternatives: int = 0,
    ) -> Reading:
        """Read one crop: a word, a line, or two short rows.

        Args:
            image: A path, the bytes of an image file, a PIL image or a uint8 RGB array.
            context: How much to trust word knowledge, from 0 (sight alone) to 1 (what is most
                accurate on ordinary words). The model's own light default, unless given.
            language: Whose words `context` draws on, as a code such as "de".
            vocabulary: Words of your own for `context` to prefer: strings, or a `Path`.
            lexicon: A closed list. The text is one of its entries, matched in any case.
            pattern: A regular expression that the whole text must match.
            allow: The only characters that the text may hold.
            rotate: Also try the image upside down and on either side.
            alternatives: How many next best texts to return.

        Raises:
            ImageError: The image is missing, damaged or past a limit.
            OptionError: A keyword is wrong.
        """
        options = _options(context, language, vocabulary, lexicon, pattern, allow, alternatives)
        return _or_raise(_warned(self._pipeline(options, rotate).read(image)))

    @overload
    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        context: float | None = ...,
        language: str = ...,
        vocabulary: WordSource | None = ...,
        lexicon: WordSource | None = ...,
        pattern: str | None = ...,
        allow: str | None = ...,
        rotate: bool = ...,
        alternatives: int = ...,
        return_errors: Literal[False] = ...,
    ) -> Iterator[Reading]: ...

    @overload
    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        context: float | None = ...,
        language: str = ...,
        vocabulary: WordSource | None = ...,
        lexicon: WordSource | None = ...,
        pattern: str | None = ...,
        allow: str | None = ...,
        rotate: bool = ...,
        alternatives: int = ...,
        return_errors: Literal[True],
    ) -> Iterator[Reading | ImageError]: ...

    def read_all(
        self,
        images: Iterable[ImageSource],
        *,
        context: float | None = None,
        language: str = "en",
        vocabulary: WordSource | None = None,
        lexicon: WordSource | None = None,
        pattern: str | None = None,
        allow: str | None = None,
        rotate: bool = False,
        alternatives: int = 0,
        return_errors: bool = False,
    ) -> Iterator[Reading | ImageError]:
        """Read many crops: lazily, in batches and in order, with the results that `read` gives.

        The keywords are those of `read`. A bad image raises `ImageError` when its turn comes.
        With `return_errors`, that error is yielded in its place and the rest are still read.
        """
        one_array = isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] == (3,))
        if one_array or isinstance(images, str | bytes | os.PathLike | Image.Image):
            raise OptionError("read_all takes many images, such as a list; use read for one")
        options = _options(context, language, vocabulary, lexicon, pattern, allow, alternatives)
        results = map(_warned, self._pipeline(options, rotate).stream(images, self._threads))
        return results if return_errors else map(_or_raise, results)

    def read_photo(
        self,
        image: ImageSource,
        *,
        context: float | None = None,
        language: str = "en",
        vocabulary: WordSource | None = None,
        lexicon: WordSource | None = None,
        pattern: str | None = None,
        allow: str | None = None,
        rotate: bool = False,
        alternatives: int = 0,
    ) -> Photo:
        """Find the lines of text in a whole photo, and read each as `read` would.

        It needs the extra `detect`, and raises `ModelError` if the detector can't be downloaded.
        """
        options = _options(context, language, vocabulary, lexicon, pattern, allow, alternatives)
        pipeline, photo = self._pipeline(options, rotate), load_image(image)
        with self._opening:
            self._detector = self._detector or _open_detector(None, self._all_threads)
        regions = self._detector.find(photo)
        results = pipeline.stream((cut_out(photo, region) for region in regions), self._threads)
        return assemble(regions, [_of_region(result) for result in results], photo.size)

    def _pipeline(self, options: Options, rotate: bool) -> Pipeline:
        return Pipeline(self._engine.config.preprocessing, self._engine.recogniser(options), rotate)


def _open_detector(file: str | os.PathLike[str] | None, threads: int) -> "Detector":
    try:
        from literatim.detection.detector import Detector

        return Detector(file, threads)
    except ModuleNotFoundError as error:
        raise missing_extra("finding text in photos", "detect", error) from None


def _of_region(result: Reading | ImageError) -> Reading:
    if isinstance(result, ImageError):  # a sliver, too thin to be text
        return Reading("", 0, "", ())
    return replace(result, warning=None) if result.warning == notices.PHOTO else result


def _options(
    context: float | None,
    language: str,
    vocabulary: WordSource | None,
    lexicon: WordSource | None,
    pattern: str | None,
    allow: str | None,
    alternatives: int,
) -> Options:
    preferred = None if vocabulary is None else gather_words(vocabulary, "vocabulary")
    closed = None if lexicon is None else gather_words(lexicon, "lexicon")
    return Options(context, language, preferred, closed, pattern, allow, alternatives)


def _warned(result: Reading | ImageError) -> Reading | ImageError:
    if isinstance(result, Reading):
        notices.warn_of(result)
    return result


def _or_raise(result: Reading | ImageError) -> Reading:
    if isinstance(result, ImageError):
        raise result
    return result


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
