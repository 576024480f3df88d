"""Cuts the input into shards, which name their images. Only the workers read those."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from literatim.data.parquet import find_column, image_in
from literatim.errors import DataError
from literatim.imaging.files import find_images

_ROWS = 1000  # of a shard, which is the most that a killed worker takes with it
_PIECES = 16  # of one row group, at the most: each must decode the rows before its own
# Image files, or one Parquet file with a row group, its first row's number, and a range within it.
SHARDS = pa.schema(
    {"files": pa.list_(pa.binary())}
    | dict.fromkeys(("group", "first", "start", "stop"), pa.int64())
)


class Crop(NamedTuple):
    path: str
    row: int | None
    image: str | Path | bytes


def find_shards(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    for path in dict.fromkeys(path.absolute() for path in paths):
        if not path.exists():
            raise DataError(f"{path}: no such file or folder")
        tables = [path] if path.suffix.lower() == ".parquet" and path.is_file() else []
        if tables := tables or sorted(path.rglob("[!.]*.[pP][aA][rR][qQ][uU][eE][tT]")):
            yield from (shard for table in tables for shard in _ranges(table))
            continue
        files = map(os.fsencode, find_images(path) if path.is_dir() else [str(path)])
        empty = True
        while some := list(itertools.islice(files, _ROWS)):
            empty = False
            yield {"files": some}
        if empty:
            raise DataError(f"{path}: no images and no Parquet files here")


def crops_of(shard: dict[str, Any]) -> Iterator[Crop]:
    paths = list(map(os.fsdecode, shard["files"]))
    if shard["group"] is None:
        yield from (Crop(path, None, path) for path in paths)
        return
    file = pq.ParquetFile(table := Path(paths[0]))
    batches = file.iter_batches(
        64, [shard["group"]], [find_column(file.schema_arrow, table, "image")]
    )
    cells = enumerate((cell for batch in batches for cell in batch.column(0)), shard["first"])
    for row, cell in itertools.islice(cells, shard["start"], shard["stop"]):
        yield Crop(paths[0], row, image_in(cell.as_py(), table.parent))


def _ranges(path: Path) -> Iterator[dict[str, Any]]:
    try:
        file = pq.ParquetFile(path)
    except pa.ArrowException as error:
        raise DataError(f"{path}: not a Parquet file ({error})") from None
    find_column(file.schema_arrow, path, "image")
    first = 0
    for group in range(file.num_row_groups):
        rows = file.metadata.row_group(group).num_rows
        size = max(_ROWS, -(-rows // _PIECES))
        for start in range(0, rows, size):
            place = {"group": group, "first": first, "start": start, "stop": start + size}
            yield {"files": [os.fsencode(path)], **place}
        first += rows
