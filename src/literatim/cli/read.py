"""`literatim read`"""

import sys
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import progress, say
from literatim.cli.formats import Format, Printer
from literatim.errors import ImageError, OptionError
from literatim.imaging.files import find_images
from literatim.imaging.load import ImageSource, load_image


def command(
    paths: Annotated[
        list[str], typer.Argument(help="Images, folders, or - for an image on standard input.")
    ],
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    model: options.Model = None,
    decode: options.Decode = None,
    refine: options.Refine = None,
    context: options.Context = None,
    language: options.Language = "en",
    vocabulary: options.Vocabulary = None,
    lexicon: options.Lexicon = None,
    pattern: options.Pattern = None,
    allow: options.Allow = None,
    rotate: options.Rotate = False,
    alternatives: Annotated[int, typer.Option(help="Add this many next best texts.")] = 0,
    min_confidence: Annotated[
        float | None,
        typer.Option(callback=options.check_share, help="Leave the text empty below this."),
    ] = None,
    threads: options.Threads = None,
) -> None:
    """Read the text in crops. A terminal underlines characters that were inferred, not seen."""
    if alternatives and output is Format.CSV:
        raise OptionError("CSV has no place for alternatives; use --format jsonl")
    read_all = options.open_reader(
        model,
        threads,
        decode=decode,
        refine=refine,
        context=context,
        language=language,
        vocabulary=vocabulary,
        lexicon=lexicon,
        pattern=pattern,
        allow=allow,
        rotate=rotate,
        alternatives=alternatives,
    )
    waiting: deque[tuple[str, ImageError | None]] = deque()

    def sources() -> Iterator[ImageSource]:
        for name, source in _inputs(paths):
            known = source if isinstance(source, ImageError) else None
            waiting.append((name, known))
            yield b"" if isinstance(source, ImageError) else source  # holds its place in the order

    results = read_all(sources())
    many = len(paths) > 1 or Path(paths[0]).is_dir()
    printer = Printer(output, many, min_confidence)
    failed = False
    with progress("reading", None, wanted=many and not sys.stdout.isatty()) as update:
        for result in results:
            name, known = waiting.popleft()
            if isinstance(result := known or result, ImageError):
                say(f"error: {result}")
                failed = True
            elif result.warning:
                say(f"warning: {name}: {result.warning}")
            printer.print(name, result)
            update()
    raise typer.Exit(int(failed))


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
    for path in find_images(name, closed.append):
        empty = False
        yield path, path
    for error in closed:
        yield str(error.filename), ImageError(f"{error.filename}: {error.strerror}")
    if empty and not closed:
        yield name, ImageError(f"{name}: no images in this folder")
