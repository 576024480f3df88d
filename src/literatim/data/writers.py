"""Writes crops as Parquet, as LMDB, or as a folder of images with `metadata.jsonl`."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path

import pyarrow as pa

from literatim.data.lmdb_set import write_lmdb
from literatim.data.parquet import write_parquet
from literatim.data.sample import Record
from literatim.imaging.load import open_file
from literatim.output import new_output

_SUFFIXES = {"JPEG": "jpg", "MPO": "jpg", "JPEG2000": "jp2", "HEIF": "heic"}


def write_dataset(out: Path, records: Iterable[Record], with_boxes: bool = False) -> None:
    """Write a dataset, whole or not at all, in the layout that the suffix of `out` names."""
    suffix = out.suffix.lower()
    with new_output(out) as partial:
        if suffix == ".parquet":
            rows = (
                {"image": {"bytes": r.content, "path": name}, "text": r.label, "boxes": r.boxes}
                for name, r in _named(records)
            )
            extra = {"boxes": pa.list_(pa.list_(pa.float32()))} if with_boxes else {}
            write_parquet(partial, rows, **extra)
        elif suffix == ".lmdb":
            write_lmdb(partial, records)
        else:
            _write_folder(partial, records, with_boxes)


def _write_folder(folder: Path, records: Iterable[Record], with_boxes: bool) -> None:
    """Write images and JSON lines, which unlike a text list keep any label as it is."""
    (folder / "images").mkdir(parents=True)
    with (folder / "metadata.jsonl").open("w", encoding="utf-8") as labels:
        for name, record in _named(records):
            (folder / name).write_bytes(record.content)
            boxes = {"boxes": record.boxes} if with_boxes else {}
            entry = {"file_name": name, "text": record.label, **boxes}
            print(json.dumps(entry, ensure_ascii=False), file=labels)


def _named(records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
    for number, record in enumerate(records):
        kind = open_file(record.content).format or "png"
        yield f"images/{number:08}.{_SUFFIXES.get(kind, kind.lower())}", record
