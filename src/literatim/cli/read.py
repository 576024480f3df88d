"""`literatim read`"""

import sys
from collections.abc import Iterable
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
from literatim.errors import ImageError, OptionError
from literatim.imaging.pages import PageSource, load_page, one_image
from literatim.imaging.paging import Paging
from literatim.options import Options, resolve
from literatim.reader.engine import or_raise
from literatim.results import Photo, Reading
from literatim.writers.drawing import Drawings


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
    pages: options.Pages = None,
    dpi: options.Dpi = None,
    password: options.Password = None,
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
    paging = Paging.of(pages, dpi, password)
    has_pages = not frames and inputs.have_pages
    drawings = Drawings(draw, paths if inputs.are_many or has_pages else None) if draw else None
    reader = models.open()
    keywords = resolve(**reading)
    results: Iterable[tuple[PageSource, Reading | Photo | ImageError]]
    with model_errors():
        if frames:
            images = (one_image(or_raise(source), name) for name, source in inputs)
            fused = reader.engine.read_frames(images, keywords)
            results = [(PageSource(b"", " ".join(paths)), fused)]
        else:
            results = reader.engine.read(inputs.pages(paging), keywords, detect)
    many, failed = has_pages or (inputs.are_many and not frames), False
    with (
        Printer(output, many, has_pages, min_confidence) as printer,
        progress("reading", None, wanted=many and not sys.stdout.isatty()) as update,
    ):
        for page, result in results:
            if isinstance(result, Photo):
                result = result.at_least(min_confidence or 0)
                if drawings:
                    drawings.add(page.name, load_page(page).for_polygons(), result)
            if isinstance(result, ImageError):
                say(f"error: {result}")
                failed = True
            else:
                readings = (
                    [n.reading for n in result.lines] if isinstance(result, Photo) else [result]
                )
                for warning in dict.fromkeys(_warning(r) for r in readings if r.warning):
                    say(f"warning: {page.name}: {warning}")
            printer.print(page.name, result)
            update()
    raise typer.Exit(int(failed))


def _warning(reading: Reading) -> str:
    seen = f"; by sight it reads {reading.literal!r}" if reading.warning == NO_MATCH else ""
    return f"{reading.warning}{seen}"
