from collections import Counter

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from literatim.data.holdout import Part, part_of
from literatim.data.layouts import find_datasets
from literatim.errors import DataError

LABELS = ["007", "NA", "null", "1e5", "1,200", '"quoted"', "New York", "café", "=1+1", "a.png", ""]
CLEAN = "".join(f"crops/word {number}.png\t{label}\n" for number, label in enumerate(LABELS))


def read(path):
    [dataset] = find_datasets(path)
    return list(dataset)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\n\n\t\n").rstrip(),
        "Crops of May\n\nPath\tLabel\n" + CLEAN,
        CLEAN.replace("\t", " "),
        CLEAN.replace("\n", "\t\n"),
        CLEAN.replace("/", "\\"),
        CLEAN.replace("é", "e\u0301"),
    ],
)
def test_a_text_list_reads_the_same_however_it_was_saved(tmp_path, text):
    (tmp_path / "gt.TXT").write_bytes(text.encode())
    expected = [(tmp_path / "crops" / f"word {n}.png", label) for n, label in enumerate(LABELS)]
    assert [(sample.image, sample.label) for sample in read(tmp_path)] == expected


def test_the_label_may_come_first(tmp_path):
    (tmp_path / "gt.tsv").write_text("label\tpath\nEXIT\ta.png\n")
    assert [(s.image.name, s.label) for s in read(tmp_path)] == [("a.png", "EXIT")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"a.png\tok\nb.png\tone\ttwo\n", "gt.txt:2: 3 columns"),
        (b"a.png,EXIT\n", "gt.txt:1: expected"),
        (b"a.png\tok\nwhat is this\n", "gt.txt:2: expected"),
        (b"", "no line names an image"),
        ("a.png\tcafé".encode("cp1252"), "not UTF-8"),
        ("a.png\tok".encode("utf-16"), "not UTF-8"),
    ],
)
def test_an_unclear_text_list_names_the_line_and_the_cause(tmp_path, content, cause):
    (tmp_path / "gt.txt").write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read(tmp_path)


def test_parquet_takes_bytes_or_paths_and_either_name_for_the_label(tmp_path):
    images = [{"bytes": b"png", "path": "a.png"}, {"bytes": None, "path": "b.png"}]
    pq.write_table(pa.table({"Label": ["007", "x"], "Image": images}), tmp_path / "set.parquet")
    assert [(s.image, s.label) for s in read(tmp_path)] == [
        (b"png", "007"),
        (tmp_path / "b.png", "x"),
    ]


@pytest.mark.parametrize(
    ("columns", "cause"),
    [
        ({"picture": [b""], "text": ["a"]}, "found picture, text"),
        ({"image": [b""], "label": [7]}, "must be strings"),
        ({"image": [b"", b""], "text": ["a", None]}, "set.parquet:2: the label is null"),
    ],
)
def test_wrong_parquet_columns_are_named(tmp_path, columns, cause):
    pq.write_table(pa.table(columns), tmp_path / "set.parquet")
    with pytest.raises(DataError, match=cause):
        read(tmp_path)


def test_held_out_parts_are_small_fixed_and_keep_equal_labels_together():
    parts = Counter(part_of(f"word{number}") for number in range(5000))
    assert [parts[part] / 5000 for part in Part] == pytest.approx([0.86, 0.07, 0.07], abs=0.015)
    # Were the split to move, the bundled model would be validated on what it was trained on.
    assert [part_of(label) for label in ("Salon", "SALON!", "salon")] == [part_of("salon")] * 3
    assert [part_of(label).value for label in ("exit", "salon", "ford")] == [
        "training",
        "validation",
        "calibration",
    ]
