"""Near misses and random strings at each step of an audit's ladder."""

import json

import typer

from benchmarks.common import print_table

_KINDS = {"near_misses": "near misses", "random": "random strings"}


def main(saved: typer.FileText) -> None:
    """SAVED holds the output of `literatim audit --json`; - is standard input."""
    audit = json.load(saved)
    print_table(
        ["height in pixels", *(str(step["height"]) for step in audit["ladder"])],
        (
            [f"{label}, {subject['name']}", *(step[kind]["value"] for step in subject["steps"])]
            for kind, label in _KINDS.items()
            for subject in audit["subjects"]
        ),
    )


if __name__ == "__main__":
    typer.run(main)
