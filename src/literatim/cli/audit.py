"""`literatim audit`"""

import json
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

import literatim
from literatim.cli import options
from literatim.cli.console import print_table
from literatim.cli.models import model_errors
from literatim.options import Effort

_who = partial(typer.Option, rich_help_panel="Subjects: any number. The bundled model, if none")
_what = partial(typer.Option, rich_help_panel="Images")


def command(
    data: options.RealData = None,
    model: Annotated[list[str] | None, _who(help="A folder, a file or a model's name.")] = None,
    context: Annotated[
        list[str] | None, _who(help="From 0 to 1, or default. Each model runs at each.")
    ] = None,
    effort: Annotated[Effort, _who(case_sensitive=False, help="That of each model.")] = "normal",
    second_model: options.SecondModel = None,
    device: options.Device = "cpu",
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
        int | None, _what(min=4, max=10_000, help="Matched sets. Default: 200.")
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
    wants_figures = as_json and not (tesseract or rapidocr or trocr or python or program or answers)
    with model_errors():
        result = literatim.audit(
            data=data or (),
            model=model or (),
            context=context or (["default"] if wants_figures else []),
            effort=effort,
            second_model=second_model,
            device=device,
            tesseract=tesseract,
            rapidocr=rapidocr,
            trocr=trocr or (),
            python=python or (),
            command=program or (),
            answers=answers or (),
            timeout=timeout,
            sets=sets,
            seed=seed,
            language=language,
            words=words,
            fonts=fonts,
            write=write,
            images=images,
            report=report,
            max_autocorrection=max_autocorrection,
        )
    if as_json:
        print(json.dumps(result.to_dict(), indent=2, ensure_ascii=False))
    elif result.subjects:
        _print(result.subjects)
    raise typer.Exit(int(bool(result.problems)))


def _print(summaries: Sequence[dict[str, Any]]) -> None:
    from literatim.auditing.report import HEADINGS

    tables = (
        ("overall", "all steps", HEADINGS),
        ("at_85", "at 85% of words", {"step": "step"} | dict(list(HEADINGS.items())[1:])),
        ("real", "your crops, not matched", {"words": "words", "others": "the rest", "gap": "gap"}),
    )
    for part, title, columns in tables:
        if any(summary[part] for summary in summaries):
            rows = (
                [summary["name"] + (" (incomplete)" if summary["unanswered"] else "")]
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
