import os
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from moto.server import ThreadedMotoServer
from pyarrow import fs
from support import draw, encoded

from literatim import OptionError
from literatim.bulk.job import furnish
from literatim.bulk.shards import crops_of, find_shards
from literatim.bulk.stores import new_folder, open_store, require_free_anywhere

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


@pytest.fixture(scope="module")
def bucket():
    """The URL of a place in an S3 server on loopback."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("AWS_EC2_METADATA_DISABLED", "true")
        for name in [name for name in os.environ if "PROXY" in name.upper()]:
            patch.delenv(name)
        server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
        server.start()
        endpoint = "{}:{}".format(*server.get_host_and_port())
        query = f"scheme=http&region=us-east-1&endpoint_override={endpoint}"
        open_store(f"s3://key:secret@crops?{query}&allow_bucket_creation=true").system.create_dir(
            "crops"
        )
        yield lambda path: f"s3://key:secret@crops/{path}?{query}"
        server.stop()


def upload(url, content):
    store = open_store(url)
    with store.system.open_output_stream(store.path) as stream:
        stream.write(content)


def test_each_crop_is_one_row_though_a_worker_is_killed(tmp_path, reader, bucket):
    (folder := tmp_path / "crops").mkdir()
    images = {folder / f"{name}.png": encoded(draw(name)) for name in ("exit", "fatal", "zone")}
    for path, content in (images | {folder / "bad.png": b"text"}).items():
        path.write_bytes(content)
    cells = [{"bytes": encoded(draw(f"N{n}")), "path": None} for n in range(30)]
    cells += [None, {"bytes": None, "path": "crops/exit.png"}]
    pq.write_table(
        pa.table({"image": cells}), table := tmp_path / "more.parquet", row_group_size=16
    )
    upload(bucket("in/gate.png"), encoded(draw("gate")))
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    inputs = [folder, table, bucket("in")]
    done = subprocess.run(
        [sys.executable, "-m", "literatim", "bulk", *inputs, "--out", bucket("out")],
        env=os.environ | {"PYTHONPATH": str(tmp_path), "NOTES": str(tmp_path)},
        capture_output=True,
        text=True,
        timeout=900,  # it only ends a hang; a busy machine takes minutes
    )
    assert done.stdout == "s3://crops/out\n", done.stderr
    assert done.returncode == 1
    assert (tmp_path / "killed").exists()
    assert not (tmp_path / "outside").exists()
    rows = pq.read_table("crops/out", filesystem=open_store(bucket("out")).system).to_pylist()
    expected = {(str(path), None): reader.read(content).text for path, content in images.items()}
    expected |= {(str(table), n): reader.read(cells[n]["bytes"]).text for n in range(30)}
    expected |= {
        (str(table), 31): "exit",
        (str(table), 30): None,
        (str(folder / "bad.png"), None): None,
        ("s3://crops/in/gate.png", None): "gate",
    }
    assert {(row["path"], row["row"]): row["text"] for row in rows} == expected
    assert len(rows) == len(expected)
    assert sum(bool(row["error"]) for row in rows) == 2


def test_a_table_in_an_object_store_may_name_its_images(bucket, tmp_path):
    pq.write_table(pa.table({"image": ["a.png", "gone.png"]}), tmp_path / "set.parquet")
    upload(bucket("named/set.parquet"), (tmp_path / "set.parquet").read_bytes())
    upload(bucket("named/a.png"), b"pixels")
    [shard] = find_shards([bucket("named")])
    there, gone = crops_of(shard)
    assert there == ("s3://crops/named/set.parquet", 0, b"pixels")
    assert str(gone.image) == "s3://crops/named/gone.png: no such object"


def test_a_failed_job_leaves_nothing_in_an_object_store_and_a_full_place_is_refused(bucket):
    with pytest.raises(KeyboardInterrupt), new_folder(bucket("failed")) as (system, folder):
        system.open_output_stream(f"{folder}/part").close()
        raise KeyboardInterrupt
    assert not system.get_file_info(fs.FileSelector("crops/failed", True, recursive=True))
    upload(bucket("full/mine.txt"), b"mine")
    with pytest.raises(OptionError, match=r"^s3://crops/full is not empty"):
        require_free_anywhere(bucket("full"))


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
    assert result.status == status
    assert cause in result.err


def test_a_large_row_group_is_shared_out_with_each_row_once(tmp_path):
    cells = [b"%d" % n for n in range(3500)]
    pq.write_table(pa.table({"Image": cells}), tmp_path / "a.PARQUET", row_group_size=2500)
    shards = pa.Table.from_pylist(list(find_shards([str(tmp_path)]))).to_pylist()
    crops = [(crop.row, crop.image) for shard in shards for crop in crops_of(shard)]
    assert len(shards) == 4
    assert crops == list(enumerate(cells))


def test_a_writers_own_folders_are_left_out_and_a_folder_may_be_named_like_a_table(tmp_path):
    for folder in ("", "_temporary/0", ".hidden"):
        (own := tmp_path / "crops.parquet" / folder).mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.table({"image": [encoded(draw("A"))]}), own / "part-0.parquet")
    for place in (str(tmp_path), str(tmp_path / "crops.parquet"), tmp_path.as_uri()):
        assert len(list(find_shards([place]))) == 1


def test_the_workers_home_has_the_users_credentials(tmp_path, monkeypatch):
    (token := tmp_path / "user" / ".aws" / "sso" / "token").parent.mkdir(parents=True)
    token.write_text("secret")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    with tempfile.TemporaryDirectory() as home:
        furnish(Path(home))
        assert Path(home, ".aws", "sso", "token").read_text() == "secret"
    assert token.exists()
