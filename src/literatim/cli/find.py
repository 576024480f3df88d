"""`literatim find`"""

import json
from typing import Annotated, Any, cast

import typer

from literatim.cli import options
from literatim.cli.console import printable, say
from literatim.cli.formats import Format, Records
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.errors import ImageError
from literatim.imaging.pages import pages_in
from literatim.matching.options import FindOptions

_COLUMNS = ("path", "page", "text", "confidence", "literal", "polygon", "error")
_NOTHING = {"text": "", "confidence": 0.0}


@with_model_flags("decode", "refine")
@options.with_only_flags("pattern", "lexicon", "effort", "rotate")
def command(
    models: Models,
    paths: options.Paths,
    output: Annotated[Format, typer.Option("--format", case_sensitive=False)] = Format.TEXT,
    detect: options.Detect = False,
    **reading: Any,
) -> None:
    """Find a pattern, or a lexicon's entries, inside the lines of images. One row a match."""
    reader = models.open()
    with model_errors():
        find = reader.engine.finder(cast(FindOptions, reading | {"detect": detect}))
    inputs, records, failed = Inputs(paths), Records(output is Format.CSV, _COLUMNS), False
    has_pages = inputs.have_pages
    for name, source in inputs:
        try:
            rows = [match.to_dict() for match in find(pages_in(source, name))] or [_NOTHING]
        except ImageError as error:
            say(f"error: {error}")
            rows = [{"error": str(error)}]
        failed |= not rows[0].get("text")
        for row in rows:
            if output is Format.CSV and "polygon" in row:
                row["polygon"] = json.dumps(row["polygon"])
            if output is not Format.TEXT:
                records.print({"path": name} | row)
            elif "error" not in row:
                page = f"#page={row['page']}" if has_pages and "page" in row else ""
                print(
                    *[printable(name) + page] * (inputs.are_many or has_pages),
                    row["text"],
                    sep="\t",
                )
    raise typer.Exit(int(failed))
