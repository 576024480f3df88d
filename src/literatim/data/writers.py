"""Writes samples as Parquet, as LMDB, or as a folder of images with `metadata.jsonl`."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from literatim._util.output import new_output
from literatim.data.lmdb_set import write_lmdb
from literatim.data.parquet import write_parquet
from literatim.data.sample import Record
from literatim.errors import OptionError
from literatim.imaging.load import open_file

_SUFFIXES = {"JPEG": "jpg", "MPO": "jpg", "JPEG2000": "jp2", "HEIF": "heic"}


def write_dataset(out: Path, records: Iterable[Record], columns: Sequence[str] = ("text",)) -> None:
    """Write a dataset, whole or not at all, in the layout that the suffix of `out` names.

    `columns` are among text, boxes and regions. LMDB holds the text alone.
    """
    suffix = out.suffix.lower()
    if suffix == ".lmdb" and "regions" in columns:
        raise OptionError("LMDB holds crops alone; write whole images to NAME.parquet or a folder")
    with new_output(out) as partial:
        if suffix == ".parquet":
            rows = (
                {"image": {"bytes": record.content, "path": name}} | _labels(record, columns)
                for name, record in _named(records)
            )
            write_parquet(partial, rows, columns)
        elif suffix == ".lmdb":
            write_lmdb(partial, records)
        else:
            _write_folder(partial, records, columns)


def _write_folder(folder: Path, records: Iterable[Record], columns: Sequence[str]) -> None:
    """Write images and JSON lines, which unlike a text list keep any label as it is."""
    (folder / "images").mkdir(parents=True)
    with (folder / "metadata.jsonl").open("w", encoding="utf-8") as labels:
        for name, record in _named(records):
            (folder / name).write_bytes(record.content)
            entry = {"file_name": name} | _labels(record, columns)
            print(json.dumps(entry, ensure_ascii=False), file=labels)


def _labels(record: Record, columns: Sequence[str]) -> dict[str, object]:
    regions = list(map(asdict, record.regions or ()))
    labels: dict[str, object] = {"text": record.label, "boxes": record.boxes, "regions": regions}
    return {name: labels[name] for name in columns}


def _named(records: Iterable[Record]) -> Iterator[tuple[str, Record]]:
    for number, record in enumerate(records):
        kind = open_file(record.content).format or "png"
        yield f"images/{number:08}.{_SUFFIXES.get(kind, kind.lower())}", record
