"""LMDB as the research code uses it: `num-samples`, then images and labels counted from 1."""

import errno
import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from literatim.data.sample import Record, Sample
from literatim.errors import DataError, missing_extra

DATABASE = "data.mdb"
_FIRST_MAP = 1 << 24
# LMDB opens a database once in a process. It closes when its last reader is gone.
_open: WeakValueDictionary[str, Any] = WeakValueDictionary()


def read_lmdb(folder: Path) -> Iterator[Sample]:
    try:
        import lmdb
    except ModuleNotFoundError as error:
        raise missing_extra("reading LMDB", "eval", error) from None
    try:
        path = str(folder.resolve())
        store = _open[path] = _open.get(path) or lmdb.open(path, readonly=True, lock=False)
        with store.begin() as reading:
            count = bytes(reading.get(b"num-samples") or b"")
            if not count.isdigit():
                raise DataError(f"{folder}: an LMDB dataset needs the key num-samples")
            for number in range(1, int(count) + 1):
                image, label = (reading.get(key) for key in _keys(number))
                if label is None:
                    raise DataError(
                        f"{folder}: num-samples is {int(count)}, but {number} is missing"
                    )
                yield Sample(bytes(image or b""), bytes(label).decode(), f"{folder}:{number}")
    except (lmdb.Error, UnicodeDecodeError) as error:
        raise DataError(f"{folder}: not a readable LMDB dataset ({error})") from None


def write_lmdb(folder: Path, records: Iterable[Record]) -> None:
    import lmdb

    try:
        _fill(folder, records)
    except lmdb.Error as error:  # which has no number of its own
        number = errno.ENOSPC if isinstance(error, lmdb.DiskError) else errno.EIO
        raise OSError(number, str(error)) from None


def _fill(folder: Path, records: Iterable[Record]) -> None:
    import lmdb

    numbered, count = enumerate(records, 1), 0
    with lmdb.open(str(folder), map_size=_FIRST_MAP, lock=False, sync=False) as store:

        def put(entries: list[tuple[bytes, bytes]]) -> None:
            while True:
                try:
                    with store.begin(write=True) as writing:
                        for key, value in entries:
                            writing.put(key, value)
                    return
                except lmdb.MapFullError:
                    store.set_mapsize(2 * store.info()["map_size"])

        while chunk := list(itertools.islice(numbered, 1000)):
            count = chunk[-1][0]
            entries = (zip(_keys(n), (r.content, r.label.encode()), strict=True) for n, r in chunk)
            put([entry for pair in entries for entry in pair])
        put([(b"num-samples", b"%d" % count)])
        store.sync(True)


def _keys(number: int) -> tuple[bytes, bytes]:
    return b"image-%09d" % number, b"label-%09d" % number
