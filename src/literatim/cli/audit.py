"""`literatim audit`"""

import json
import shlex
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from literatim.cli import options
from literatim.cli.console import counted, extra, print_table, say
from literatim.cli.models import config_of, open_reader, reading_with
from literatim.errors import OptionError
from literatim.output import new_output
from literatim.reader.reader import ReadAll
from literatim.text.word_lists import clean_words, gather_words

_SETS = 200
_who = partial(typer.Option, rich_help_panel="Subjects: any number. The bundled model, if none")
_what = partial(typer.Option, rich_help_panel="Images")


def command(
    data: options.RealData = None,
    model: Annotated[list[str] | None, _who(help="A model folder, parseq or a checkpoint.")] = None,
    context: Annotated[
        list[str] | None, _who(help="From 0 to 1, or default. Each model runs at each.")
    ] = None,
    tesseract: Annotated[bool, _who("--tesseract", help="The installed Tesseract.")] = False,
    rapidocr: Annotated[bool, _who("--rapidocr", help="Needs the package rapidocr.")] = False,
    trocr: Annotated[
        list[str] | None, _who(metavar="NAME", help="From Hugging Face. Needs transformers.")
    ] = None,
    python: Annotated[
        list[str] | None, _who(metavar="MODULE:FUNCTION", help="From a PIL image to its text.")
    ] = None,
    program: Annotated[
        list[str] | None, _who("--command", help="Prints the text of the image at {}. No shell.")
    ] = None,
    answers: Annotated[
        list[Path] | None, _who(metavar="FILE", help="Names and answers, for --images.")
    ] = None,
    timeout: Annotated[int, _who(min=1, max=3600, help="Seconds allowed for an image.")] = 30,
    sets: Annotated[
        int | None, _what(min=4, max=10_000, help=f"Matched sets. Default: {_SETS}.")
    ] = None,
    seed: Annotated[int | None, _what(help="Default: 0.")] = None,
    language: Annotated[str | None, _what(help="Whose words are drawn. Default: en.")] = None,
    words: Annotated[Path | None, _what(metavar="FILE", help="Your own, one a line.")] = None,
    fonts: Annotated[Path | None, _what(metavar="DIR", help="In place of DejaVu.")] = None,
    write: Annotated[Path | None, _what(metavar="DIR", help="Write the images here.")] = None,
    images: Annotated[Path | None, _what(metavar="DIR", help="Use those of --write.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not tables.")] = False,
    report: Annotated[Path | None, typer.Option(dir_okay=False, help="Write a page.")] = None,
    max_autocorrection: Annotated[
        float | None, typer.Option(metavar="PERCENT", help="Exit with 1 above this rate.")
    ] = None,
) -> None:
    """Measure how often a recogniser reads the word that it expects, and not what is written."""
    with extra("audit"):
        from literatim.auditing import engines, measures, subjects
        from literatim.auditing import report as reports
        from literatim.auditing.key import IMAGES, Key, write_images
        from literatim.data.layouts import samples_in
        from literatim.reports.pages import report_file

    page = report_file(report, "audit") if report else None
    if max_autocorrection is not None and not 0 <= max_autocorrection <= 100:
        raise OptionError("--max-autocorrection is a percentage, from 0 to 100")
    if images and (data or any(o is not None for o in (sets, seed, words, fonts, write))):
        raise OptionError("--images are drawn already: give no DATA, and no option for drawing")
    if answers and not images:
        raise OptionError("--answers needs --images, the folder that --write made")
    apart = partial(subjects.of_engine, timeout=timeout)
    others = [
        *[apart("RapidOCR", engines.open_rapidocr)] * rapidocr,
        *[apart("Tesseract", engines.open_tesseract, batch=16)] * tesseract,
        *(apart(name, partial(engines.open_trocr, name)) for name in trocr or ()),
        *(apart(name, partial(engines.open_callable, name)) for name in python or ()),
        *(apart(line, partial(engines.open_command, _split(line))) for line in program or ()),
        *map(subjects.of_answers, answers or ()),
    ]
    reports_asked = report or as_json or max_autocorrection is not None
    ours = bool(model or context or not (others or (write and not reports_asked)))
    models: list[str | None] = [*model] if model else [None]

    with tempfile.TemporaryDirectory() as scratch:
        folder = images or write or Path(scratch)
        key = Key.load(images) if images else None
        language = language or (key.language if key else "en")
        chosen = [
            subjects.of_reader(*_reader(name, amount, language))
            for name in models * ours
            for amount in context or ["default"]
        ]
        if not key:
            own = clean_words(gather_words(words, "words"), "word list") if words else None
            real = samples_in(data or ())
            with new_output(folder) as drawn:
                key = write_images(drawn, sets or _SETS, seed or 0, language, own, fonts, real)
        files, results = key.files, []
        if write:
            say(f"wrote {len(files):,} images to {write / IMAGES}")
        paths = [str((folder / IMAGES).absolute() / file) for file in files]
        for subject in (*chosen, *others):
            replies = counted("auditing", subject.ask(paths), len(paths))
            results.append(
                measures.score(subject.name, key, dict(zip(files, replies, strict=True)))
            )
        summaries = [result.summary for result in results]
        if as_json:
            print(json.dumps(reports.as_json(key, results), indent=2, ensure_ascii=False))
        elif results:
            _print(summaries, reports.HEADINGS)
        if page:
            page.write(reports.as_page(key, results, folder))
    raise typer.Exit(_status(summaries, max_autocorrection))


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line) or [line]
    except ValueError as error:
        raise OptionError(f"--command {line}: {error}") from None


def _reader(model: str | None, context: str, language: str) -> tuple[str, ReadAll]:
    try:
        amount = None if context.lower() == "default" else float(context)
    except ValueError:
        raise OptionError(
            f"--context is a number from 0 to 1, or default, not {context!r}"
        ) from None
    keywords = {"context": amount, "language": language if config_of(model).has_dial else "en"}
    read_all = reading_with(open_reader(model), keywords)
    return (model or "literatim") + ("" if amount is None else f", context {amount:g}"), read_all


def _print(summaries: Sequence[dict[str, Any]], headings: dict[str, str]) -> None:
    tables = (
        ("overall", "all steps", headings),
        ("at_85", "at 85% of words", {"step": "step"} | dict(list(headings.items())[1:])),
        ("real", "your crops, not matched", {"words": "words", "others": "the rest", "gap": "gap"}),
    )
    for part, title, columns in tables:
        if any(summary[part] for summary in summaries):
            rows = (
                [summary["name"] + " (incomplete)" * bool(summary["unanswered"])]
                + [_cell((summary[part] or {}).get(name), name) for name in columns]
                for summary in summaries
            )
            print_table([title, *columns.values()], rows)
            print()
    print("Percentages. Brackets hold 95% intervals; --json and --report have them all.")


def _cell(figure: dict[str, Any] | None, name: str) -> object:
    if figure and name in ("gap", "autocorrected"):
        return "{:.1f} ({:.1f} to {:.1f})".format(figure["value"], *figure["interval"])
    return figure and figure["value"]


def _status(summaries: Sequence[dict[str, Any]], limit: float | None) -> int:
    problems = []
    for summary in summaries:
        name, overall = summary["name"], summary["overall"]
        for reason, count in summary["unanswered"].items():
            problems.append(
                f"{name}: no answer for {count:,} of {summary['images']:,} images: {reason}"
            )
        if overall and limit is not None and (rate := overall["autocorrected"]["value"]) > limit:
            problems.append(
                f"{name} autocorrects {rate:g}% of near misses; the limit is {limit:g}%"
            )
    for problem in problems:
        say(f"error: {problem}")
    return int(bool(problems))
