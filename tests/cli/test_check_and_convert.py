import json

import pytest
from support import encoded, striped

from literatim.data.layouts import samples_in

LABELS = ["007", " two  spaces", "tab\there", '"quoted"', "café", ""]


@pytest.fixture
def dataset(tmp_path):
    (folder := tmp_path / "set").mkdir()
    for number in range(len(LABELS)):
        striped(str(number)).save(folder / f"{number}.{('png', 'jpg')[number % 2]}")
    names = sorted(path.name for path in folder.iterdir())
    (folder / "labels.json").write_text(json.dumps(dict(zip(names, LABELS, strict=True))))
    return folder


def test_converting_through_every_layout_keeps_order_labels_and_bytes(run, dataset, tmp_path):
    source, expected = dataset, [(s.content(), s.label) for s in samples_in([dataset])]
    for name in ("a.lmdb", "b.parquet", "c"):
        assert run("convert", source, source := tmp_path / name).status == 0
        assert [(s.content(), s.label) for s in samples_in([source])] == expected
    assert [label for _, label in expected] == LABELS
    assert run("convert", dataset, source).status == 2


def test_writing_lmdb_grows_its_map(run, dataset, tmp_path, monkeypatch):
    monkeypatch.setattr("literatim.data.lmdb_set._FIRST_MAP", 4096)
    run("convert", dataset, tmp_path / "a.lmdb")
    assert [sample.label for sample in samples_in([tmp_path / "a.lmdb"])] == LABELS


def test_convert_lists_a_bad_image_and_keeps_the_rest(run, dataset, tmp_path):
    (dataset / "2.png").write_bytes(b"")
    done = run("convert", dataset, tmp_path / "out.parquet")
    assert done.status == 1
    assert "labels.json:3" in done.err
    assert "left out 1" in done.err
    assert len(list(samples_in([tmp_path / "out.parquet"]))) == len(LABELS) - 1


def test_check_finds_what_is_wrong_and_shows_it_as_text(run, fake, tmp_path):
    crops = [("exit", "exit"), ("exit", "exit"), ("stop", "<b>"), ("go", "Жgo"), (None, "gone")]
    for number, (drawn, _) in enumerate(crops[:-1]):
        (tmp_path / f"{number}.png").write_bytes(encoded(striped(drawn)))
    rows = [f"{number}.png\t{label}\n" for number, (_, label) in enumerate(crops)]
    (labels := tmp_path / "gt.txt").write_text("".join(rows), "utf-8")
    (other := tmp_path / "other.txt").write_text(rows[2])
    page = tmp_path / "page.html"
    done = run("check", labels, "--against", other, "--json", "--report", page)
    found = json.loads(done.out)
    assert done.status == 1
    assert found["characters"]["x"] == 2
    assert found["shared_labels"] == 1
    lines = {kind: [f["origin"][-1] for f in each] for kind, each in found["findings"].items()}
    assert lines == {
        "images that the other set has too": ["3"],
        "duplicates": ["2"],
        "labels with characters that the model lacks": ["4"],
        "unreadable images": ["5"],
    }
    assert ("<b>", "stop") in [(each["label"], each["text"]) for each in found["suspects"]]
    html = page.read_text("utf-8")
    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "data:image/" in html
    assert "gt.txt:3: labelled '<b>', read 'stop'" in run("check", labels).out
