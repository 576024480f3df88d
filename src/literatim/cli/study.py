"""`literatim study`"""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from literatim.cli import options
from literatim.cli.console import extra, print_table, say
from literatim.errors import OptionError

_OWN = "Your own data, in place of the plan's"
_METRICS = ("va", "vg", "oa", "hm")


def command(
    out: Annotated[Path, typer.Option(help="The folder for the runs. A study there is resumed.")],
    data: Annotated[
        Path, typer.Argument(help="The folder that the plan's paths start at.")
    ] = Path(),
    plan: Annotated[str, typer.Option(help="A TOML file, or small, split or paper.")] = "small",
    results: Annotated[
        Path | None,
        typer.Option(dir_okay=False, help="With the report beside it. Default: OUT/study.json."),
    ] = None,
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Runs at a time. Default: cores, or 1 on a GPU.")
    ] = None,
    fonts: options.Fonts = None,
    backgrounds: options.Backgrounds = None,
    vocabulary: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="The words to train on, one a line.", rich_help_panel=_OWN
        ),
    ] = None,
    split: Annotated[
        Path | None,
        typer.Option(help="A test set, partly outside the vocabulary.", rich_help_panel=_OWN),
    ] = None,
    test: Annotated[
        list[Path] | None,
        typer.Option(help="A further test set; may be repeated.", rich_help_panel=_OWN),
    ] = None,
) -> None:
    """Train architectures on words and on random strings, and measure their reliance on words."""
    with extra("train"):
        from literatim.study.plan import Sets, load_plan
        from literatim.study.record import holds_a_split
        from literatim.study.runner import run_study

    results = results or out / "study.json"
    if results.suffix.lower() != ".json":
        raise OptionError(f"{results}: the results are JSON, so their name ends in .json")
    if (test and not split) or (split and not (test or vocabulary)):
        raise OptionError(
            "your own test sets need --split, and --vocabulary or --test for the words"
        )
    if plan == "small" and (split or vocabulary or holds_a_split(results)):
        plan = "split"
    chosen = load_plan(plan, data)
    if chosen.deal and (split or vocabulary):
        raise OptionError(
            f"{plan} deals its own vocabulary, so it takes no --split or --vocabulary"
        )
    sets = Sets(split, tuple(test or ())) if split else chosen.sets
    chosen = replace(
        chosen,
        sets=replace(sets, words=vocabulary or sets.words),
        recipe=chosen.recipe.with_data(fonts=fonts, backgrounds=backgrounds),
    )
    summary = run_study(chosen, out, results, jobs, say)
    print_table(
        ["model", *map(str.upper, _METRICS)],
        ([row["name"], *(row[key] for key in _METRICS)] for row in summary["rows"]),
    )
    say(f"the report is {results.with_suffix('.md')}")
