"""`literatim find`"""

import itertools
import json
from typing import Annotated, Any, cast

import typer

from literatim.cli import options
from literatim.cli.console import printable, say
from literatim.cli.formats import Format, Records
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.errors import ImageError
from literatim.imaging.pages import PageSource
from literatim.imaging.paging import Paging
from literatim.matching.codes import CodeName
from literatim.matching.options import FindOptions
from literatim.results import Match

_COLUMNS = ("path", "page", "text", "confidence", "literal", "polygon", "error")
_NOTHING = {"text": "", "confidence": 0.0}


@with_model_flags("decode", "refine")
@options.with_only_flags("pattern", "lexicon", "effort", "rotate")
def command(
    models: Models,
    paths: options.Paths,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    code: Annotated[
        CodeName | None, typer.Option(case_sensitive=False, help="A kind with check digits.")
    ] = None,
    detect: options.Detect = False,
    pages: options.Pages = None,
    dpi: options.Dpi = None,
    password: options.Password = None,
    **reading: Any,
) -> None:
    """Find a pattern, a lexicon's entries or a code inside the lines of images. One row a match."""
    inputs, paging, reader = Inputs(paths), Paging.of(pages, dpi, password), models.open()
    with model_errors():
        wanted = cast(FindOptions, reading | {"detect": detect, "code": code})
        results = reader.engine.find(inputs.pages(paging), wanted)
    records, failed, has_pages = Records(output is Format.CSV, _COLUMNS), False, inputs.have_pages
    for name, own in itertools.groupby(results, lambda each: each[0].name):
        rows = [row for page, result in own for row in _rows(page, result)] or [_NOTHING]
        failed |= not all(row.get("text") for row in rows)
        for row in rows:
            if output is Format.CSV and "polygon" in row:
                row["polygon"] = json.dumps(row["polygon"])
            if output is not Format.TEXT:
                records.print({"path": name} | row)
            elif "error" not in row:
                page = f"#page={row['page']}" if has_pages and "page" in row else ""
                print(
                    *[printable(name) + page] * (inputs.are_many or has_pages),
                    printable(row["text"]),
                    sep="\t",
                )
    raise typer.Exit(int(failed))


def _rows(page: PageSource, result: list[Match] | ImageError) -> list[dict[str, Any]]:
    if isinstance(result, ImageError):
        say(f"error: {result}")
        return [{"error": str(result)} | ({"page": page.number} if page.is_in_document else {})]
    return [match.to_dict() for match in result]
