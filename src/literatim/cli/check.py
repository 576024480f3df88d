"""`literatim check`"""

import itertools
import json
from pathlib import Path
from typing import Annotated, Any

import typer

from literatim._util.progress import counted
from literatim.cli import options
from literatim.cli.console import extra, printable
from literatim.cli.models import Models

_SHOWN = 10


def command(
    data: Annotated[Path, typer.Argument(help="Labelled crops, in any layout.")],
    against: Annotated[
        Path | None, typer.Option(metavar="DATA", help="Another set, to find the overlap with.")
    ] = None,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a page with pictures.")
    ] = None,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print JSON, with every finding.")
    ] = False,
    model: options.Model = None,
    labels_in_names: options.LabelsInNames = False,
) -> None:
    """Say what a dataset holds and what is wrong with it."""
    with extra("eval"):
        from literatim.data.layouts import find_all, samples_in
        from literatim.evaluation.inspection import UNREADABLE, inspect
        from literatim.reports.pages import render_page, report_file

    page = report_file(report, "check") if report else None
    samples = itertools.chain.from_iterable(find_all([data], labels_in_names))  # with its repeats
    other = samples_in([against], labels_in_names) if against else None
    reader = Models(model).open()
    read_all, config = reader.engine.reading_with({}), reader.engine.config
    found = inspect(counted("checking", samples), read_all, config, other)
    summary = found.summary()
    lines = (
        [json.dumps(summary, ensure_ascii=False)] if as_json else map(printable, _lines(summary))
    )
    print(*lines, sep="\n")
    if page:
        page.write(render_page("inspection.html", inspection=found, name=str(data)))
    raise typer.Exit(int(UNREADABLE in found.findings or not found.crops))


def _lines(summary: dict[str, Any]) -> list[str]:
    lines = [
        "crops: {crops:,}, with {distinct_labels:,} distinct labels, and {empty_labels:,} "
        "without text".format(**summary)
    ]
    if summary["crops"]:
        characters = summary["characters"]
        rare = "".join(sorted(c for c, count in characters.items() if count < 5))
        lines += [
            f"characters: {len(characters)}: {''.join(sorted(characters))!r}"
            + (f"; in fewer than 5 places: {rare!r}" if rare else ""),
            "lengths: " + ", ".join(f"{n} ({count:,})" for n, count in summary["lengths"].items()),
            "heights: {least} to {most} pixels, median {median}".format(**summary["heights"]),
        ]
    if summary["shared_labels"] is not None:
        lines.append(f"crops with a label that the other set has too: {summary['shared_labels']:,}")
    for kind, found in summary["findings"].items():
        lines.append(f"{kind}: {len(found):,}")
        lines += ["  {origin}: {remark}".format(**finding) for finding in found[:_SHOWN]]
        if len(found) > _SHOWN:
            lines.append("  --json lists the rest")
    lines.append(f"labels that the model disagrees with: {summary['disagreements']:,}")
    form = "  {origin}: labelled {label!r}, read {text!r} at {confidence:.2f}"
    return lines + [form.format(**suspect) for suspect in summary["suspects"][:_SHOWN]]
