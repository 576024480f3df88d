"""`literatim bulk`"""

import contextlib
import sys
from dataclasses import replace
from functools import partial
from typing import Annotated, Unpack

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.models import Models, model_errors, with_model_flags
from literatim.detection.registry import detector_path
from literatim.models.hub import SECOND_MODEL_NAME
from literatim.models.locate import model_folder
from literatim.options import Options, resolve


@with_model_flags("threads", "processes")
@options.with_reading_flags("alternatives")
def command(
    models: Models,
    paths: Annotated[
        list[str], typer.Argument(help="Folders of images, or Parquet: paths or URLs.")
    ],
    out: Annotated[str, typer.Option(help="A new folder or URL, for the Parquet files.")],
    address: Annotated[
        str | None,
        typer.Option(help="An existing Ray cluster, such as auto. Default: a local one."),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
    detect: options.Detect = False,
    **reading: Unpack[Options],
) -> None:
    """Read millions of images on Ray, into Parquet. A bad image is a row with an error."""
    with extra("ray"):
        from literatim.bulk.job import Read, read_in_bulk
        from literatim.bulk.stores import is_url, open_store

    with model_errors():
        models = _for_workers(models, reading["effort"].lower())
    keywords = resolve(**reading)  # word lists are read here, and not on other machines

    def start_reading() -> Read:
        read = partial(models.open().engine.read, options=keywords, detect=detect)
        read(())
        return read

    start_reading()  # a wrong option is refused before Ray starts
    with extra("ray"), contextlib.redirect_stdout(sys.stderr):
        rows, errors = read_in_bulk(paths, out, start_reading, address, workers)
    failed = f"; {errors:,} more rows hold an error" if errors else ""
    say(f"read {rows - errors:,} crops{failed}")
    print(open_store(out).shown() if is_url(out) else out)
    raise typer.Exit(int(bool(errors)))


def _for_workers(models: Models, effort: str) -> Models:
    """Download and convert the models here, once, and name them by their paths."""
    second = models.second_model or (SECOND_MODEL_NAME if effort == "best" else None)
    return replace(
        models,
        model=models.model and str(model_folder(models.model).absolute()),
        second_model=second and str(model_folder(second, "--second-model").absolute()),
        detector=models.detector and str(detector_path(models.detector).absolute()),
        threads=1,
    )
