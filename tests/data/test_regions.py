import json

import pytest
from support import photo

import literatim
from literatim import DataError, Reader
from literatim.data.layouts import find_datasets, samples_in
from literatim.training.detection.sources import Pages

IMAGE = photo(("Harbour", (40, 40)), ("1,200", (200, 200)))
BOXES = {"Harbour": (46, 44, 172, 72), "1,200": (206, 204, 296, 236)}
CORNERS = {t: [[a, b], [c, b], [c, d], [a, d]] for t, (a, b, c, d) in BOXES.items()}
FLAT = {text: [value for corner in own for value in corner] for text, own in CORNERS.items()}
PADDLE = [{"transcription": text, "points": own} for text, own in CORNERS.items()]


def studio(text, box):
    left, top, right, bottom = (
        100 * edge / side for edge, side in zip(box, IMAGE.size * 2, strict=True)
    )
    place = {"x": left, "y": top, "width": right - left, "height": bottom - top, "rotation": 0}
    common = {"id": text, "original_width": 480, "original_height": 320}
    return [common | {"value": place}, common | {"value": place | {"text": [text]}}]


LAYOUTS = {
    "gt_a.txt": "\ufeff"
    + "".join(f"{','.join(map(str, f))},{t}\r\n" for t, f in FLAT.items())
    + "1,1,9,1,9,9,1,9,###",
    "a.txt": "".join(f'{", ".join(map(str, box))}, "{text}"\n\n' for text, box in BOXES.items()),
    "GT_A.TXT": "Checked in May\nx1;y1;x2;y2;x3;y3;x4;y4;text\n"
    + "".join(f"{';'.join(map(str, f))};{t}\n;;;;;;;;\n" for t, f in FLAT.items()),
    "Label.txt": f"folder/a.png\t{json.dumps(PADDLE)}\n",
    "mmocr.json": json.dumps(
        {
            "data_list": [
                {
                    "img_path": "a.png",
                    "instances": [{"text": t, "polygon": f} for t, f in FLAT.items()],
                }
            ]
        }
    ),
    "studio.json": json.dumps(
        [
            {
                "data": {"ocr": "a.png"},
                "annotations": [{"result": [r for b in BOXES.items() for r in studio(*b)]}],
            }
        ]
    ),
}


@pytest.fixture(params=LAYOUTS)
def labelled(request, tmp_path):
    (folder := tmp_path / "set").mkdir()
    IMAGE.save(folder / "a.png")
    (folder / request.param).write_text(LAYOUTS[request.param], "utf-8", newline="")
    return folder


def test_recognition_gets_the_crops_and_detection_the_whole(reader, labelled):
    crops = list(samples_in([labelled]))
    assert (
        [crop.label for crop in crops] == [reader.read(c.image).text for c in crops] == list(BOXES)
    )
    pooled = literatim.evaluate(labelled, model=reader, detect=True).to_dict()["pooled"]
    assert (pooled["samples"], pooled["words"], pooled["accuracy"]) == (1, 2, 100)


@pytest.mark.parametrize("name", ["out.parquet", "out"])
def test_convert_keeps_whole_images_on_request(run, labelled, name):
    out = labelled.with_name(name)
    assert run("convert", labelled, out, "--whole").status == 0
    [before], [after] = (find_datasets(each)[0].pages() for each in (labelled, out))
    assert (after.regions, after.content()) == (before.regions, before.content())


def test_ppocrlabel_gives_each_region_once(tmp_path):
    IMAGE.save(tmp_path / "a.png")
    (tmp_path / "Label.txt").write_text(LAYOUTS["Label.txt"])
    (tmp_path / "rec_gt.txt").write_text("crop_img/0.png\tHarbour\ncrop_img/1.png\t1,200\n")
    assert [crop.label for crop in samples_in([tmp_path])] == list(BOXES)
    assert [each.path.name for each in find_datasets(tmp_path, whole=True)] == ["Label.txt"]


def test_a_missing_image_fails_each_of_its_regions(reader, tmp_path):
    (tmp_path / "Label.txt").write_text(LAYOUTS["Label.txt"])
    assert len(literatim.evaluate(tmp_path, model=reader).failures) == 2


@pytest.mark.parametrize("points", [[], [[1, 2]], [[1, 2], [3]], [[0, 0], [1e99, 1]], "x"])
def test_a_malformed_region_is_named(tmp_path, points):
    (tmp_path / "Label.txt").write_text(f"a.png\t{json.dumps([PADDLE[0] | {'points': points}])}")
    with pytest.raises(DataError, match=r"Label\.txt:1: expected a region's corners"):
        list(samples_in([tmp_path]))


def test_the_detector_is_fine_tuned_on_whole_images(tmp_path):
    IMAGE.save(tmp_path / "a.png")
    (tmp_path / "Label.txt").write_text(LAYOUTS["Label.txt"])
    run = literatim.train(
        tmp_path / "Label.txt", from_="detector", minutes=0.02, out=tmp_path / "run"
    )
    assert Reader(detector=run.out).read_photo(IMAGE).text == "Harbour\n1,200"


@pytest.mark.parametrize(
    ("line", "corners", "text"),
    [
        ("0,0,9,0,9,5,0,5,1,000,000", 4, "1,000,000"),
        ("0,0,5,1,9,0,9,5,5,6,0,5,Arch", 6, "Arch"),
        ("0,0,5,1,9,0,9,5,5,6,0,5,1950", 6, "1950"),
        ('"0";"0";"9";"0";"9";"5";"0";"5";"a; ""b"""', 4, 'a; "b"'),
    ],
)
def test_an_icdar_outline_has_four_corners_or_six_and_more(tmp_path, line, corners, text):
    IMAGE.save(tmp_path / "a.png")
    (tmp_path / "gt_a.txt").write_text(line)
    [page] = find_datasets(tmp_path)[0].pages()
    assert [(len(region.polygon), region.text) for region in page.regions] == [(corners, text)]


def test_a_garbled_first_region_is_not_taken_for_a_title(tmp_path):
    (tmp_path / "gt_a.txt").write_text("0,0,9,0,9,5,Exit\n0,0,9,0,9,5,0,5,Open")
    with pytest.raises(DataError, match=r"gt_a\.txt:1: expected x1"):
        list(samples_in([tmp_path]))


def test_pages_are_held_out_by_chance_unless_a_validation_set_is_given(tmp_path):
    for name, count in (("train", 60), ("val", 2)):
        (folder := tmp_path / name).mkdir()
        for number in range(count):
            IMAGE.resize((40 + number, 30 + count)).save(folder / f"{number}.png")
            (folder / f"gt_{number}.txt").write_text("0,0,9,0,9,5,0,5,Exit")
    alone, both = (Pages.load(find_datasets(path)) for path in (tmp_path / "train", tmp_path))
    assert len(alone.training[0]) == 60 - len(alone.held_out) < 60
    assert (len(both.training[0]), len(both.held_out)) == (60, 2)
