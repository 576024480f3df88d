"""Every layout that users bring gives the same crops and labels."""

import csv
import io
import json

import lmdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from literatim.data.layouts import samples_in
from literatim.errors import DataError

LABELS = ["007", "NA", "null", "1e5", "1,200", '"quoted"', "New York", "café", "=1+1", "a.png"]
LABELS += ["a;b", "C:\\", 'say "hi", then', ""]
ROWS = [(f"crops/word {number}.png", label) for number, label in enumerate(LABELS)]


def lines(form, rows=ROWS):
    return "".join(form.format(*row) + "\n" for row in rows)


def table(rows, **dialect):
    csv.writer(text := io.StringIO(), **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def escaped(label):
    return label.replace("\\", "\\\\").replace('"', '\\"')


HEADED = [("file_name", "text"), *ROWS]
LINE_BY_LINE = {
    "tabs.txt": lines("{}\t{}"),
    "trailing tabs.TSV": lines("{}\t{}\t"),
    "headed.tsv": "Path\tLabel\n" + lines("{}\t{}"),
    "label first.tsv": "label\tpath\n" + lines("{1}\t{0}"),
    "spaces.txt": lines("{} {}"),
    "icdar.txt": lines('{}, "{}"', [(name, escaped(label)) for name, label in ROWS]),
    "easyocr.csv": "filename,words\n" + lines("{},{}"),
    "easyocr, padded.csv": "filename,words,\n" + lines("{},{},"),
    "metadata.csv": table(HEADED),
    "no header.csv": table(ROWS),
    "semicolons.CSV": table(HEADED, delimiter=";"),
    "tabs.csv": table(HEADED, delimiter="\t"),
    "all quoted.csv": table(HEADED, quoting=csv.QUOTE_ALL),
    "reordered.csv": table([("ID", "TEXT", "File_Name"), *((1, b, a) for a, b in ROWS)]),
    "own words.csv": table([("Bild", "Kennzeichen"), *ROWS]),
}
AS_JSON = {
    "labels.json": json.dumps(dict(ROWS), ensure_ascii=False, indent=1),
    "metadata.jsonl": "".join(json.dumps({"file_name": a, "text": b}) + "\n" for a, b in ROWS),
    "mmocr.json": json.dumps(
        {
            "metainfo": {},
            "data_list": [{"img_path": a, "instances": [{"text": b}]} for a, b in ROWS],
        }
    ),
}
SAVED = {
    "clean": lambda text: text,
    "bom and crlf": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "empty rows": lambda text: "\n" + text.replace("\n", "\n\n \n"),
    "no final newline": lambda text: text.removesuffix("\n"),
    "no-break space": lambda text: text.replace("New York", "New\xa0York"),
    "decomposed": lambda text: text.replace("é", "e\u0301"),
}


def read(path, **options):
    return list(samples_in([path], **options))


def assert_reads_as_clean(folder, name, text):
    (folder / name).write_bytes(text.encode())
    assert [(s.image, s.label) for s in read(folder)] == [(folder / a, b) for a, b in ROWS]


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("name", LINE_BY_LINE | AS_JSON)
def test_a_label_file_reads_the_same_however_it_was_saved(tmp_path, name, saved):
    assert_reads_as_clean(tmp_path, name, SAVED[saved]((LINE_BY_LINE | AS_JSON)[name]))


@pytest.mark.parametrize("title", ["Crops of May\n", "Plates, batch 2\n\n", "Plates;;\n;;\n"])
@pytest.mark.parametrize("name", LINE_BY_LINE)
def test_a_title_and_backslashes_change_nothing(tmp_path, name, title):
    assert_reads_as_clean(tmp_path, name, title + LINE_BY_LINE[name].replace("/", "\\"))


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("gt.txt", b"a.png\tok\nb.png\tone\ttwo\n", "gt.txt:2: 3 columns"),
        ("gt.txt", b"a.png\tok\nwhat is this\n", "gt.txt:2: expected"),
        ("gt.txt", b"a.png ok\nwhat is this\n", "gt.txt:2: expected"),
        ("gt.txt", b"a.png\nb.png\n", "lists images, but no labels"),
        ("gt.txt", b"", "no line names an image"),
        ("gt.txt", "a.png\tcafé".encode("cp1252"), "not UTF-8"),
        ("gt.txt", "a.png\tok".encode("utf-16"), "not UTF-8"),
        ("gt.csv", b"file,plate,state\na.png,AB1,NY\n", "could be 'plate', 'state'"),
        ("gt.csv", b'file,text\na.png,"open\nb.png,x\n', "gt.csv:2: .*quotes"),
        ("gt.json", b'{"a.png": "ok", "b.png": null}', "gt.json:2: expected the label"),
        ("gt.jsonl", b'{"file": "a.png", "text": "ok"}\n{"file', "gt.jsonl:2: not valid JSON"),
        ("gt.parquet", b"junk", "not a readable Parquet"),
        ("data.mdb", b"junk" * 4096, "not a readable LMDB"),
    ],
)
def test_an_unclear_file_names_the_line_and_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(DataError, match=cause):
        read(tmp_path / name)


def test_json_numbers_keep_their_spelling_and_doctr_images_are_found(tmp_path):
    (tmp_path / "images").mkdir()
    (tmp_path / "images" / "a.png").touch()
    (tmp_path / "labels.json").write_text('{"a.png": 1.50}')
    assert [(s.image, s.label) for s in read(tmp_path)] == [(tmp_path / "images/a.png", "1.50")]


def test_other_files_in_the_folder_are_passed_over(tmp_path):
    (tmp_path / "README.txt").write_text("Crops from the yard.\n")
    (tmp_path / "info.json").write_text('{"version": 2}')
    assert_reads_as_clean(tmp_path, "gt.txt", LINE_BY_LINE["tabs.txt"])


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


def test_lmdb_counts_from_one_needs_no_lock_and_can_be_read_twice_at_once(tmp_path):
    with lmdb.open(str(tmp_path), lock=False) as store, store.begin(write=True) as writing:
        writing.put(b"num-samples", b"%d" % len(LABELS))
        for number, label in enumerate(LABELS, 1):
            writing.put(b"image-%09d" % number, b"%d" % number)
            writing.put(b"label-%09d" % number, label.encode())
    pairs = zip(samples_in([tmp_path]), samples_in([tmp_path / "data.mdb"]), strict=True)
    assert [(int(a.image), b.label) for a, b in pairs] == list(enumerate(LABELS, 1))
    assert [path.name for path in tmp_path.iterdir()] == ["data.mdb"]


def test_labels_may_stand_beside_their_images(tmp_path):
    for number, label in enumerate(LABELS):
        (tmp_path / f"{number:02}{'.bin' * (number % 2)}.png").touch()
        (tmp_path / f"{number:02}.gt.txt").write_text(f"\ufeff{label}\r\n", "utf-8")
    assert [sample.label for sample in read(tmp_path)] == LABELS
    (tmp_path / "stray.png").touch()
    with pytest.raises(DataError, match=r"has no stray\.gt\.txt"):
        read(tmp_path)


def test_labels_are_taken_from_names_only_on_request(tmp_path):
    for name in ("12_Lube_345.jpg", "3_a_b_7.jpg", "AB123.png"):
        (tmp_path / name).touch()
    assert [s.label for s in read(tmp_path, labels_in_names=True)] == ["Lube", "a_b", "AB123"]
    with pytest.raises(DataError, match="--labels-in-names"):
        read(tmp_path)
