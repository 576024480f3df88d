"""`literatim read`"""

import sys
from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Unpack

import typer

from literatim.cli import options
from literatim.cli.console import say
from literatim.cli.formats import Format, Printer
from literatim.cli.models import model_errors, open_reader
from literatim.detection.drawing import Drawings
from literatim.errors import ImageError, OptionError
from literatim.imaging.files import files_to_read
from literatim.imaging.load import ImageSource, load_image
from literatim.notices import NO_MATCH
from literatim.options import Options, resolve
from literatim.progress import progress
from literatim.reader.reader import ReadAll, reading_with
from literatim.results import Photo, Reading


@options.with_reading_flags()
def command(
    paths: Annotated[
        list[str], typer.Argument(help="Images, folders, or - for an image on standard input.")
    ],
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    model: options.Model = None,
    second_model: options.SecondModel = None,
    device: options.Device = "cpu",
    decode: options.Decode = None,
    refine: options.Refine = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(callback=options.check_share, help="Leave the text empty below this."),
    ] = None,
    threads: options.Threads = None,
    detect: Annotated[
        bool, typer.Option("--detect", help="Find the text first.", rich_help_panel=options.PHOTOS)
    ] = False,
    detector: options.Detector = None,
    draw: Annotated[
        Path | None,
        typer.Option(
            help="Draw the readings: a new image file, or for many photos a new folder.",
            rich_help_panel=options.PHOTOS,
        ),
    ] = None,
    **reading: Unpack[Options],
) -> None:
    """Read the text in crops or photos. A terminal underlines what was inferred, not seen."""
    if reading["alternatives"] and (output is Format.CSV or (detect and output is Format.TEXT)):
        raise OptionError("this format has no place for alternatives; use --format jsonl")
    if (detector or draw) and not detect:
        raise OptionError("--detector and --draw are for whole photos; add --detect")
    many = len(paths) > 1 or Path(paths[0]).is_dir()
    drawings = Drawings(draw, paths if many else None) if draw else None
    reader = open_reader(
        model,
        decode,
        refine=refine,
        second_model=second_model,
        device=device,
        threads=threads,
        detector=detector,
    )
    keywords = resolve(**reading)
    with model_errors():
        read_all = reading_with(reader, keywords)
    results: Iterator[tuple[str, Reading | Photo | ImageError]] = _crops(paths, read_all)
    if detect:
        results = _photos(paths, partial(reader.read_photo, **keywords), min_confidence, drawings)
    printer = Printer(output, many, min_confidence)
    failed = False
    with progress("reading", None, wanted=many and not sys.stdout.isatty()) as update:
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


def _crops(paths: list[str], read_all: ReadAll) -> Iterator[tuple[str, Reading | ImageError]]:
    waiting: deque[tuple[str, ImageError | None]] = deque()

    def sources() -> Iterator[ImageSource]:
        for name, source in _inputs(paths):
            known = source if isinstance(source, ImageError) else None
            waiting.append((name, known))
            yield b"" if isinstance(source, ImageError) else source  # holds its place in the order

    for result in read_all(sources()):
        name, known = waiting.popleft()
        yield name, known or result


def _photos(
    paths: list[str],
    read_photo: Callable[[ImageSource], Photo],
    min_confidence: float | None,
    drawings: Drawings | None,
) -> Iterator[tuple[str, Photo | ImageError]]:
    for name, source in _inputs(paths):
        try:
            if isinstance(source, ImageError):
                raise source
            with model_errors():
                photo = read_photo(image := load_image(source)).at_least(min_confidence or 0)
        except ImageError as error:
            yield name, error
            continue
        if drawings:
            drawings.add(name, image, photo)
        yield name, photo


def _inputs(paths: list[str]) -> Iterator[tuple[str, ImageSource | ImageError]]:
    for name in paths:
        if name == "-":
            try:
                yield name, load_image(sys.stdin.buffer.read(), "standard input")
            except ImageError as error:
                yield name, error
        elif name and Path(name).is_dir():
            yield from _folder(name)
        else:
            yield name, name


def _folder(name: str) -> Iterator[tuple[str, ImageSource | ImageError]]:
    closed: list[OSError] = []
    empty = True
    for path in files_to_read(name, closed.append):
        empty = False
        yield path, path
    for error in closed:
        yield str(error.filename), ImageError(f"{error.filename}: {error.strerror}")
    if empty and not closed:
        yield name, ImageError(f"{name}: no images in this folder")
