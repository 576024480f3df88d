"""`literatim verify`"""

import itertools
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.diffs import print_verification
from literatim.cli.formats import Format, Records
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.errors import ClaimError, DataError, ImageError, OptionError
from literatim.imaging.files import SUFFIXES, suffix_of
from literatim.imaging.load import ImageSource
from literatim.imaging.paging import Paging
from literatim.matching.claims import Markup
from literatim.matching.verdicts import as_fields

_COLUMNS = ("path", "verdict", "confidence", "claim", "seen", "differences", "error")


class _Claim(NamedTuple):
    name: str
    image: ImageSource
    text: str


@with_model_flags("decode", "refine")
@options.with_only_flags("effort", "rotate")
def command(
    models: Models,
    source: Annotated[
        str, typer.Argument(metavar="IMAGE|DATA", help="An image, or a label file of claims.")
    ],
    text: Annotated[str | None, typer.Argument(help="What the image is claimed to say.")] = None,
    transcript: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Take the text from this file.")
    ] = None,
    ignore_case: Annotated[bool, typer.Option("--ignore-case")] = False,
    ignore_punctuation: Annotated[bool, typer.Option("--ignore-punctuation")] = False,
    complete: Annotated[
        bool | None,
        typer.Option(
            "--complete/--no-complete",
            help="Count what the text leaves out. On with --transcript, unless that is JSON.",
            show_default=False,
        ),
    ] = None,
    markup: Annotated[Markup, typer.Option(help="What the text is written in.")] = "auto",
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a page of the differences.")
    ] = None,
    detect: options.Detect = False,
    pages: options.Pages = None,
    dpi: options.Dpi = None,
    password: options.Password = None,
    **reading: Any,
) -> None:
    """Say whether an image really shows a text. The status is 1 unless all are confirmed."""
    if transcript and text is not None:
        raise OptionError("give either TEXT or --transcript")
    text = _text_of(transcript) if transcript else text
    if report:
        with extra("eval"):
            from literatim.reports.verification import VerificationReport
    page = VerificationReport(report, Paging.of(pages, dpi, password)) if report else None
    claims, ahead = itertools.tee(_in_data(source) if text is None else _one(source, text))
    reader = models.open()
    if complete is None:
        complete = transcript is not None and as_fields(text or "", markup) is None
    reading |= {"ignore_case": ignore_case, "ignore_punctuation": ignore_punctuation}
    reading |= {"complete": complete, "markup": markup}
    reading |= {"pages": pages, "dpi": dpi, "password": password}
    with model_errors():
        pairs = ((claim.image, claim.text) for claim in ahead)
        results = reader.verify_all(pairs, return_errors=True, detect=detect, **reading)
    records, tally = Records(output is Format.CSV, _COLUMNS), Counter[str]()
    for claim, result in zip(claims, results, strict=True):
        if isinstance(result, ClaimError) and text is not None:
            raise result
        if isinstance(result, ImageError):
            say(f"error: {claim.name}: {result}" if text is None else f"error: {result}")
            tally["unreadable"] += 1
            record = {"claim": claim.text, "error": str(result)}
        else:
            tally[result.verdict] += 1
            record = result.to_dict()
            if output is Format.CSV:
                record["differences"] = "; ".join(
                    f"{d.claimed} → {d.seen}" for d in result.differences if d.counts
                )
            if page:
                page.add(claim.name, claim.image, result)
        if output is not Format.TEXT:
            records.print({"path": claim.name} | record)
        elif not isinstance(result, ImageError):
            print_verification(result, claim.name if text is None else None)
    if text is None:
        say(", ".join(f"{count:,} {verdict}" for verdict, count in tally.items()) or "no claims")
    if page:
        page.write(tally)
    raise typer.Exit(int(tally.keys() != {"confirmed"}))


def _text_of(path: Path) -> str:
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise DataError(f"{path}: not UTF-8 text; save it as UTF-8") from None


def _one(path: str, text: str) -> list[_Claim]:
    if Path(path).is_dir():
        raise OptionError(f"{path} is a folder; give one image with its text, or a label file")
    [(name, image)] = Inputs([path])
    if isinstance(image, ImageError):
        raise image
    return [_Claim(name, image, text)]


def _in_data(path: str) -> Iterable[_Claim]:
    if path == "-" or suffix_of(path) in {*SUFFIXES, ".pdf"}:
        raise OptionError("give the text that the image is claimed to show, or --transcript FILE")
    with extra("eval"):
        from literatim.data.layouts import find_all

    samples = itertools.chain.from_iterable(find_all([Path(path)]))
    return (
        _Claim(s.origin if isinstance(s.image, bytes) else str(s.image), s.image, s.label)
        for s in samples
    )
