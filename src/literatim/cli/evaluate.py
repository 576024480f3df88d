"""`literatim eval`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from literatim.cli import options
from literatim.cli.console import counted, extra, printable, say
from literatim.files import write_atomically
from literatim.text.protocol import Protocol

_HEADINGS = {
    "accuracy": "accuracy",
    "one_minus_ned": "1-NED",
    "character_error_rate": "CER",
    "calibration_error": "calib.\nerror",
    "accepted_at_99": "accepted\nat 99%",
    "accepted": "accepted",
    "precision": "precision",
}


def command(
    data: Annotated[list[Path], typer.Argument(help="Labelled crops, in any layout.")],
    charset: Annotated[
        Protocol,
        typer.Option(
            case_sensitive=False,
            help="What counts: 36 folds case, 62 keeps it, 94 adds punctuation, exact is all.",
        ),
    ] = Protocol.FOLDED,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a page of the misread crops.")
    ] = None,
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
    min_confidence: Annotated[
        float | None,
        typer.Option(callback=options.check_share, help="Also score accepting from this up."),
    ] = None,
    threads: options.Threads = None,
    labels_in_names: options.LabelsInNames = False,
) -> None:
    """Score a model on labelled crops, set by set and pooled."""
    with extra("eval"):
        from literatim.data.layouts import find_datasets
        from literatim.measure.evaluation import evaluate
        from literatim.measure.report import render_page

    datasets = [dataset for path in data for dataset in find_datasets(path, labels_in_names)]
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
    )
    evaluation = evaluate(lambda images: counted("reading", read_all(images)), datasets, charset)
    for failure in evaluation.failures:
        say(f"error: {failure}")
    sets = [result.summary(min_confidence) for result in evaluation.sets]
    pooled = evaluation.pooled.summary(min_confidence)
    if as_json:
        print(json.dumps({"charset": charset.value, "sets": sets, "pooled": pooled}, indent=2))
    else:
        _print_table([*sets, pooled] if len(sets) > 1 else sets, charset)
    if report:
        write_atomically(report, render_page("evaluation", evaluation=evaluation))
    if not pooled["samples"]:
        say("error: no sample could be scored")
    raise typer.Exit(int(bool(evaluation.failures) or not pooled["samples"]))


def _print_table(rows: list[dict[str, Any]], charset: Protocol) -> None:
    from rich.console import Console
    from rich.table import Column, Table

    keys = [key for key in _HEADINGS if key in rows[0]]
    headings = ("samples", "skipped", *(_HEADINGS[key] for key in keys))
    columns = (Column(heading, justify="right") for heading in headings)
    table = Table(Column("set", overflow="fold"), *columns, box=None, pad_edge=False)
    for row in rows:
        figures = ("-" if row[key] is None else f"{row[key]:.1f}" for key in keys)
        counts = str(row["samples"]), str(sum(row["skipped"].values()))
        table.add_row(printable(row["name"]), *counts, *figures)
    console = Console(markup=False, emoji=False, highlight=False)
    if not console.is_terminal:
        console.width = 1000
    console.print(table)
    console.print(f"Percentages, at charset {charset.value}.")
    for reason, count in rows[-1]["skipped"].items():
        console.print(f"Skipped {count}: {reason}.")
    if (threshold := rows[-1]["threshold_for_99"]) is not None:
        console.print(f"From a confidence of {threshold:.4f} up, 99% were exactly right.")
