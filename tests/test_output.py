"""Every command writes whole or not at all, and never over what is not its own."""

import errno
import os
import signal
from concurrent.futures import ThreadPoolExecutor

import pytest
from support import draw

from literatim import OptionError
from literatim._util.output import new_output, write_atomically


@pytest.fixture
def labels(tmp_path):
    draw("EXIT").save(tmp_path / "a.png")
    (path := tmp_path / "gt.txt").write_text("a.png\tEXIT\n")
    return path


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "command",
    [
        ("eval", "{labels}", "--report", "{labels}"),
        ("check", "{labels}", "--report", "{labels}"),
        ("audit", "--sets", "4", "--report", "{labels}"),
        ("synth", "--preview", "{folder}/a.png"),
        ("convert", "{labels}", "{labels}"),
        ("eval", "{labels}", "--report", "s3://bucket/report.html"),
        ("convert", "{labels}", "s3://bucket/crops.parquet"),
    ],
    ids=" ".join,
)
def test_a_users_file_is_never_overwritten(run, labels, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path)
    done = run(*(word.format(labels=labels, folder=tmp_path) for word in command))
    assert done.status == 2
    assert contents(tmp_path) == before


def test_a_command_replaces_its_own_earlier_output_and_no_others(run, labels, tmp_path):
    report = tmp_path / "report.html"
    assert run("eval", labels, "--report", report).status == 0
    assert run("eval", labels, "--charset", "94", "--report", report).status == 0
    assert "charset 94" in report.read_text()
    assert run("check", labels, "--report", report).status == 2


def test_a_preview_can_be_drawn_again(run, tmp_path, words, monkeypatch):
    monkeypatch.setattr("literatim.synth.strings.words.Words.western", lambda: words)
    sheet = tmp_path / "sheet.png"
    assert run("synth", "--preview", sheet).status == 0
    first = sheet.read_bytes()
    assert run("synth", "--preview", sheet, "--seed", 1).status == 0
    assert sheet.read_bytes() != first


@pytest.mark.parametrize("name", ["new/deep/crops", "crops.parquet", "crops.lmdb"])
def test_sigterm_leaves_nothing_behind(run, labels, tmp_path, monkeypatch, name):
    before = contents(tmp_path)
    monkeypatch.setattr(
        "literatim.data.sample.Sample.content", lambda _: signal.raise_signal(signal.SIGTERM)
    )
    assert run("convert", labels, tmp_path / name).status == 128 + signal.SIGTERM
    assert contents(tmp_path) == before


def test_a_full_disk_leaves_nothing_and_names_the_users_path(run, labels, tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    before = contents(tmp_path)
    monkeypatch.setattr("os.fsync", full)
    done = run("eval", labels, "--report", report := tmp_path / "new" / "report.html")
    assert done.err == f"error: {report}: No space left on device\n"
    assert contents(tmp_path) == before


def test_an_empty_folder_behind_a_link_is_filled_and_not_replaced(tmp_path):
    (disk := tmp_path / "disk").mkdir()
    (link := tmp_path / "out").symlink_to(disk)
    identity = disk.stat().st_ino
    with new_output(link) as partial:
        assert partial.is_relative_to(disk)  # on the same device, if that is a mount point
        partial.mkdir()
        (partial / "part").write_text("done")
    assert contents(disk) == {disk / "part": b"done"}
    assert link.is_symlink()
    assert disk.stat().st_ino == identity


def test_a_finished_result_is_kept_if_its_place_was_taken_meanwhile(tmp_path):
    out = tmp_path / "out"
    with pytest.raises(OSError, match="The result is in"), new_output(out) as partial:
        partial.write_text("ours")
        out.write_text("theirs")
    assert out.read_text() == "theirs"
    assert partial.read_text() == "ours"


def test_a_study_never_writes_its_report_over_a_readme(tmp_path):
    from literatim.study.report import require_free_report

    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(OptionError, match=r"README\.md"):
        require_free_report(tmp_path / "README.json")


def test_threads_may_write_one_file_at_once(tmp_path):
    contents = [bytes([number]) * 100_000 for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda content: write_atomically(tmp_path / "a", content), contents))
    assert [path.read_bytes() in contents for path in tmp_path.iterdir()] == [True]
