"""Writes rendered crops as Parquet, or as a folder with a text list."""

import json
from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa

from literatim.data.parquet import write_parquet
from literatim.data.sample import Drawn


def write_dataset(out: Path, crops: Iterable[Drawn]) -> None:
    named = ((f"images/{number:08}.png", crop) for number, crop in enumerate(crops))
    if out.suffix.lower() == ".parquet":
        out.parent.mkdir(parents=True, exist_ok=True)
        rows = (
            {"image": {"bytes": crop.png, "path": name}, "text": crop.label, "boxes": crop.boxes}
            for name, crop in named
        )
        write_parquet(out, rows, boxes=pa.list_(pa.list_(pa.float32())))
        return
    (out / "images").mkdir(parents=True)
    with (
        (out / "labels.txt").open("w", encoding="utf-8") as labels,
        (out / "boxes.jsonl").open("w") as boxes,
    ):
        for name, crop in named:
            (out / name).write_bytes(crop.png)
            print(name, crop.label, sep="\t", file=labels)
            print(json.dumps({"path": name, "boxes": crop.boxes}), file=boxes)
