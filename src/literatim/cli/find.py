"""`literatim find`"""

import json
from typing import Annotated, Any

import typer

from literatim.cli import options
from literatim.cli.console import printable, say
from literatim.cli.formats import Format, Records
from literatim.cli.inputs import Inputs
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.errors import ImageError
from literatim.options import resolve
from literatim.reader.inspector import spotter_for
from literatim.reader.reader import config_in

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
    resolved: Any = resolve(**reading)  # a lexicon is read once
    keywords: Any = {name: resolved[name] for name in reading} | {"detect": detect}
    spotter_for(config_in(reader), keywords)  # a wrong pattern is refused before any output
    inputs, records, failed = Inputs(paths), Records(output is Format.CSV, _COLUMNS), False
    has_pages = inputs.have_pages
    for name, source in inputs:
        try:
            if isinstance(source, ImageError):
                raise source
            with model_errors():
                rows = [match.to_dict() for match in reader.find(source, **keywords)] or [_NOTHING]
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
