"""Takes images through loading, the network and the decoder, on several threads and in order."""

import copy
import itertools
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Generic, NamedTuple, Self, TypeAlias

import numpy as np
from PIL import Image

from literatim._util.deadline import check_deadline
from literatim._util.threads import map_in_threads
from literatim.decoding.candidates import Opinion
from literatim.decoding.emissions import Emissions
from literatim.decoding.notices import with_notices
from literatim.errors import ImageError, OptionError
from literatim.imaging.load import ImageSource, load_image
from literatim.imaging.margins import Box
from literatim.imaging.preprocessing import Preprocessed
from literatim.imaging.stems import with_room
from literatim.imaging.views import source_of
from literatim.options import Options
from literatim.page.pieces import Sighting
from literatim.recognition.base import Judge, Output, Recogniser
from literatim.results import Reading

_FIRST_CHUNKS, _CHUNK = (8, 8, 16, 32), 64  # a short list is shared too, and answers come early
_CHUNK_WITH_VIEWS = 32  # since the emissions of every view are held until a chunk is done
_TURNS = (0, 90, 180, 270)
_UPRIGHT_FAVOUR = 0.3  # settles texts such as NO and 69, which read both ways up
_MIN_PAGE_HEIGHT = 36  # pixels, for three lines
_LARGE = 150_000  # pixels, from which an image is not held until its chunk is full

Reconsider: TypeAlias = Callable[[Image.Image, Sighting, Box], Sighting]


@dataclass(frozen=True)
class LoadedCrop:
    """An image, turned by `rotation`, as the network's input and as its source."""

    input: Preprocessed
    source: Image.Image | None  # our own copy of what `input` shows, if views may need it
    size: tuple[int, int]  # before it was turned
    rotation: int = 0
    whole: Image.Image | None = None  # if it may turn out to be no crop
    first: Any = None  # the network's output for `input`, if that is known


class Glance(NamedTuple):
    """A crop as one view shows it, read greedily."""

    crop: LoadedCrop
    reading: Reading


Result: TypeAlias = Sighting | ImageError
_Prepared: TypeAlias = list[LoadedCrop] | Result  # one crop for each turn that is tried


def merit(reading: Reading) -> float:
    """Count the clear characters, less the unclear. A word on its side can pass for one letter."""
    return sum(2 * char.confidence**2 - 1 for char in reading.chars if char.text != " ")


class Pipeline(Generic[Output]):
    """A recogniser under one set of resolved options. It owns the threads."""

    def __init__(self, recogniser: Recogniser[Output], options: Options) -> None:
        self._recogniser, self.decoder = recogniser, recogniser.decoder(options)
        self._turns = _TURNS if options["rotate"] else _TURNS[:1]
        self._looks_again = options["effort"] != "fast"
        self._gives_room = not recogniser.config.preprocessing.fixed
        self._reconsider: Reconsider | None = None

    def reconsidering(self, reconsider: Reconsider) -> Self:
        """The same pipeline, which passes each image that is tall enough to `reconsider`."""
        other = copy.copy(self)
        other._reconsider = reconsider
        return other

    def read(self, image: ImageSource) -> Result:
        return self._read_chunk([image])[0]

    def views_of(self, images: Iterable[ImageSource]) -> Iterator[list[Output]]:
        """Yield the network's outputs for all views of each image, and decode nothing."""
        remaining = iter(images)
        while chunk := [self._turned(load_image(i)) for i in itertools.islice(remaining, _CHUNK)]:
            yield from self._views(list(map(self._best_turn, chunk)))

    def glance(self, images: Sequence[Image.Image]) -> list[Glance]:
        """Read straightened regions in the cheapest way, to choose those worth `finish`."""
        crops = (self._best_turn(self._turned(image)) for image in images)
        return self._glances(
            [replace(crop, input=replace(crop.input, is_straightened=True)) for crop in crops]
        )

    def finish(self, crops: Sequence[LoadedCrop]) -> list[Sighting]:
        check_deadline()
        return list(map(self._finished, self._recognise(crops), crops))

    def stream(self, images: Iterable[ImageSource], threads: int) -> Iterator[Result]:
        """Read lazily and in order, holding at most a chunk for each thread and one more."""
        # A caller may reuse an array, or close an image or a file, as soon as we ask for the next.
        items = (
            image if isinstance(image, str | bytes | os.PathLike) else self._prepare(image)
            for image in images
        )
        size = _CHUNK_WITH_VIEWS if self._looks_again else _CHUNK
        sizes = itertools.chain(_FIRST_CHUNKS, itertools.repeat(size))
        chunks = iter(lambda: list(itertools.islice(items, next(sizes))), [])
        for results in map_in_threads(self._read_chunk, chunks, threads):
            yield from results

    def _read_chunk(self, items: Sequence[ImageSource | _Prepared]) -> list[Result]:
        check_deadline()
        prepared = list(map(self._prepare, items))
        crops = [self._best_turn(turns) for turns in prepared if isinstance(turns, list)]
        seen = iter(self.finish(crops))
        return [next(seen) if isinstance(turns, list) else turns for turns in prepared]

    def _prepare(self, item: ImageSource | _Prepared) -> _Prepared:
        """Load an image and preprocess each turn of it, unless that has been done."""
        if isinstance(item, list | Sighting | ImageError):
            return item
        try:
            image = load_image(item)
        except ImageError as error:
            return error
        if not self._reconsider or image.height < _MIN_PAGE_HEIGHT:
            return self._turned(image)
        if image.width * image.height > _LARGE:
            return self._read_chunk([self._turned(image, image)])[0]
        return self._turned(image, image.copy() if image is item else image)

    def _turned(self, image: Image.Image, whole: Image.Image | None = None) -> list[LoadedCrop]:
        crops = []
        for turn in self._turns:
            turned = image.rotate(turn, expand=True) if turn else image
            crop = self._recogniser.preprocess(turned)
            room = 0
            if self._gives_room and (wider := with_room(turned, crop.pixels)):
                turned, room = wider
                crop = self._recogniser.preprocess(turned)
            source = source_of(turned, crop.box, len(crop.pixels)) if self._looks_again else None
            if room:
                left, top, right, bottom = crop.box
                crop = replace(crop, box=(left - room, top - room, right - room, bottom - room))
            crops.append(LoadedCrop(crop, source, image.size, turn, whole))
        return crops

    def _recognise(self, crops: Sequence[LoadedCrop]) -> list[Sighting]:
        batch = self._views(crops)
        return [
            Sighting(reading, partial(self._opinion, views), only_emissions(views))
            for reading, views in zip(self.decoder.decode(batch), batch, strict=True)
        ]

    def _opinion(self, views: Sequence[Output]) -> Opinion:
        if not isinstance(self.decoder, Judge):
            raise OptionError("this needs a model that can score a text: a CTC model, or PARSeq")
        return self.decoder.opinion(views)

    def _finished(self, seen: Sighting, crop: LoadedCrop) -> Sighting:
        models, box = (self._recogniser.name, *seen.reading.models), crop.input.box
        reading = with_notices(replace(seen.reading, rotation=crop.rotation, models=models), box)
        width, height = crop.size[::-1] if crop.rotation % 180 else crop.size
        if box[0] < 0 or box[2] > width:  # it was given room
            spans = np.clip([char.span for char in reading.chars], 0, width).tolist()
            chars = (replace(c, span=tuple(s)) for c, s in zip(reading.chars, spans, strict=True))
            reading = replace(reading, chars=tuple(chars))
        seen = replace(
            seen, reading=reading, size=crop.size, band=(box[1] / height, box[3] / height)
        )
        return self._reconsider(crop.whole, seen, box) if self._reconsider and crop.whole else seen

    def _views(self, crops: Sequence[LoadedCrop]) -> list[list[Output]]:
        """Run the network on each crop, and then on each round of views that the crops ask for."""
        views = [[output] for output in self._first_views(crops)]
        looks = {
            at: look
            for at, crop in enumerate(crops)
            if crop.source
            and (look := self._recogniser.second_look(crop.source, crop.input, views[at][0]))
        }
        answers: dict[int, list[Output] | None] = dict.fromkeys(looks)
        while answers:
            check_deadline()
            wanted = {}
            for at, outputs in answers.items():
                try:
                    wanted[at] = next(looks[at]) if outputs is None else looks[at].send(outputs)
                except StopIteration as end:
                    views[at] = end.value
            seen = iter(self._recogniser.infer([each for own in wanted.values() for each in own]))
            answers = {at: list(itertools.islice(seen, len(own))) for at, own in wanted.items()}
        return views

    def _first_views(self, crops: Sequence[LoadedCrop]) -> list[Output]:
        new = iter(self._recogniser.infer([crop.input for crop in crops if crop.first is None]))
        return [next(new) if crop.first is None else crop.first for crop in crops]

    def _glances(self, crops: Sequence[LoadedCrop]) -> list[Glance]:
        outputs = self._first_views(crops)
        readings = self._recogniser.greedy_decoder().decode([[each] for each in outputs])
        return [
            Glance(replace(crop, first=output), reading)
            for crop, output, reading in zip(crops, outputs, readings, strict=True)
        ]

    def _best_turn(self, turns: list[LoadedCrop]) -> LoadedCrop:
        """Choose the turn in which most characters are clear."""
        if len(turns) == 1:
            return turns[0]
        return max(
            self._glances(turns),
            key=lambda each: merit(each.reading) + _UPRIGHT_FAVOUR * (each.crop.rotation == 0),
        ).crop


def only_emissions(outputs: Sequence[object]) -> list[Emissions]:
    return [each for each in outputs if isinstance(each, Emissions)]
