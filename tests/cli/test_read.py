import csv
import io
import json
import sys

import pytest
from support import encoded, striped

pytestmark = pytest.mark.usefixtures("fake")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "in").mkdir()
    striped("one").save("in/a.png")
    striped("two").save("in/c.PNG")


def test_one_file_prints_its_text_alone(run):
    assert vars(run("read", "in/a.png")) == {"status": 0, "out": "one\n", "err": ""}


def test_a_bad_file_fails_the_call_and_the_others_are_still_read(run, tmp_path):
    (tmp_path / "in" / "b.png").touch()
    done = run("read", "in")
    assert done.status == 1
    assert done.out == "in/a.png\tone\nin/c.PNG\ttwo\n"
    assert done.err == "error: in/b.png: the file is empty\n"


def test_json_lines_hold_a_reading_or_an_error_in_order(run, tmp_path):
    (tmp_path / "empty").mkdir()
    lines = run("read", "gone.png", "empty", "in/a.png", "--format", "jsonl").out.splitlines()
    missing, empty, reading = map(json.loads, lines)
    assert missing == {"path": "gone.png", "error": "gone.png: No such file or directory"}
    assert empty == {"path": "empty", "error": "empty: no images in this folder"}
    assert reading["path"] == "in/a.png"
    assert reading["text"] == "one"
    assert reading["literal"] == "one"
    assert reading["chars"][0].keys() == {"text", "confidence", "inferred", "span", "row"}


def test_a_dash_reads_an_image_from_standard_input(run, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(encoded(striped("piped")))))
    assert run("read", "-").out == "piped\n"


@pytest.mark.parametrize(
    ("text", "cell"),
    [("=1+1", "'=1+1"), ("@a", "'@a"), ("-2+3", "'-2+3"), ("-1.50", "-1.50"), ('a,"b', 'a,"b')],
)
def test_csv_keeps_text_as_text(run, text, cell):
    striped(text).save("x.png")
    [row] = csv.DictReader(io.StringIO(run("read", "x.png", "--format", "csv").out))
    assert row["text"] == cell
    assert row["literal"] == cell


def test_a_file_name_cannot_break_the_line_or_steer_the_terminal(run):
    striped("odd").save("in/b\n\x1b[2J.png")
    assert run("read", "in").out.splitlines()[1] == "in/b\\n\\x1b[2J.png\todd"


def test_a_terminal_marks_inferred_characters(run, tmp_path, monkeypatch):
    (tmp_path / "list.txt").write_text("One\n")
    assert run("read", "in/a.png", "--lexicon", "list.txt").out == "One\n"
    monkeypatch.delenv("NO_COLOR", raising=False)
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert run("read", "in/a.png", "--lexicon", "list.txt").out == "\x1b[4;33mO\x1b[0mne\n"


def test_min_confidence_empties_the_text_and_keeps_the_line(run, fake, monkeypatch):
    sure = fake.run
    monkeypatch.setattr(fake, "run", lambda pixels: sure(pixels) * 0.98 + 0.02 / 166)
    assert run("read", "in", "--min-confidence", 0.9).out == "in/a.png\t\nin/c.PNG\t\n"
    flags = "--format", "jsonl", "--alternatives", 2, "--min-confidence"
    low, high = (json.loads(run("read", "in/a.png", *flags, limit).out) for limit in (0.1, 0.9))
    assert low["text"] == "one"
    assert low["accepted"]
    assert len(low["alternatives"]) == 2
    assert high["text"] == ""
    assert not high["accepted"]
    assert high["literal"] == "one"


@pytest.mark.parametrize(
    "flags",
    [
        ("--context", "2"),
        ("--pattern", "("),
        ("--lexicon", "gone.txt"),
        ("--format", "xml"),
        ("--min-confidence", "nan"),
        ("--language", "xx"),
    ],
)
def test_a_wrong_call_exits_with_2_and_prints_no_result(run, flags):
    done = run("read", "in", "--format", "csv", *flags)
    assert done.status == 2
    assert done.out == ""
    assert bool(done.err)
