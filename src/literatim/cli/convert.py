"""`literatim convert`"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from literatim._util.progress import counted
from literatim.cli import options
from literatim.cli.console import extra, say
from literatim.errors import DataError, ImageError
from literatim.imaging.load import load_image


def command(
    data: Annotated[Path, typer.Argument(help="Labelled crops, in any layout.")],
    out: Annotated[Path, typer.Argument(help="A new NAME.parquet, NAME.lmdb or folder.")],
    labels_in_names: options.LabelsInNames = False,
    whole: Annotated[
        bool,
        typer.Option("--whole", help="Keep whole images with their regions, and cut no crops."),
    ] = False,
) -> None:
    """Write a dataset in another layout. The order, the labels and the images' bytes are kept."""
    with extra("eval"):
        from literatim.data.layouts import find_all, samples_in
        from literatim.data.sample import Record
        from literatim.data.writers import write_dataset

    samples, tally = samples_in([data], labels_in_names), Counter[str]()
    if whole:
        samples = (page for each in find_all([data], whole=True) for page in each.pages())

    def records() -> Iterator[Record]:
        for sample in counted("converting", samples):
            try:
                load_image(content := sample.content(), sample.name)
            except ImageError as error:
                say(f"error: {error}")
                tally["failed"] += 1
            else:
                tally["written"] += 1
                yield Record(content, sample.label, regions=sample.regions)
        if not tally["written"]:
            raise DataError(f"{data}: no image could be read, so nothing was written")

    write_dataset(out, records(), ["regions" if whole else "text"])
    kind = "images" if whole else "crops"
    say(f"wrote {tally['written']:,} {kind}, and left out {tally['failed']:,}")
    print(out)
    raise typer.Exit(int(bool(tally["failed"])))
