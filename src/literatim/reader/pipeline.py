"""Composes the stages: a source becomes an image, then regions, recognised crops, and a page."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import partial
from typing import Any, TypeVar

from PIL import Image

from literatim._util.deadline import check_deadline
from literatim._util.threads import Executor
from literatim.detection.base import Detection, Detector
from literatim.errors import ImageError
from literatim.imaging.pages import PageImage, PageSource, load_page
from literatim.imaging.ribbons import Points
from literatim.options import Options, is_constrained
from literatim.page.bleed_through import without_bleed_through
from literatim.page.clutter import erased, find_clutter
from literatim.page.crop_or_page import holds_more, is_a_page, may_be_a_page
from literatim.page.digits import with_lone_digits
from literatim.page.evidence import BOX_THRESHOLD, sort_out
from literatim.page.ink import Ink
from literatim.page.layout import arrange
from literatim.page.marks import with_marks
from literatim.page.pieces import Block, Frame, Page, Piece
from literatim.page.quotes import with_triple_quotes
from literatim.page.skew import page_axes
from literatim.page.trimming import trimmed
from literatim.page.vertical import with_whole_columns
from literatim.reader.chunks import LARGE_PIXELS, chunks_of
from literatim.reader.regions import RegionReader
from literatim.reader.sharing import Sharing
from literatim.recognition.crop_reader import CropReader
from literatim.recognition.crops import RecognisedCrop

T = TypeVar("T")

_CHUNK = 64
_CHUNK_WITH_VIEWS = 32  # since the emissions of every view are held until a chunk is done


class Mode(Enum):
    """What an image is taken for. A page of a document is always a page."""

    CROP = auto()
    PAGE = auto()
    EITHER = auto()


@dataclass(frozen=True)
class Pipeline:
    """The models, under one set of resolved options."""

    crops: CropReader
    detector: Detector
    options: Options
    executor: Executor
    mode: Mode
    sharing: Sharing | None = None  # if there are worker processes

    def read_page(self, page: PageImage, regions: Sequence[Detection] | None = None) -> Page:
        """Read a whole image. `regions` are its lines, if they have been detected already."""
        image, regions, rotation = self._upright(page.image, regions)
        frame = Frame(image.size, rotation, page.zoom)
        found, ink = self._read_regions(image, regions, frame)
        pieces, unread = sort_out(found, ink, may_mark=not is_constrained(self.options))
        if ink and any(piece.reading.rotation for piece in pieces):
            ink = None  # `rotate` has turned them, and so the ink's rows are not theirs
        axes = ink.axes if ink else page_axes([p.region for p in pieces if not p.is_stacked])
        return replace(
            Page.of(page, self._lay_out(pieces, axes, ink), rotation),
            direction=tuple(axes[0].tolist()),
            is_a_photo=not ink,
            unread=tuple(map(frame.polygon_of, unread)),
        )

    def stream(
        self, sources: Iterable[PageSource], finish: Callable[[Page], T]
    ) -> Iterator[tuple[PageSource, T | ImageError]]:
        """Read lazily and in order. Each page is finished at once, which frees its evidence.

        If `sources` itself fails, the pages that it gave are still read, and its error comes last.
        """
        failures: list[Exception] = []

        def until_failure() -> Iterator[PageSource]:
            try:
                yield from sources
            except Exception as error:
                failures.append(error)

        yield from self._stream(until_failure(), finish)
        if failures:
            raise failures.pop()

    def _stream(
        self, sources: Iterable[PageSource], finish: Callable[[Page], T]
    ) -> Iterator[tuple[PageSource, T | ImageError]]:
        usual = _CHUNK_WITH_VIEWS if self.crops.looks_again else _CHUNK
        chunks, sharing = chunks_of(sources, usual, self._is_page), self.sharing
        with (
            sharing.stream(chunks) if sharing else nullcontext((False, chunks)) as (repays, chunks)
        ):
            if sharing and repays:
                yield from sharing.map(partial(_work, self.options, self.mode, finish), chunks)
                return
            jobs = (chunk.sources for chunk in chunks)
            for own, results in self.executor.map(lambda j: (j, self._read_chunk(finish, j)), jobs):
                yield from zip(own, results, strict=True)

    def _upright(
        self, image: Image.Image, regions: Sequence[Detection] | None
    ) -> tuple[Image.Image, Sequence[Detection], int]:
        regions = self._detect(image) if regions is None else regions
        if rotation := RegionReader(self.crops, image).upright_turn(regions):
            image = image.rotate(rotation, expand=True)
            regions = self._detect(image)
        return image, regions, rotation

    def _read_regions(
        self, image: Image.Image, regions: Sequence[Detection], frame: Frame
    ) -> tuple[list[tuple[Detection, Piece]], Ink | None]:
        """On paper, erase what misleads the detector, and then read all the ink that is left."""
        reader = RegionReader(self.crops, image, self.executor, frame)
        regions, ink = _on_paper(image, regions)
        found = []
        if ink:
            faint = reader.read_mirrored([region for region in regions if region.is_faint])
            clean, clutter = without_bleed_through(image, faint, ink), find_clutter(ink)
            if clutter or clean is not image:
                found = reader.read([each.region for each in clutter if each.region], on_paper=True)
                reader = replace(reader, image=erased(clean, clutter, ink))
                regions, ink = _on_paper(reader.image, self._detect(reader.image))
        if ink:
            regions = with_marks(with_triple_quotes(regions, ink), ink)
        found += reader.read(regions, on_paper=bool(ink))
        return found, ink

    def _detect(self, image: Image.Image) -> list[Detection]:
        found = self.detector.find(image, self.executor)
        return [region for region in found if region.score >= BOX_THRESHOLD]

    def _lay_out(self, pieces: Sequence[Piece], axes: Points, ink: Ink | None) -> tuple[Block, ...]:
        options = self.options
        if not is_constrained(options) and options["context"] != 0:
            pieces = with_lone_digits(pieces)
        blocks = arrange(pieces, axes, ink)
        if options["pattern"] is None and options["lexicon"] is None:
            return blocks
        # Each piece is one allowed text, and so a line of its own.
        whole = {
            id(p.crop): replace(p, span=None, boxes=())
            for b in blocks
            for line in b.lines
            for p in line
        }
        return tuple(Block.of_text([(piece,)]) for piece in whole.values())

    def _read_chunk(
        self, finish: Callable[[Page], T], sources: Sequence[PageSource]
    ) -> list[T | ImageError]:
        check_deadline()
        results: dict[int, T | ImageError] = {}
        small: dict[int, PageImage] = {}
        for at, source in enumerate(sources):
            try:
                page = load_page(source, keep_grey=self._is_page(source))
            except ImageError as error:
                results[at] = error
                continue
            if self._is_page(source):
                results[at] = finish(self.read_page(page))
            elif page.image.width * page.image.height > LARGE_PIXELS:
                [results[at]] = map(finish, self._read_as_crops([page]))
            else:
                small[at] = page
        results |= zip(small, map(finish, self._read_as_crops(list(small.values()))), strict=True)
        return [results[at] for at in range(len(sources))]

    def _read_as_crops(self, images: Sequence[PageImage]) -> Iterator[Page]:
        prepared = [self.crops.prepare(each.image) for each in images]
        return map(self._crop_or_page, images, self.crops.recognise(prepared))

    def _crop_or_page(self, image: PageImage, crop: RecognisedCrop) -> Page:
        if self.mode is Mode.EITHER and may_be_a_page(crop):
            regions = self._detect(image.image)
            if not regions or holds_more(crop, [region.ribbon for region in regions]):
                page = self.read_page(image, regions)
                if is_a_page(crop, page):
                    return page
        block = Block(((Piece.filling_its_page(crop),),))
        return Page.of(image, (block,), crop.reading.rotation, is_crop=True)

    def _is_page(self, source: PageSource) -> bool:
        return self.mode is Mode.PAGE or source.is_in_document


def _work(
    options: Options, mode: Mode, finish: Callable[[Page], T], engine: Any
) -> Callable[[Sequence[PageSource]], list[T | ImageError]]:
    """In a worker process, compose the same pipeline from its own engine."""
    return partial(engine.pipeline(options, mode)._read_chunk, finish)


def _on_paper(
    image: Image.Image, regions: Sequence[Detection]
) -> tuple[Sequence[Detection], Ink | None]:
    """Map the image's ink and mend the regions by it, unless it is a photo."""
    regions = with_whole_columns(regions)
    ink = Ink.of(image, [region.ribbon for region in regions])
    return trimmed(regions, ink) if ink else regions, ink
