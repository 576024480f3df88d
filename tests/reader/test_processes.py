"""Worker processes give what threads give, start only for much work, and leave nothing behind."""

import os
import pickle
import signal
import subprocess
import sys

import psutil
import pytest
from support import draw, encoded, photo

from literatim import ImageError, OptionError, Reader, WorkerError

PAGES = [photo((f"Gate {number}", (40, 90))) for number in range(13)]
TIFF = encoded(PAGES[0], "TIFF", save_all=True, append_images=PAGES[1:])
UNGUARDED = """
import sys
from literatim import Reader
print("once", flush=True)
reader = Reader(processes=2)
print(len(list(reader.read_pages(sys.argv[1]))), flush=True)
sys.stdin.read()
"""


def workers_of(pid=None):
    children = psutil.Process(pid).children()
    return [each for each in children if "popen_loky" in " ".join(each.cmdline())]


def test_results_are_those_of_threads_and_workers_start_only_for_much_work(reader, tmp_path):
    draw("AB 123").save(tmp_path / "a.png")
    with Reader(processes=2) as shared:
        assert [each.text for each in shared.read_all([tmp_path / "a.png"] * 20)] == ["AB 123"] * 20
        assert not workers_of()
        assert list(shared.read_pages(TIFF)) == list(reader.read_pages(TIFF))
        assert len(workers_of()) == 2
        assert shared.find(TIFF, code="iban") == []
        assert shared.find(TIFF, pattern=r"\d+") == reader.find(TIFF, pattern=r"\d+")
        assert shared.verify(TIFF, "Gate 12") == reader.verify(TIFF, "Gate 12")
        seen = []
        shared.find(TIFF, pattern=r"\d+", check=seen.append)
        assert "12" in seen
        assert pickle.loads(pickle.dumps(shared)).engine.processes == 1
    assert not workers_of()


def test_a_bad_image_keeps_its_place_and_a_dead_worker_is_an_error(tmp_path, monkeypatch):
    with Reader(processes=2) as shared:
        list(shared.read_pages(TIFF))
        monkeypatch.chdir(tmp_path)
        draw("Harbour").save("a.png")
        *good, bad = shared.read_all(["a.png"] * 60 + ["gone.png"], return_errors=True)
        assert {each.text for each in good} == {"Harbour"}
        assert isinstance(bad, ImageError) and str(bad).startswith("gone.png: ")
        workers_of()[0].kill()
        with pytest.raises(WorkerError):
            list(shared.read_pages(TIFF))
        assert len(list(shared.read_pages(TIFF))) == len(PAGES)


def test_a_script_needs_no_guard_and_its_workers_die_with_it(tmp_path):
    (script := tmp_path / "script.py").write_text(UNGUARDED)
    (path := tmp_path / "a.tif").write_bytes(TIFF)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, script, path], text=True, **pipes) as child:
        assert [child.stdout.readline(), child.stdout.readline()] == ["once\n", "13\n"]
        workers = workers_of(child.pid)
        child.kill()
        assert child.stdout.read() == ""  # which waits for all that hold the pipe
    assert len(workers) == 2


def test_the_command_prints_the_same_with_any_number_of_processes(run, tmp_path, monkeypatch):
    (path := tmp_path / "a.tif").write_bytes(TIFF)
    forks, fork = [], os.fork
    monkeypatch.setattr(os, "fork", lambda: forks.append(1) or fork())
    alone = run("read", path, "--format", "jsonl", "--threads", 1).out
    assert not forks
    assert run("read", path, "--format", "jsonl", "--processes", 2).out == alone
    assert len(forks) == 2 * (sys.platform == "linux")


@pytest.mark.parametrize("processes", [1, 2])
def test_a_generator_may_reuse_its_file_and_loses_nothing_by_failing(tmp_path, processes):
    texts, read = ["Apple", "Berry"] * 35, []

    def frames():
        for text in texts:
            draw(text).save(tmp_path / "frame.png")
            yield tmp_path / "frame.png"
        raise EOFError

    with Reader(processes=processes) as shared:
        list(shared.read_pages(TIFF))
        with pytest.raises(EOFError):
            read.extend(each.text for each in shared.read_all(frames()))
    assert read == texts


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_reader_works_after_a_close_in_mid_stream_and_in_a_forked_child():
    with Reader(processes=2) as shared:
        next(pages := shared.read_pages(TIFF))
        shared.close()
        assert len(list(pages)) == len(PAGES) - 1
        if not (child := os.fork()):
            signal.alarm(60)
            os._exit(len(list(shared.read_pages(TIFF, pages="1-3"))))
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


def test_a_missing_file_is_missing_whatever_pages_are_asked_for(run):
    assert "No such file" in run("read", "gone.pdf", "--pages", 2).err


def test_the_number_of_processes_is_checked():
    with pytest.raises(OptionError, match="processes"):
        Reader(processes=0)
