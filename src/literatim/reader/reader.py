"""`Reader`, the public way in."""

import io
import os
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, Self, TypeAlias, Unpack, cast, overload

import numpy as np
from PIL import Image

from literatim.decoding import notices
from literatim.errors import ImageError, OptionError
from literatim.imaging.load import ImageSource
from literatim.imaging.pages import one_image, pages_in
from literatim.imaging.paging import Pages, Paging
from literatim.matching.options import FindOptions, VerifyOptions, paging_of
from literatim.options import Options, resolve, takes_options
from literatim.reader.engine import Engine, anchored, or_raise
from literatim.reader.pipeline import Mode
from literatim.results import Match, Photo, Reading, Verification

Claim: TypeAlias = str | Mapping[str, Any] | list[Any]

_ONE_IMAGE = (str, bytes, os.PathLike, Image.Image, io.IOBase)


class Reader:
    """Reads crops of text. One reader may be shared by any number of threads, and pickled.

    Args:
        model: A model folder; "parseq-mini"; a published model's name, such as "ppocr"; a PP-OCR
            folder or ONNX file; or a PARSeq checkpoint. The bundled model, unless given.
        second_model: The same, for `effort="best"`. "ppocr", downloaded on first use, unless given.
        device: Where ONNX Runtime runs the models, such as "cuda". "cpu", unless given.
        threads: How many threads to work on. One for each core, up to four, unless given.
        processes: How many worker processes read a long stream. They start when one first comes,
            and end with the reader or at `close`. None are started, unless given.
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
        processes: int = 1,
        decode: Literal["ar", "nar"] | None = None,
        refine: int | None = None,
        detector: str | os.PathLike[str] | None = None,
    ) -> None:
        for name, count in (
            ("threads", 1 if threads is None else threads),
            ("processes", processes),
        ):
            if not (isinstance(count, int) and count >= 1):
                raise OptionError(f"{name} must be a whole number from 1 up, not {count!r}")
        given = {"device": device, "threads": threads, "decode": decode, "refine": refine}
        models = {"model": model, "second_model": second_model, "detector": detector}
        self._made_from = tuple((given | {k: anchored(v) for k, v in models.items()}).items())
        # For literatim's own packages. It is no part of the public interface.
        self.engine = Engine(
            model, second_model, device, threads, decode, refine, detector, processes
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """End the worker processes, if any have started. The reader can still be used."""
        self.engine.close()

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickle what the reader was made from. Each process opens it once, with no workers."""
        return _reopen, (self._made_from, self.engine.path.stat().st_mtime_ns)

    @property
    def takes_context(self) -> bool:
        """Whether `context`, `language` and `vocabulary` apply to this model."""
        return self.engine.config.capabilities.is_ctc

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
        [(_, result)] = self.engine.read([one_image(image)], resolve(**options), detect=False)
        notices.warn_of(reading := cast(Reading, or_raise(result)))
        return reading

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
        _require_many(images, "read_all takes many images, such as a list; use read for one")
        results = self.engine.reading_with(options)(images)
        return results if return_errors else map(or_raise, results)

    @takes_options
    def read_photo(self, image: ImageSource, **options: Unpack[Options]) -> Photo:
        """Find the lines of text in a whole image, and read each as `read` would."""
        [(_, photo)] = self.engine.photos([one_image(image)], resolve(**options), Mode.PAGE)
        return or_raise(photo)

    @takes_options
    def read_pages(
        self,
        path: ImageSource,
        *,
        pages: Pages | None = None,
        dpi: float | None = None,
        password: str | None = None,
        **options: Unpack[Options],
    ) -> Iterator[Photo]:
        """Read a PDF or a TIFF lazily, page by page. Any other image is one page.

        PDFs need the extra `pdf`. A bad page raises `ImageError` when its turn comes.

        Args:
            pages: Which to read, from 1: such as "2-5", "1,3,8-", 4 or [1, 2]. All, unless given.
            dpi: The resolution that a PDF is drawn at, and that its polygons then refer to.
            password: That of a locked PDF.
        """
        sources = pages_in(path, paging=Paging.of(pages, dpi, password))
        photos = self.engine.photos(sources, resolve(**options), Mode.PAGE)
        return (or_raise(photo) for _, photo in photos)

    @takes_options
    def read_frames(self, images: Iterable[ImageSource], **options: Unpack[Options]) -> Reading:
        """Read one text from several crops of it, such as the frames of a video.

        Spans refer to the frame that shows the text best.
        """
        _require_many(images, "read_frames takes many images: for a video, a crop of each frame")
        reading = self.engine.read_frames(map(one_image, images), resolve(**options))
        notices.warn_of(reading)
        return reading

    def verify(
        self, image: ImageSource, text: Claim, **options: Unpack[VerifyOptions]
    ) -> Verification:
        """Say whether an image really shows a text, and where it differs, by sight alone.

        A crop must show the text and no more. Of a whole image, each line of the text must be one
        unbroken stretch. The text may be plain, Markdown, HTML or JSON, or a mapping of fields.

        Options:
            complete: The text must also hold every clear word of the image.
            markup: "none", "markdown", "html" or "json". By default, it is recognised.
            ignore_case, ignore_punctuation: Forgive these, but not inside a number.
            detect: Take the image for a whole one, though it may look like a crop.
            effort, rotate: As for `read`.
            pages, dpi, password: As for `read_pages`.
        """
        return next(self.verify_all([(image, text)], **options))

    @overload
    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, Claim]],
        *,
        return_errors: Literal[False] = ...,
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification]: ...

    @overload
    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, Claim]],
        *,
        return_errors: Literal[True],
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification | ImageError]: ...

    def verify_all(
        self,
        claims: Iterable[tuple[ImageSource, Claim]],
        *,
        return_errors: bool = False,
        **options: Unpack[VerifyOptions],
    ) -> Iterator[Verification | ImageError]:
        """Verify many (image, text) pairs, lazily and in order. Errors come as in `read_all`."""
        paging = paging_of(options)
        paged = ((pages_in(image, paging=paging), text) for image, text in claims)
        results = self.engine.verify(paged, options)
        return results if return_errors else map(or_raise, results)

    def find(self, image: ImageSource, **options: Unpack[FindOptions]) -> list[Match]:
        """Find a pattern, or a lexicon's entries, inside the lines of a crop, a photo or a PDF.

        Options:
            pattern: A regular expression.
            lexicon: Entries, matched in any case.
            check: A function that says whether a text is valid, such as by its check digit.
            code: In place of those, "iban", "isbn", "ean", "container", "vin" or "mrz".
            detect: Take the image for a whole one, though it may look like a crop.
            effort, rotate: As for `read`.
            pages, dpi, password: As for `read_pages`.
        """
        results = self.engine.find(pages_in(image, paging=paging_of(options)), options)
        return [match for _, matches in results for match in or_raise(matches)]


@lru_cache(2)
def _reopen(keywords: tuple[tuple[str, Any], ...], _written: int) -> Reader:
    return Reader(**dict(keywords))


def _require_many(images: object, problem: str) -> None:
    one_array = isinstance(images, np.ndarray) and (images.ndim < 3 or images.shape[2:] == (3,))
    if one_array or isinstance(images, _ONE_IMAGE):
        raise OptionError(problem)
