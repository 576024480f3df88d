"""`literatim eval`"""

import json
from pathlib import Path
from typing import Annotated, Any, Unpack

import typer

import literatim
from literatim.cli import options
from literatim.cli.console import print_table, say
from literatim.cli.models import Models, with_model_flags
from literatim.options import Options
from literatim.text.protocol import Protocol

_HEADINGS = {
    "words": "words",
    "accuracy": "accuracy",
    "one_minus_ned": "1-NED",
    "character_error_rate": "CER",
    "calibration_error": "calib.\nerror",
    "accepted_at_99": "accepted\nat 99%",
    "accepted": "accepted",
    "precision": "precision",
    "vocabulary_answers": "answers in\nvocabulary",
}


@with_model_flags()
@options.with_reading_flags("alternatives")
def command(
    models: Models,
    data: Annotated[list[Path], typer.Argument(help="Labelled crops, in any layout.")],
    charset: Annotated[
        Protocol,
        typer.Option(
            case_sensitive=False,
            help="What counts: 36 folds case, 62 keeps it, 94 adds punctuation, "
            "letters is 36 for any script, and exact is all.",
        ),
    ] = Protocol.FOLDED,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, not a table.")] = False,
    report: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Write a page of the misread crops.")
    ] = None,
    min_confidence: Annotated[
        float | None,
        typer.Option(callback=options.check_share, help="Also score accepting from this up."),
    ] = None,
    vocabulary_split: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also score apart the labels among these words."),
    ] = None,
    labels_in_names: options.LabelsInNames = False,
    detect: options.Detect = False,
    **reading: Unpack[Options],
) -> None:
    """Score a model on labelled crops, set by set and pooled."""
    evaluation = literatim.evaluate(
        data,
        model=models.open(),
        charset=charset,
        report=report,
        min_confidence=min_confidence,
        vocabulary_split=vocabulary_split,
        labels_in_names=labels_in_names,
        detect=detect,
        **reading,
    )
    figures = evaluation.to_dict()
    sets, pooled = figures["sets"], figures["pooled"]
    if as_json:
        print(json.dumps(figures, indent=2))
    else:
        _print([*sets, pooled] if len(sets) > 1 else sets, charset)
    if not pooled["samples"]:
        say("error: no sample could be scored")
    raise typer.Exit(int(bool(evaluation.failures) or not pooled["samples"]))


def _print(rows: list[dict[str, Any]], charset: Protocol) -> None:
    keys = [key for key in _HEADINGS if key in rows[0]]
    lines = []
    for row in rows:
        sides = row.get("vocabulary_split", {}).values()
        for each in (row, *(side | {"name": f"  {side['name']}"} for side in sides)):
            counts = each["samples"], sum(each["skipped"].values())
            lines.append([each["name"], *counts, *(each[key] for key in keys)])
    print_table(["set", "samples", "skipped", *(_HEADINGS[key] for key in keys)], lines)
    print(f"Percentages, at charset {charset.value}.")
    for reason, count in rows[-1]["skipped"].items():
        print(f"Skipped {count}: {reason}.")
    if (threshold := rows[-1].get("threshold_for_99")) is not None:
        print(f"From a confidence of {threshold:.4f} up, 99% were exactly right.")
