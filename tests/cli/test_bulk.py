import os
import subprocess
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from support import draw, encoded

from literatim.bulk.shards import crops_of, find_shards

# Loaded by every process that Ray starts. It stops and notes any attempt to leave this machine, and
# kills the first reader that opens the image called fatal.
WATCH = """
import os, sys

def watch(event, arguments):
    host = None
    if event == "socket.getaddrinfo":
        host = arguments[0]
    elif event in ("socket.connect", "socket.bind") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    if host not in (None, "", "localhost", "127.0.0.1", "::1", os.uname().nodename):
        print(event, host, file=open(os.environ["NOTES"] + "/outside", "a"), flush=True)
        raise OSError("not on loopback")
    if event == "open" and str(arguments[0]).endswith("fatal.png"):
        if not os.path.exists(killed := os.environ["NOTES"] + "/killed"):
            os.mkdir(killed)
            os.kill(os.getpid(), 9)

sys.addaudithook(watch)
"""


def test_each_crop_is_one_row_though_a_worker_is_killed(tmp_path, reader):
    (folder := tmp_path / "crops").mkdir()
    images = {folder / f"{name}.png": encoded(draw(name)) for name in ("exit", "fatal", "zone")}
    for path, content in (images | {folder / "bad.png": b"text"}).items():
        path.write_bytes(content)
    cells = [{"bytes": encoded(draw(f"N{n}")), "path": None} for n in range(30)]
    cells += [None, {"bytes": None, "path": "crops/exit.png"}]
    pq.write_table(pa.table({"image": cells}), table := tmp_path / "more.parquet", row_group_size=8)
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    done = subprocess.run(
        [sys.executable, "-m", "literatim", "bulk", folder, table, "--out", tmp_path / "out"],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "NOTES": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert (done.returncode, done.stdout) == (1, f"{tmp_path / 'out'}\n"), done.stderr
    assert ((tmp_path / "killed").exists(), (tmp_path / "outside").exists()) == (True, False)
    rows = pq.read_table(tmp_path / "out").to_pylist()
    expected = {(str(path), None): reader.read(content).text for path, content in images.items()}
    expected |= {(str(table), n): reader.read(cells[n]["bytes"]).text for n in range(30)}
    expected |= {
        (str(table), 31): "exit",
        (str(table), 30): None,
        (str(folder / "bad.png"), None): None,
    }
    assert {(row["path"], row["row"]): row["text"] for row in rows} == expected
    assert (len(rows), sum(bool(row["error"]) for row in rows)) == (len(expected), 2)


@pytest.mark.parametrize(
    ("name", "option", "status", "cause"),
    [
        ("absent", (), 1, "no such file"),
        ("texts.parquet", (), 1, "expected a column called image"),
        ("texts.parquet", ("--pattern", "("), 2, "pattern"),
    ],
)
def test_a_wrong_call_is_refused_before_ray_starts(run, tmp_path, name, option, status, cause):
    pq.write_table(pa.table({"text": ["a"]}), tmp_path / "texts.parquet")
    result = run("bulk", tmp_path / name, "--out", tmp_path / "out", *option)
    assert (result.status, cause in result.err) == (status, True)


def test_a_large_row_group_is_shared_out_with_each_row_once(tmp_path):
    cells = [b"%d" % n for n in range(3500)]
    pq.write_table(pa.table({"Image": cells}), tmp_path / "a.PARQUET", row_group_size=2500)
    shards = list(find_shards([tmp_path]))
    crops = [(crop.row, crop.image) for shard in shards for crop in crops_of(shard)]
    assert (len(shards), crops) == (4, list(enumerate(cells)))
