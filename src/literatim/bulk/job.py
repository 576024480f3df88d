"""The Ray Data job: shards, then one reader for each worker, then Parquet."""

import contextlib
import itertools
import logging
import os
import site
import tempfile
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any
from unittest import mock

import pyarrow as pa
import pyarrow.dataset

from literatim._util.files import cache_folder
from literatim.bulk.shards import SHARDS, crops_of, find_shards
from literatim.bulk.stores import new_folder, require_free_anywhere
from literatim.errors import DataError, ImageError, OptionError
from literatim.imaging.pages import PageSource, pages_in
from literatim.reader.engine import Results
from literatim.results import Photo, Reading

_RESULTS = pa.schema(
    {
        "path": pa.string(),
        "row": pa.int64(),
        "text": pa.string(),
        "confidence": pa.float64(),
        "literal": pa.string(),
        "warning": pa.string(),
        "error": pa.string(),
        "page": pa.int64(),
    }
)

Read = Callable[[Iterable[PageSource]], Results[Reading | Photo]]


class Worker:
    def __init__(self, open_reader: Callable[[], Read]) -> None:
        self._read = open_reader()

    def __call__(self, shards: Any) -> Any:
        crops = (crop for shard in shards.to_pylist() for crop in crops_of(shard))
        pages, ahead = itertools.tee((c, page) for c in crops for page in pages_in(c.image))
        results = self._read(page for _, page in ahead)
        rows = [
            {"path": _storable(crop.path), "row": crop.row, **_fields(result)}
            | ({"page": page.number} if isinstance(result, Photo) or page.is_in_document else {})
            for (crop, page), (_, result) in zip(pages, results, strict=True)
        ]
        return pa.Table.from_pylist(rows, _RESULTS)


def _fields(result: Reading | Photo | ImageError) -> dict[str, object]:
    if isinstance(result, ImageError):
        return {"error": _storable(str(result))}
    if isinstance(result, Photo):
        return {name: result.to_dict()[name] for name in ("text", "confidence", "literal")}
    return {name: getattr(result, name) for name in ("text", "confidence", "literal", "warning")}


def _storable(text: str) -> str:
    """Escape what UTF-8 can't hold, as a file's name may have it."""
    return text.encode(errors="backslashreplace").decode()


def read_in_bulk(
    inputs: Sequence[str],
    out: str,
    open_reader: Callable[[], Read],
    address: str | None = None,
    workers: int | None = None,
) -> tuple[int, int]:
    """Read paths or URLs into `out`, whole or not at all. Returns the counts of rows and errors."""
    require_free_anywhere(out)
    shards = pa.Table.from_pylist(list(find_shards(inputs)), SHARDS)
    if not len(shards):
        raise DataError("the Parquet files hold no rows")
    with new_folder(out) as (system, folder), tempfile.TemporaryDirectory() as home:
        ray = _connect(address, Path(home))
        try:
            results = _results(ray, shards, open_reader, workers)
            # The readers hold every core to the end, so a writer can't be given one.
            results.write_parquet(folder, filesystem=system, ray_remote_args={"num_cpus": 0})
        except ray.exceptions.RayError as error:
            raise DataError(f"the job failed: {str(error).strip().splitlines()[-1]}") from None
        finally:
            ray.shutdown()
        written = pyarrow.dataset.dataset(folder, filesystem=system)
        return written.count_rows(), written.count_rows(pyarrow.dataset.field("error").is_valid())


def _results(ray: Any, shards: Any, open_reader: Callable[[], Read], workers: int | None) -> Any:
    cores = max(int(ray.cluster_resources().get("CPU", 1)), 1)
    return ray.data.from_arrow([shards.take([at]) for at in range(len(shards))]).map_batches(
        Worker,
        fn_constructor_args=(open_reader,),
        batch_size=None,
        batch_format="pyarrow",
        compute=ray.data.ActorPoolStrategy(size=min(workers or cores, cores, len(shards))),
        num_cpus=1,
    )


def furnish(home: Path) -> None:
    """Make a home folder for Ray, which links to all that the user's has, such as credentials."""
    # With usage statistics off, Ray still asks the cloud's metadata service where it is, unless it
    # finds this file there.
    (home / "ray_bootstrap_config.yaml").write_text("{}")
    for entry in Path.home().glob("*"):
        with contextlib.suppress(OSError):
            (home / entry.name).symlink_to(entry)


def _connect(address: str | None, home: Path) -> Any:
    """Connect to a Ray cluster, or start one.

    An instance of our own listens on loopback alone, and calls no other host.
    """
    furnish(home)
    private = {
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # on any system, this keeps it to loopback
        "RAY_raylet_start_wait_time_s": "300",  # a busy machine needs more than the usual 30
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),
        "LITERATIM_CACHE": str(cache_folder()),
    }
    local = {"address": "local", "_node_ip_address": "127.0.0.1", "include_dashboard": False}
    with mock.patch.dict(os.environ, {} if address else private):
        import ray.data

        try:
            ray.init(logging_level=logging.ERROR, **({"address": address} if address else local))
        except (ConnectionError, ValueError) as error:
            raise OptionError(f"Ray could not be reached at {address or 'all'}: {error}") from None
    logging.getLogger("ray.data").setLevel(logging.ERROR)
    return ray
