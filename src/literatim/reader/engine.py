"""The internal interface to reading, which `Reader`, the commands and the server all go through.

It takes pages, so an input is expanded before it comes here, and it returns errors in place.
"""

import itertools
import os
import sys
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, cast

from literatim._util.processes import usable_cores
from literatim._util.threads import Executor
from literatim._util.workers import Workers
from literatim.decoding import notices
from literatim.decoding.decoder import CtcDecoder
from literatim.detection.base import Detector
from literatim.detection.registry import BundledDetector, open_detector
from literatim.detection.remembering import Remembering
from literatim.errors import ImageError, OptionError
from literatim.imaging.load import ImageSource
from literatim.imaging.pages import PageSource, one_image
from literatim.matching.claims import Markup
from literatim.matching.finding import matches_in
from literatim.matching.options import (
    FindOptions,
    SightOptions,
    VerifyOptions,
    by_sight,
    spotter_for,
)
from literatim.matching.strictness import Strictness
from literatim.matching.verdicts import Rules
from literatim.models.hub import RECOGNISERS, SECOND_MODEL_NAME
from literatim.models.locate import model_folder, model_name, names_bundled
from literatim.options import Options, resolve
from literatim.page.assembly import as_photo, as_reading
from literatim.page.pieces import Page
from literatim.reader.pipeline import Mode, Pipeline
from literatim.reader.sharing import Sharing
from literatim.reader.verifier import Verifier
from literatim.recognition.base import Recogniser
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.frames import MAX_FRAMES, fuse_frames
from literatim.recognition.registry import open_recogniser
from literatim.results import Match, Photo, Reading, Verification

T = TypeVar("T")
ModelName: TypeAlias = str | os.PathLike[str]
ReadAll: TypeAlias = Callable[[Iterable[ImageSource]], Iterator[Reading | ImageError]]
Results: TypeAlias = Iterator[tuple[PageSource, T | ImageError]]

_MAX_DEFAULT_THREADS = 4  # beyond this they wait for the interpreter's lock


class Engine:
    """The loaded models, and the one executor. The arguments are those of `Reader`."""

    def __init__(
        self,
        model: ModelName | None,
        second_model: ModelName | None,
        device: str,
        threads: int | None,
        decode: Literal["ar", "nar"] | None,
        refine: int | None,
        detector: ModelName | None,
        processes: int = 1,
    ) -> None:
        self.processes = processes
        first, second, finder = map(anchored, (model, second_model, detector))
        in_a_worker = partial(Engine, first, second, device, 1, decode, refine, finder)
        self._sharing = Sharing(Workers(processes, in_a_worker)) if processes > 1 else None
        threads = threads or min(usable_cores(), _MAX_DEFAULT_THREADS)
        self.path = model_folder(model).absolute()
        self._recogniser = open_recogniser(
            self.path, model_name(model), threads, device, decode, refine
        )
        self.config = self._recogniser.config
        self._executor = Executor(1 if self._recogniser.threads_share_a_crop else threads)
        self._verifier = Verifier()
        self._device, self._opening = device, threading.Lock()
        self._second = None if second_model is None else self._open_second(second_model)
        self._detector: Detector = (
            BundledDetector(device)
            if detector is None
            else open_detector(detector, threads, device)
        )

    def fork_workers(self) -> None:
        """Start workers as copies of this process. Only our own commands may, and only on Linux."""
        if self._sharing and sys.platform == "linux":
            self._sharing.workers.forks = True

    def close(self) -> None:
        if self._sharing:
            self._sharing.workers.close()

    def remember_regions(self) -> None:
        """From now on, detect only once in an image that comes again with other options."""
        self._detector = Remembering(self._detector)

    def pipeline(self, options: Options, mode: Mode) -> Pipeline:
        """Compose the stages under resolved options. One that can't apply is refused now."""
        second = self._second_model() if options["effort"] == "best" else None
        crops = CropReader(self._recogniser, options, second)
        return Pipeline(crops, self._detector, options, self._executor, mode, self._sharing)

    def reading_with(self, options: Options) -> ReadAll:
        """Fix the options for reading single images, as `read_all` does."""
        resolved = resolve(**options)  # a word list may be a pipe, which can be read only once
        pipeline = self.pipeline(resolved, _mode_of_read(resolved))
        as_one = partial(_as_reading, self._recogniser.name)

        def read_all(images: Iterable[ImageSource]) -> Iterator[Reading | ImageError]:
            for _, result in pipeline.stream(map(one_image, images), as_one):
                if isinstance(result, Reading):
                    notices.warn_of(result)
                yield result

        return read_all

    def read(
        self, pages: Iterable[PageSource], options: Options, detect: bool, joined: bool = True
    ) -> Results[Reading | Photo]:
        """Give a `Photo` for each page of a document, or with `detect` for every image.

        Any other image that turns out to be a whole one is a `Reading`, if it is to be `joined`.
        """
        if detect:
            return self.photos(pages, options, Mode.PAGE)
        pipeline = self.pipeline(options, _mode_of_read(options))
        return pipeline.stream(pages, partial(_as_reading_or_photo, self._recogniser.name, joined))

    def photos(self, pages: Iterable[PageSource], options: Options, mode: Mode) -> Results[Photo]:
        return self.pipeline(options, mode).stream(pages, as_photo)

    def read_frames(self, images: Iterable[PageSource], options: Options) -> Reading:
        pipeline = replace(self.pipeline(options, Mode.CROP), sharing=None)  # it needs all evidence
        if not isinstance(decoder := pipeline.crops.decoder, CtcDecoder):
            raise OptionError("reading frames together needs a CTC model, such as the bundled one")
        pages = pipeline.stream(itertools.islice(images, MAX_FRAMES + 1), _as_it_is)
        frames = [piece.crop for _, page in pages for piece in or_raise(page).pieces]
        if not 0 < len(frames) <= MAX_FRAMES:
            raise OptionError(f"expected from 1 to {MAX_FRAMES:,} frames")
        return fuse_frames(decoder, frames, pipeline.crops.score)

    def verify(
        self, claims: Iterable[tuple[Sequence[PageSource], object]], options: VerifyOptions
    ) -> Iterator[Verification | ImageError]:
        """Check each claim against all the pages of its image."""
        pipeline = self._by_sight(options, VerifyOptions)
        pipeline.crops.require_scorer()
        ignored = options.get("ignore_case"), options.get("ignore_punctuation")
        markup = cast(Markup, str(options.get("markup", "auto")).lower())
        rules = Rules(Strictness(*map(bool, ignored)), bool(options.get("complete")), markup)
        return self._verifier.verify(pipeline, claims, rules)

    def find(self, pages: Iterable[PageSource], options: FindOptions) -> Results[list[Match]]:
        """Give the matches on each page. A wrong pattern is refused now."""
        spotter, pipeline = spotter_for(self.config, options), self._by_sight(options, FindOptions)
        if options.get("check"):  # the caller's own function runs in the caller's process
            pipeline = replace(pipeline, sharing=None)
        matches = partial(matches_in, spotter=spotter, calibration=self.config.calibration)
        return pipeline.stream(pages, matches)

    def _by_sight(self, options: SightOptions, kind: type[SightOptions]) -> Pipeline:
        own = by_sight(options, kind, self.config.capabilities.is_ctc)
        return self.pipeline(own, Mode.PAGE if options.get("detect") else Mode.EITHER)

    def _second_model(self) -> Recogniser[Any]:
        if not self.config.capabilities.is_ctc:
            raise OptionError("effort 'best' needs a CTC model first; this one can be second_model")
        with self._opening:
            self._second = self._second or self._open_second(SECOND_MODEL_NAME)
        return self._second

    def _open_second(self, model: ModelName) -> Recogniser[Any]:
        path = model_folder(model, "--second-model")
        return open_recogniser(path, model_name(model), device=self._device)


def anchored(model: ModelName | None) -> str | Path | None:
    """Make a path absolute, and leave the name of a bundled or published model as it is."""
    is_name = isinstance(model, str) and (model in RECOGNISERS or names_bundled(model))
    return cast(str | None, model) if model is None or is_name else Path(model).absolute()


def or_raise(result: T | ImageError) -> T:
    if isinstance(result, ImageError):
        raise result
    return result


def _as_reading(model: str, page: Page) -> Reading:
    reading = as_reading(page)
    return reading if reading.models else replace(reading, models=(model,))


def _as_reading_or_photo(model: str, joined: bool, page: Page) -> Reading | Photo:
    is_whole = page.is_in_document or not (joined or page.is_crop)
    return as_photo(page) if is_whole else _as_reading(model, page)


def _mode_of_read(options: Options) -> Mode:
    return Mode.CROP if options["effort"] == "fast" else Mode.EITHER


def _as_it_is(page: Page) -> Page:
    return page
