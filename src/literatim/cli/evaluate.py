"""`literatim eval`"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from literatim.cli import options
from literatim.cli.console import counted, extra, print_table, say
from literatim.cli.models import open_reader, reading_keywords, reading_with
from literatim.text.protocol import Protocol
from literatim.text.vocabulary import Vocabulary
from literatim.text.word_lists import gather_words

_HEADINGS = {
    "accuracy": "accuracy",
    "one_minus_ned": "1-NED",
    "character_error_rate": "CER",
    "calibration_error": "calib.\nerror",
    "accepted_at_99": "accepted\nat 99%",
    "accepted": "accepted",
    "precision": "precision",
    "vocabulary_answers": "answers in\nvocabulary",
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
    vocabulary_split: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Also score apart the labels among these words."),
    ] = None,
    threads: options.Threads = None,
    labels_in_names: options.LabelsInNames = False,
) -> None:
    """Score a model on labelled crops, set by set and pooled."""
    with extra("eval"):
        from literatim.data.dataset import without_repeats
        from literatim.data.layouts import find_all
        from literatim.evaluation.evaluate import evaluate
        from literatim.reports.pages import render_page, report_file

    page = report_file(report, "evaluation") if report else None
    datasets = without_repeats(find_all(data, labels_in_names))
    keywords = reading_keywords(context, language, vocabulary, lexicon, pattern, allow, rotate)
    read_all = reading_with(open_reader(model, threads, decode, refine), keywords)
    known = None
    if vocabulary_split:
        known = Vocabulary(gather_words(vocabulary_split, "vocabulary-split"))
    evaluation = evaluate(
        lambda images: counted("reading", read_all(images)), datasets, charset, known
    )
    for failure in evaluation.failures:
        say(f"error: {failure}")
    sets = [result.summary(min_confidence) for result in evaluation.sets]
    pooled = evaluation.pooled.summary(min_confidence)
    if as_json:
        print(json.dumps({"charset": charset.value, "sets": sets, "pooled": pooled}, indent=2))
    else:
        _print([*sets, pooled] if len(sets) > 1 else sets, charset)
    if page:
        page.write(render_page("evaluation.html", evaluation=evaluation))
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
    if (threshold := rows[-1]["threshold_for_99"]) is not None:
        print(f"From a confidence of {threshold:.4f} up, 99% were exactly right.")
