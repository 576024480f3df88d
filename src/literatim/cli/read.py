"""`literatim read`"""

import contextlib
import itertools
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Unpack, cast

import typer

from literatim._util.output import new_file
from literatim._util.progress import progress
from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.formats import ReadFormat, Rows, marked
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.decoding.notices import NO_MATCH
from literatim.errors import ImageError, OptionError
from literatim.imaging.pages import PageSource, every_page_in, load_page, one_image
from literatim.imaging.paging import Paging
from literatim.options import Options, resolve
from literatim.reader.engine import Engine, Results, or_raise
from literatim.results import Photo, Reading
from literatim.writers.documents import TextFormat, document_of
from literatim.writers.drawing import Drawings


@with_model_flags()
@options.with_reading_flags()
def command(
    models: Models,
    paths: options.Paths,
    output: Annotated[
        ReadFormat | None,
        typer.Option("--format", case_sensitive=False, help="Default: by --out's ending, or text."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="A new file, in place of printing.")] = None,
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
    output = output or ReadFormat.of_file(out)
    inputs, detect = Inputs(paths), detect or bool(draw) or output.is_of_pages
    has_alternatives = bool(reading["alternatives"])
    if has_alternatives and output is not ReadFormat.JSONL and (detect or output is ReadFormat.CSV):
        raise OptionError("this format has no place for alternatives; use --format jsonl")
    if frames and detect:
        raise OptionError(
            "--frames takes crops; --detect, --draw and this format take whole images"
        )
    if output is ReadFormat.PDF and not out:
        raise OptionError("--format pdf needs --out FILE")
    paging = Paging.of(pages, dpi, password)
    has_pages, are_many = (not frames and each for each in (inputs.have_pages, inputs.are_many))
    drawings = Drawings(draw, paths if are_many or has_pages else None) if draw else None
    shows_progress = (are_many or has_pages) and not (out is None and sys.stdout.isatty())
    review = _Review(min_confidence or 0, drawings, shows_progress)
    is_one_text = output is ReadFormat.TEXT and not (are_many or has_alternatives)
    with new_file(out) if out else contextlib.nullcontext() as file, model_errors():
        engine, keywords = models.open().engine, resolve(**reading)
        if file and output is ReadFormat.PDF:
            _write_pdf(engine, inputs, paging, keywords, review, file)
            return
        if frames:
            images = (one_image(or_raise(source), name) for name, source in inputs)
            fused = engine.read_frames(images, keywords)
            results = review(iter([(PageSource(b"", " ".join(paths)), fused)]))
        else:
            results = review(engine.read(inputs.pages(paging), keywords, detect, not is_one_text))
        with _printing_to(file):
            if output.is_of_pages or is_one_text:
                _print_document(results, output, are_many, min_confidence)
            else:
                rows = Rows(output, are_many or has_pages, has_pages, min_confidence)
                for page, result in results:
                    rows.print(page.name, result)
        if file and review.failures and not review.successes:
            raise typer.Exit(1)  # from inside the block, so that no file is left
    raise typer.Exit(int(review.failures > 0))


@dataclass
class _Review:
    """Passes results on, less their unsure lines. It draws them, and reports what went wrong."""

    min_confidence: float
    drawings: Drawings | None
    shows_progress: bool
    successes: int = 0
    failures: int = 0

    def __call__(self, results: Results[Reading | Photo]) -> Results[Reading | Photo]:
        with progress("reading", None, self.shows_progress) as update:
            for page, result in results:
                if isinstance(result, ImageError):
                    say(f"error: {result}")
                    self.failures += 1
                else:
                    result = self._checked(page, result)
                    self.successes += 1
                yield page, result
                update()

    def _checked(self, page: PageSource, result: Reading | Photo) -> Reading | Photo:
        if isinstance(result, Photo):
            result = result.at_least(self.min_confidence)
            if self.drawings:
                self.drawings.add(page.name, load_page(page).for_polygons(), result)
        where = f"{page.name}: page {page.number}" if page.is_in_document else page.name
        for warning in dict.fromkeys(_warnings(result)):
            say(f"warning: {where}: {warning}")
        return result


def _warnings(result: Reading | Photo) -> Iterator[str]:
    if isinstance(result, Photo):
        yield from (warning for line in result.lines for warning in _warnings(line.reading))
        if result.unread:
            yield "some text could not be read; `unread` in --format jsonl has its places"
    elif result.warning:
        seen = f"; by sight it reads {result.literal!r}" if result.warning == NO_MATCH else ""
        yield result.warning + seen


def _print_document(
    results: Results[Reading | Photo], output: ReadFormat, are_many: bool, least: float | None
) -> None:
    page, first = next(results)
    if isinstance(first, Reading):
        Rows(output, False, False, least).print(page.name, first)
        return
    # A bad page of a document stays as an empty one, so that the others keep their numbers.
    photos = (
        result if isinstance(result, Photo) else Photo((), 0, 0, page.number, name=page.name)
        for page, result in itertools.chain([(page, first)], results)
        if isinstance(result, Photo) or (page.is_in_document and output is not ReadFormat.HOCR)
    )
    for part in document_of(photos, cast(TextFormat, output.value), are_many, marked):
        print(part, end="", flush=True)


def _write_pdf(
    engine: Engine, inputs: Inputs, paging: Paging, keywords: Options, review: _Review, out: Path
) -> None:
    with extra("pdf"):
        from literatim.writers.pdf.searchable import write_searchable

    def read(pages: Iterable[PageSource]) -> Iterator[Photo]:
        results = ((page, or_raise(photo)) for page, photo in engine.read(pages, keywords, True))
        return (cast(Photo, photo) for _, photo in review(results))

    write_searchable((every_page_in(source, name, paging) for name, source in inputs), read, out)


@contextlib.contextmanager
def _printing_to(path: Path | None) -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        if path:
            file = stack.enter_context(path.open("w", encoding="utf-8", errors="backslashreplace"))
            stack.enter_context(contextlib.redirect_stdout(file))
        yield
