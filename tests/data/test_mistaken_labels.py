"""Files that could be taken for labels, and rows that could be taken for something else."""

import datetime
import json

import openpyxl
import pytest
from support import CONFIG, draw

from literatim.data.dataset import Role, role_of
from literatim.data.holdout import Part
from literatim.data.layouts import samples_in
from literatim.errors import DataError
from literatim.training.recipe import Data
from literatim.training.recognition.sources import real_crops

REGION = {"transcription": "HALT", "points": [[0, 0], [9, 0], [9, 4], [0, 4]]}


def rows(path):
    return [(sample.image.name, sample.label) for sample in samples_in([path])]


def task(value):
    return {"data": {"ocr": "/up/a.png"}, "annotations": [{"result": [{"value": value}]}]}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "file,text\nfirst,A\nb.pgn,B\nc.png,C"),
        ("a.csv", "Signs of May\nTEXT;File\nA;first\nB;b.pgn\nC;c.png"),
        ("a.csv", "x/first,A\nb.pgn,B\nc.png,C"),
        ("a.txt", "x/first A\nb.pgn B\nc.png C"),
        ("a.txt", 'x/first, "A"\nb.pgn, "B"\nc.png, "C"'),
        ("a.json", '{"first": "A", "b.pgn": "B", "c.png": "C"}'),
        (
            "a.jsonl",
            '{"file":"first","text":"A"}\n{"file":"b.pgn","text":"B"}\n{"file":"c.png","text":"C"}',
        ),
    ],
)
def test_leading_rows_with_wrong_paths_are_rows_and_no_title(tmp_path, name, content):
    (tmp_path / name).write_text(content)
    assert rows(tmp_path) == [("first", "A"), ("b.pgn", "B"), ("c.png", "C")]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", 'file,text\na.png,"A\nb.png,B\nc.png,C"', r"a\.csv:2: a quote opens"),
        ("a.xlsx", "no workbook", "not a readable Excel workbook"),
    ],
)
def test_what_is_no_label_of_a_crop_is_refused_by_name(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content)
    with pytest.raises(DataError, match=cause):
        rows(tmp_path)


def test_a_ppocrlabel_folder_gives_its_crops_once(tmp_path):
    (tmp_path / "Label.txt").write_text(f"a.png\t{json.dumps([REGION])}")
    (tmp_path / "fileState.txt").write_text("a.png\t1")
    (tmp_path / "rec_gt.txt").write_text("crop_img/a_0.png\tHALT")
    assert rows(tmp_path) == [("a_0.png", "HALT")]


def test_label_studios_transcriptions_of_whole_crops_are_read(tmp_path):
    (tmp_path / "project.json").write_text(json.dumps([task({"text": ["HALT"]})]))
    assert rows(tmp_path) == [("a.png", "HALT")]


def test_label_studios_open_tasks_are_passed_over_and_its_local_files_found(tmp_path, caplog):
    draw("HALT").save(tmp_path / "a b.png")
    data = {"ocr": "/data/local-files/?d=work/signs/a%20b.png"}
    done = {"data": data, "annotations": [{"result": [{"value": {"text": ["HALT"]}}]}]}
    skipped = {"data": data, "annotations": [{"was_cancelled": True, "result": []}]}
    tasks = [{"data": data, "annotations": []}, done, skipped]
    (tmp_path / "project.json").write_text(json.dumps(tasks))
    assert rows(tmp_path) == [("a b.png", "HALT")]
    assert "passed over 2 of its tasks" in caplog.text


def test_ppocrlabels_placeholders_are_no_labels(tmp_path):
    draw("HALT").save(tmp_path / "a.png")
    corners = [[0, 0], [40, 0], [40, 20], [0, 20]]
    regions = [{"transcription": t, "points": corners} for t in ("TEMPORARY", "待识别", "HALT")]
    (tmp_path / "Label.txt").write_text(f"a.png\t{json.dumps(regions)}")
    (tmp_path / "rec_gt.txt").write_text("b.png\tTEMPORARY\na.png\tHALT")
    for name in ("Label.txt", "rec_gt.txt"):
        assert [each.label for each in samples_in([tmp_path / name])] == ["HALT"]


def test_mjsynths_indices_are_no_labels(tmp_path):
    (tmp_path / "annotation.txt").write_text("./7/3_Lube_451.jpg 451\n./7/4_a_9.jpg 17")
    assert [label for _, label in rows(tmp_path)] == ["Lube", "17"]


@pytest.mark.parametrize("kind", ["csv", "jsonl"])
def test_our_own_output_is_never_labels(run, tmp_path, kind):
    draw("EXIT").save(tmp_path / "a.png")
    (tmp_path / f"out.{kind}").write_text(run("read", tmp_path, "--format", kind).out)
    with pytest.raises(DataError, match="output of literatim"):
        rows(tmp_path)
    (tmp_path / "labels.csv").write_text("a.png,EXIST")
    assert rows(tmp_path) == [("a.png", "EXIST")]


def test_an_image_that_is_listed_twice_counts_once(tmp_path):
    (tmp_path / "a.txt").write_text("a.png\tA\n./a.png\tA\nb.png\tB")
    (tmp_path / "b.json").write_text('{"b.png": "B", "c.png": "C"}')
    assert [label for _, label in rows(tmp_path)] == ["A", "B", "C"]
    (tmp_path / "c.txt").write_text("a.png\tX")
    with pytest.raises(DataError, match=r"another label in .*a\.txt"):
        rows(tmp_path)


def test_a_workbook_reads_as_its_csv_would(tmp_path):
    book = openpyxl.Workbook()
    cells = [("007", "@"), (7, "000"), (1.5, "0.00"), (1200, "#,##0"), (12, "General")]
    cells += [('say "hi", then', "@"), (None, "General")]
    for row in (["Crops of May"], [], ["Text", "File"]):
        book.active.append(row)
    for number, (value, form) in enumerate(cells):
        book.active.append([value, f"{number}.png"])
        book.active.cell(book.active.max_row, 1).number_format = form
    book.create_sheet("Notes").append(["Taken in the yard"])
    book.save(tmp_path / "labels.xlsx")
    labels = [label for _, label in rows(tmp_path)]
    assert labels == ["007", "007", "1.50", "1,200", "12", 'say "hi", then', ""]
    book.active.append([datetime.date(2020, 1, 2), "date.png"])
    book.save(tmp_path / "labels.xlsx")
    with pytest.raises(DataError, match=":11: the label is stored as a date"):
        rows(tmp_path)


@pytest.mark.parametrize(
    ("name", "role"),
    [
        *((name, Role.TEST) for name in ("test.txt", "rec_gt_test.txt", "TestSet/gt.txt")),
        *((name, Role.TEST) for name in ("data/test-00000-of-00001.parquet", "IC15TEST/a.csv")),
        *((name, Role.VALIDATION) for name in ("val.jsonl", "valid/gt.txt", "train/dev.txt")),
        *((name, Role.TRAINING) for name in ("contest.txt", "test/train.txt", "valves/gt.txt")),
    ],
)
def test_a_name_gives_a_dataset_its_role(tmp_path, name, role):
    assert role_of(tmp_path / name, tmp_path) is role


def test_a_test_part_is_never_trained_on_and_a_validation_part_validates(tmp_path):
    for label in "ABCD":
        draw(label).save(tmp_path / f"{label}.png")
    draw("D").save(tmp_path / "copy.png")
    parts = {"all": "ABCD", "train": "AB", "val": "C", "test": "D"}
    for part, labels in parts.items():
        (tmp_path / f"{part}.txt").write_text("".join(f"{c}.png\t{c}\n" for c in labels))
    (tmp_path / "more.txt").write_text("copy.png\tD")
    real = real_crops(Data(real=(tmp_path,)), CONFIG)
    assert sorted(crop.label for crop in real.parts[Part.TRAINING]) == ["A", "B"]
    assert [crop.label for crop in real.parts[Part.VALIDATION]] == ["C"]
    assert f"for training: {tmp_path / 'train.txt'}" in real.describe()
    with pytest.raises(DataError, match="named as a test set"):
        real_crops(Data(real=(tmp_path / "test.txt",)), CONFIG)
