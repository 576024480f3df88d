"""Near misses and random strings beside RapidOCR, at each step of the audit's ladder."""

import json
import subprocess
import sys

import typer

from benchmarks.common import print_table

_KINDS = {"near_misses": "near misses", "random": "random strings"}


def main(model: str | None = None) -> None:
    command = [sys.executable, "-m", "literatim", "audit", "--rapidocr", "--json"]
    command += ["--model", model] if model else ["--context", "default"]
    audit = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout)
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
