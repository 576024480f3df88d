"""`literatim read`"""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

import typer

from literatim._util.progress import progress
from literatim.cli import options
from literatim.cli.console import say
from literatim.cli.formats import Printer, ReadFormat
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.decoding.notices import NO_MATCH
from literatim.errors import ImageError, OptionError, SeveralPagesError
from literatim.imaging.load import ImageSource
from literatim.imaging.pages import pages_of
from literatim.options import Options, resolve
from literatim.reader.reader import ReadAll, reading_with
from literatim.results import Photo, Reading
from literatim.writers.drawing import Drawings

Result = tuple[str, Reading | Photo | ImageError]


@with_model_flags()
@options.with_reading_flags()
def command(
    models: Models,
    paths: options.Paths,
    output: Annotated[ReadFormat, typer.Option("--format", case_sensitive=False)] = ReadFormat.TEXT,
    min_confidence: Annotated[
        float | None,
        typer.Option(callback=options.check_share, help="Leave the text empty below this."),
    ] = None,
    frames: Annotated[
        bool, typer.Option("--frames", help="Make one reading of all inputs, which show one text.")
    ] = False,
    detect: options.Detect = False,
    draw: Annotated[
        Path | None,
        typer.Option(
            help="Draw the readings: a new image file, or for many photos a new folder.",
            rich_help_panel=options.PHOTOS,
        ),
    ] = None,
    **reading: Unpack[Options],
) -> None:
    """Read crops, photos and PDFs. A terminal underlines what was inferred, not seen."""
    inputs, detect = Inputs(paths), detect or bool(draw) or output is ReadFormat.HOCR
    if (
        reading["alternatives"]
        and output is not ReadFormat.JSONL
        and (detect or output is ReadFormat.CSV)
    ):
        raise OptionError("this format has no place for alternatives; use --format jsonl")
    if frames and detect:
        raise OptionError("--frames takes crops, and --detect, --draw and hocr whole images")
    has_pages = not frames and inputs.have_pages
    drawings = Drawings(draw, paths if inputs.are_many or has_pages else None) if draw else None
    reader = models.open()
    keywords = resolve(**reading)
    with model_errors():
        read_all = reading_with(reader, keywords)
    pages = partial(_pages, partial(reader.read_photo, **keywords), min_confidence, drawings)
    results: Iterable[Result]
    if frames:
        results = [(" ".join(paths), reader.read_frames(_sources(inputs), **keywords))]
    elif detect:
        results = (each for name, source in inputs for each in pages(name, source))
    else:
        results = _crops(inputs, read_all, pages)
    many, failed = has_pages or (inputs.are_many and not frames), False
    with (
        Printer(output, many, has_pages, min_confidence) as printer,
        progress("reading", None, wanted=many and not sys.stdout.isatty()) as update,
    ):
        for name, result in results:
            if isinstance(result, ImageError):
                say(f"error: {result}")
                failed = True
            else:
                readings = (
                    [n.reading for n in result.lines] if isinstance(result, Photo) else [result]
                )
                for warning in dict.fromkeys(_warning(r) for r in readings if r.warning):
                    say(f"warning: {name}: {warning}")
            printer.print(name, result)
            update()
    raise typer.Exit(int(failed))


def _warning(reading: Reading) -> str:
    seen = f"; by sight it reads {reading.literal!r}" if reading.warning == NO_MATCH else ""
    return f"{reading.warning}{seen}"


def _sources(inputs: Inputs) -> Iterator[ImageSource]:
    for _, source in inputs:
        if isinstance(source, ImageError):
            raise source
        yield source


def _crops(
    inputs: Inputs, read_all: ReadAll, pages: Callable[[str, ImageSource], Iterator[Result]]
) -> Iterator[Result]:
    waiting: deque[tuple[str, ImageSource | ImageError]] = deque()

    def sources() -> Iterator[ImageSource]:
        for name, source in inputs:
            waiting.append((name, source))
            yield b"" if isinstance(source, ImageError) else source  # holds its place in the order

    for result in read_all(sources()):
        name, source = waiting.popleft()
        if isinstance(source, ImageError):
            yield name, source
        elif isinstance(result, SeveralPagesError):
            yield from pages(name, source)
        else:
            yield name, result


def _pages(
    read_photo: Callable[[ImageSource], Photo],
    min_confidence: float | None,
    drawings: Drawings | None,
    name: str,
    source: ImageSource | ImageError,
) -> Iterator[Result]:
    pages = [source] if isinstance(source, ImageError) else pages_of(source, name)
    for number, page in enumerate(pages, 1):
        if isinstance(page, ImageError):
            yield name, page
            continue
        photo = replace(read_photo(page), page=number).at_least(min_confidence or 0)
        if drawings:
            drawings.add(name, page, photo)
        yield name, photo
