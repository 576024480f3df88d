"""Looks at crops, photos and documents by sight alone, to verify a text or to find one."""

import os
import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import TypedDict

from literatim.checks import Match, Verification
from literatim.decoding.constraint import constraint_for
from literatim.decoding.spotting import Spotter
from literatim.errors import ImageError, OptionError, SeveralPagesError
from literatim.imaging.load import ImageSource
from literatim.imaging.pages import pages_of, rereadable
from literatim.matching.finding import matches_in
from literatim.matching.strictness import Strictness
from literatim.matching.verdicts import require_claim, verify_crop, verify_lines
from literatim.models.config import Calibration, ModelConfig
from literatim.options import Effort, Options, resolve
from literatim.page.pieces import Lines, Sighting
from literatim.reader.page_reader import PageReader
from literatim.text.charset import Charset
from literatim.text.word_lists import WordSource

_OUTER_BOUNDARIES = re.compile(r"^((?:\(\?[a-z]+\))?)\\b|(?<!\\)\\b$")


class SightOptions(TypedDict, total=False):
    effort: Effort
    rotate: bool
    detect: bool


class VerifyOptions(SightOptions, total=False):
    ignore_case: bool
    ignore_punctuation: bool


class FindOptions(SightOptions, total=False):
    pattern: str | re.Pattern[str] | None
    lexicon: WordSource | None
    check: Callable[[str], object] | None


def by_sight(given: SightOptions, kind: type[SightOptions], takes_context: bool) -> Options:
    """The options of reading that go with these."""
    for name in given.keys() - kind.__annotations__.keys():
        known = ", ".join(kind.__annotations__)
        raise TypeError(f"unexpected keyword argument {name!r}; known: {known}")
    effort, rotate = given.get("effort", "normal"), given.get("rotate", False)
    return resolve(effort=effort, rotate=rotate, context=0 if takes_context else None)


def spotter_for(config: ModelConfig, options: FindOptions) -> Spotter:
    if not config.capabilities.context:
        raise OptionError("finding needs a CTC model, such as the bundled one")
    own = resolve(pattern=options.get("pattern"), lexicon=options.get("lexicon"))
    if isinstance(pattern := own["pattern"], str):  # a match always ends at a word's boundary
        own["pattern"] = _OUTER_BOUNDARIES.sub(r"\1", pattern)
    if not (constraint := constraint_for(Charset(config.charset), own)):
        raise OptionError("give a pattern or a lexicon to find")
    return Spotter(constraint, options.get("check"))


@dataclass(frozen=True)
class Inspector:
    pages: PageReader
    always_detects: bool

    def verify(
        self, claims: Iterable[tuple[ImageSource, str]], options: VerifyOptions
    ) -> Iterator[Verification | ImageError]:
        ignored = options.get("ignore_case"), options.get("ignore_punctuation")
        strictness, texts = Strictness(*map(bool, ignored)), deque[str]()

        def images() -> Iterator[ImageSource]:
            for image, text in claims:
                texts.append(require_claim(text))
                yield image

        for seen in self._look_at(images()):
            claim = texts.popleft()
            if isinstance(seen, Sighting):
                yield verify_crop(seen, claim, strictness)
            elif isinstance(seen, ImageError):
                yield seen
            else:
                try:
                    yield verify_lines(
                        tuple(line for page in seen for line in page), claim, strictness
                    )
                except ImageError as error:
                    yield error

    def find(self, image: ImageSource, spotter: Spotter, calibration: Calibration) -> list[Match]:
        [seen] = self._look_at([image])
        if isinstance(seen, ImageError):
            raise seen
        pages = (
            seen
            if isinstance(seen, Iterator)
            else [((seen,),) if seen.lines is None else seen.lines]
        )
        return [match for lines in pages for match in matches_in(lines, spotter, calibration)]

    def _look_at(
        self, images: Iterable[ImageSource]
    ) -> Iterator[Sighting | Iterator[Lines] | ImageError]:
        """Yield what is seen in each image, or in each page of it."""
        if self.always_detects:
            yield from map(self._each_page, images)
            return
        waiting = deque[ImageSource]()

        def sources() -> Iterator[ImageSource]:
            for image in map(rereadable, images):
                waiting.append(image if isinstance(image, str | bytes | os.PathLike) else b"")
                yield image

        for seen in self.pages.for_any_image.stream(sources(), self.pages.threads):
            image = waiting.popleft()
            yield self._each_page(image) if isinstance(seen, SeveralPagesError) else seen

    def _each_page(self, image: ImageSource) -> Iterator[Lines]:
        for number, page in enumerate(pages_of(image), 1):
            if isinstance(page, ImageError):
                raise page
            yield self.pages.lines(page, number)
