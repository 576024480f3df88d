"""Parquet as Hugging Face has it: `image` as {bytes, path}, and `text`, `label` or `regions`."""

import itertools
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from literatim.data.columns import is_our_output
from literatim.data.regions import listed_regions
from literatim.data.sample import OtherContentError, Sample
from literatim.errors import DataError

_ROWS_AT_ONCE = 256
_POINTS = pa.list_(pa.list_(pa.float64()))
_TYPES = {
    "image": pa.struct({"bytes": pa.binary(), "path": pa.string()}),
    "text": pa.string(),
    "boxes": pa.list_(pa.list_(pa.float32())),
    "regions": pa.list_(pa.struct({"polygon": _POINTS, "text": pa.string(), "ignore": pa.bool_()})),
}


def read_parquet(path: Path) -> Iterator[Sample]:
    try:
        with pq.ParquetFile(path, buffer_size=1 << 20, pre_buffer=False) as file:
            if is_our_output(file.schema_arrow.names):
                raise OtherContentError.results(path)
            image = find_column(file.schema_arrow, path, "image")
            label = find_column(file.schema_arrow, path, "text", "label", "regions")
            if not (has_regions := label.strip().lower() == "regions"):
                _require_strings(file.schema_arrow, path, label)
            batches = file.iter_batches(_ROWS_AT_ONCE, columns=[image, label])
            rows = itertools.chain.from_iterable(batch.to_pylist() for batch in batches)
            for number, row in enumerate(rows, 1):
                origin = f"{path}:{number}"
                content = image_in(row[image], path.parent)
                if has_regions:
                    yield Sample(content, "", origin, regions=listed_regions(row[label], origin))
                elif row[label] is None:
                    raise DataError(f"{origin}: the label is null; a crop with no text has ''")
                else:
                    yield Sample(content, row[label], origin)
    except (pa.ArrowException, OSError) as error:
        raise DataError(f"{path}: not a readable Parquet file ({error})") from None


def write_parquet(
    path: Path, rows: Iterable[Mapping[str, object]], columns: Iterable[str] = ("text",)
) -> None:
    """Write rows, each with `image` and these columns."""
    schema = pa.schema({name: _TYPES[name] for name in ("image", *columns)})
    remaining = iter(rows)
    with pq.ParquetWriter(path, schema) as writer:
        while chunk := list(itertools.islice(remaining, 4 * _ROWS_AT_ONCE)):
            writer.write_table(pa.Table.from_pylist(chunk, schema))


def find_column(schema: pa.Schema, path: str | Path, *names: str) -> str:
    """The first of `names` that the file has, in any case."""
    present = {name.strip().lower(): name for name in schema.names}
    for name in names:
        if name in present:
            return present[name]
    found = ", ".join(schema.names)
    raise DataError(f"{path}: expected a column called {' or '.join(names)}, found {found}")


def image_in(cell: object, folder: Path) -> Path | bytes:
    """Get the image of a cell, which is bytes, a path from the file's folder, or both."""
    if isinstance(cell, dict):
        cell = cell.get("bytes") or cell.get("path")
    if isinstance(cell, str):
        return folder / cell
    return cell if isinstance(cell, bytes) else b""


def _require_strings(schema: pa.Schema, path: Path, label: str) -> None:
    kind = schema.field(label).type
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    if not (pa.types.is_string(kind) or pa.types.is_large_string(kind)):
        raise DataError(f"{path}: the column {label} holds {kind}, and labels must be strings")
