"""The `literatim` command. Each subcommand imports what it needs only when it runs."""

import io
import os
import sys
from importlib import metadata
from typing import Annotated

import typer

from literatim.cli import (
    audit,
    bulk,
    calibrate,
    check,
    convert,
    download,
    evaluate,
    export,
    find,
    fonts,
    pack,
    read,
    serve,
    study,
    synth,
    train,
    verify,
)
from literatim.cli.console import say
from literatim.cli.process import as_a_program, expand_wildcards
from literatim.errors import LiteratimError, OptionError

app = typer.Typer(
    help="Reads text in photos letter for letter.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("read")(read.command)
app.command("verify")(verify.command)
app.command("find")(find.command)
app.command("serve")(serve.command)
app.command("bulk")(bulk.command)
app.command("download")(download.command)
app.command("eval")(evaluate.command)
app.command("check")(check.command)
app.command("convert")(convert.command)
app.command("synth")(synth.command)
app.command("fonts")(fonts.command)
app.command("train")(train.command)
app.command("calibrate")(calibrate.command)
app.command("export")(export.command)
app.command("pack")(pack.command)
app.command("audit")(audit.command)
app.command("study")(study.command)


def _print_version(asked: bool) -> None:
    if asked:
        print(metadata.version("literatim"))
        raise typer.Exit


@app.callback()
def _root(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def main(arguments: list[str] | None = None) -> None:
    """Run a command. Exits with 0, with 1 if an input failed, or with 2 for a wrong call."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    if arguments is None:
        arguments = expand_wildcards(sys.argv[1:]) if os.name == "nt" else sys.argv[1:]
    try:
        with as_a_program():
            app(arguments, prog_name="literatim")
    except (LiteratimError, OSError) as error:
        say(f"error: {_describe(error)}")
        sys.exit(2 if isinstance(error, OptionError) else 1)


def _describe(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{os.fsdecode(error.filename)}: {error.strerror}"
    return str(error)
