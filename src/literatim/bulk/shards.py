"""Cuts the input into shards on the driver, and turns each into rows of images on a worker."""

import itertools
import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from literatim.errors import DataError
from literatim.imaging.files import find_images

ROWS = 1000  # of a block, which is the most that a killed worker takes with it
# `image` is null where `file` is to be opened.
_CROPS = pa.schema(
    {"path": pa.string(), "row": pa.int64(), "image": pa.large_binary(), "file": pa.binary()}
)
SHARDS = pa.schema({"files": pa.list_(pa.binary()), "group": pa.int64(), "first": pa.int64()})


def find_shards(paths: Sequence[Path]) -> Iterator[dict[str, Any]]:
    """A shard is a row group of a Parquet file, or a list of image files."""
    for path in dict.fromkeys(path.absolute() for path in paths):
        if not path.exists():
            raise DataError(f"{path}: no such file or folder")
        found = sorted(path.rglob("*")) if path.is_dir() else [path]
        if tables := [p for p in found if p.suffix.lower() == ".parquet" and p.name[0] != "."]:
            yield from (shard for table in tables for shard in _row_groups(table))
            continue
        files = map(os.fsencode, find_images(path) if path.is_dir() else [str(path)])
        empty = True
        while some := list(itertools.islice(files, ROWS)):
            empty = False
            yield {"files": some}
        if empty:
            raise DataError(f"{path}: no images and no Parquet files here")


def _row_groups(path: Path) -> Iterator[dict[str, Any]]:
    try:
        file = pq.ParquetFile(path)
    except pa.ArrowException as error:
        raise DataError(f"{path}: not a Parquet file ({error})") from None
    _image_column(file, path)
    first = 0
    for group in range(file.num_row_groups):
        yield {"files": [os.fsencode(path)], "group": group, "first": first}
        first += file.metadata.row_group(group).num_rows


def _image_column(file: Any, path: Path) -> str:
    for name in file.schema_arrow.names:
        if name.lower() == "image":
            return name
    raise DataError(f"{path}: no column is called 'image'")


def crops_of(shards: Any) -> Iterator[Any]:
    for shard in shards.to_pylist():
        if shard["group"] is None:
            rows = [{"path": _printable(file), "file": file} for file in shard["files"]]
            yield pa.Table.from_pylist(rows, _CROPS)
            continue
        [name], numbers = shard["files"], itertools.count(shard["first"])
        file = pq.ParquetFile(path := Path(os.fsdecode(name)))
        for batch in file.iter_batches(ROWS, [shard["group"]], [_image_column(file, path)]):
            rows = [
                {"path": _printable(name), "row": next(numbers), **_source(cell, path)}
                for cell in batch.column(0).to_pylist()
            ]
            yield pa.Table.from_pylist(rows, _CROPS)


def _source(cell: object, table: Path) -> dict[str, bytes]:
    """A cell is the bytes, a path from the table's folder, or {bytes, path}."""
    image = (cell.get("bytes") or cell.get("path")) if isinstance(cell, dict) else cell
    if isinstance(image, str):
        return {"file": os.fsencode(table.parent / image)}
    return {"image": image if isinstance(image, bytes) else b""}


def _printable(name: bytes) -> str:
    return name.decode(errors="backslashreplace")
