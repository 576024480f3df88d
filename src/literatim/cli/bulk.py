"""`literatim bulk`"""

import contextlib
import sys
from functools import partial
from typing import Annotated, Unpack

import typer

from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.cli.models import model_errors, open_reader
from literatim.detection.registry import detector_path
from literatim.models.hub import SECOND_MODEL_NAME
from literatim.models.locate import model_folder
from literatim.options import Options, resolve
from literatim.reader.reader import reading_with


@options.with_reading_flags("alternatives")
def command(
    paths: Annotated[
        list[str], typer.Argument(help="Folders of images, or Parquet: paths or URLs.")
    ],
    out: Annotated[str, typer.Option(help="A new folder or URL, for the Parquet files.")],
    address: Annotated[
        str | None,
        typer.Option(help="An existing Ray cluster, such as auto. Default: a local one."),
    ] = None,
    workers: Annotated[int | None, typer.Option(min=1, help="Default: one for each core.")] = None,
    model: options.Model = None,
    second_model: options.SecondModel = None,
    device: options.Device = "cpu",
    decode: options.Decode = None,
    refine: options.Refine = None,
    detect: options.Detect = False,
    detector: options.Detector = None,
    **reading: Unpack[Options],
) -> None:
    """Read millions of images on Ray, into Parquet. A bad image is a row with an error."""
    with extra("ray"):
        from literatim.bulk.job import Readers, read_in_bulk
        from literatim.bulk.stores import is_url, open_store

    with model_errors():  # converted here once, and not by every worker
        folder = model and str(model_folder(model).absolute())
        second_model = second_model or (
            SECOND_MODEL_NAME if reading["effort"].lower() == "best" else None
        )
        second = second_model and model_folder(second_model, "--second-model").absolute()
        finder = detector and detector_path(detector).absolute()
    keywords = resolve(**reading)  # word lists are read here, and not on other machines

    def start_reading() -> Readers:
        reader = open_reader(
            folder,
            decode,
            refine=refine,
            second_model=second,
            device=device,
            threads=1,
            detector=finder,
        )
        read_all = reading_with(reader, keywords)
        return None if detect else read_all, partial(reader.read_photo, **keywords)

    start_reading()  # a wrong option is refused before Ray starts
    with extra("ray"), contextlib.redirect_stdout(sys.stderr):
        rows, errors = read_in_bulk(paths, out, start_reading, address, workers)
    failed = f"; {errors:,} more rows hold an error" if errors else ""
    say(f"read {rows - errors:,} crops{failed}")
    print(open_store(out).shown() if is_url(out) else out)
    raise typer.Exit(int(bool(errors)))
