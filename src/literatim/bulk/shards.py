"""Cuts the input into shards, which name their images. Only the workers read those."""

import itertools
import math
import os
import posixpath
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow as pa
import pyarrow.parquet as pq

from literatim.bulk.stores import is_url, open_store
from literatim.data.parquet import find_column, image_in
from literatim.errors import DataError, ImageError
from literatim.imaging.files import files_to_read, only_readable, suffix_of

_ROWS = 1000  # of a shard, which is the most that a killed worker takes with it
_PIECES = 16  # of one row group, at the most: each must decode the rows before its own
# Image files, or one Parquet file with a row group, its first row's number, and a range within it.
# `url` is that of their object store, if they are in one.
SHARDS = pa.schema(
    {"files": pa.list_(pa.binary()), "url": pa.string()}
    | dict.fromkeys(("group", "first", "start", "stop"), pa.int64())
)


class ShardCrop(NamedTuple):
    path: str
    row: int | None
    image: str | Path | bytes | ImageError


def find_shards(inputs: Sequence[str]) -> Iterator[dict[str, Any]]:
    for name in dict.fromkeys(n if is_url(n) else str(Path(n).absolute()) for n in inputs):
        url = name if is_url(name) else None
        tables, images = _in_store(name) if url else _on_disk(Path(name))
        if tables:
            yield from (shard for table in tables for shard in _ranges(table, url))
            continue
        files, empty = map(os.fsencode, images), True
        while some := list(itertools.islice(files, _ROWS)):
            empty = False
            yield {"files": some, "url": url}
        if empty:
            shown = open_store(url).shown() if url else name
            raise DataError(f"{shown}: no images and no Parquet files here")


def crops_of(shard: dict[str, Any]) -> Iterator[ShardCrop]:
    paths, url = list(map(os.fsdecode, shard["files"])), shard["url"]
    if shard["group"] is None:
        yield from (ShardCrop(_shown(path, url), None, _fetched(path, url)) for path in paths)
        return
    file, shown = _open_table(table := paths[0], url), _shown(paths[0], url)
    column = find_column(file.schema_arrow, shown, "image")
    batches = file.iter_batches(64, [shard["group"]], [column])
    cells = enumerate((cell for batch in batches for cell in batch.column(0)), shard["first"])
    for row, cell in itertools.islice(cells, shard["start"], shard["stop"]):
        image = image_in(cell.as_py(), Path(table).parent)
        yield ShardCrop(
            shown, row, image if isinstance(image, bytes) else _fetched(image.as_posix(), url)
        )


def _on_disk(path: Path) -> tuple[list[str], Iterable[str]]:
    """The Parquet files at `path`, and the images, which count only if there are none of those."""
    if not path.exists():
        raise DataError(f"{path}: no such file or folder")
    if not path.is_dir():
        return [str(path)] if suffix_of(path.name) == ".parquet" else [], [str(path)]
    named = path.rglob("*.[pP][aA][rR][qQ][uU][eE][tT]")
    tables = (t for t in named if t.is_file() and _is_a_table(t.relative_to(path).as_posix()))
    return sorted(map(str, tables)), files_to_read(path)


def _in_store(url: str) -> tuple[list[str], Iterable[str]]:
    store = open_store(url)
    files = store.files()
    below = {file: file[len(store.path) + 1 :] or posixpath.basename(file) for file in files}
    tables = [file for file in files if _is_a_table(below[file])]
    return tables, only_readable(iter(files), store.shown())


def _is_a_table(name: str) -> bool:
    """As pyarrow does, leave out what a writer keeps for itself, such as `_temporary/`."""
    is_private = any(part.startswith((".", "_")) for part in name.split("/"))
    return suffix_of(name) == ".parquet" and not is_private


def _shown(path: str, url: str | None) -> str:
    return open_store(url).shown(path) if url else path


def _fetched(path: str, url: str | None) -> str | bytes | ImageError:
    if not url:
        return path
    try:
        with open_store(url).system.open_input_stream(posixpath.normpath(path)) as stream:
            return stream.read()
    except FileNotFoundError:  # any other error may pass, and must not stand for the image's
        return ImageError(f"{_shown(path, url)}: no such object")


def _open_table(path: str, url: str | None) -> Any:
    try:
        return pq.ParquetFile(path, filesystem=open_store(url).system if url else None)
    except pa.ArrowException as error:
        raise DataError(f"{_shown(path, url)}: not a Parquet file ({error})") from None


def _ranges(path: str, url: str | None) -> Iterator[dict[str, Any]]:
    file = _open_table(path, url)
    find_column(file.schema_arrow, _shown(path, url), "image")
    first = 0
    for group in range(file.num_row_groups):
        rows = file.metadata.row_group(group).num_rows
        size = max(_ROWS, math.ceil(rows / _PIECES))
        for start in range(0, rows, size):
            place = {"group": group, "first": first, "start": start, "stop": start + size}
            yield {"files": [os.fsencode(path)], "url": url, **place}
        first += rows
