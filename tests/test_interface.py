"""The Python interface does what the commands do."""

import inspect
import io
import json
import logging
import multiprocessing
import pickle
import re
from pathlib import Path

import pytest
import typer
from support import draw, encoded, photo

import literatim
from literatim import ImageError, OptionError, Reader
from literatim.cli import app
from literatim.options import DEFAULTS
from literatim.serve.app import build_app


@pytest.fixture
def crops(tmp_path):
    for text in ("EXIT", "Quay", "1958"):
        draw(text).save(tmp_path / f"{text}.png")
    (tmp_path / "gt.txt").write_text("EXIT.png\tEXIT\nQuay.png\tQuay\n1958.png\t1959\ngone.png\tx")
    return tmp_path


def test_every_option_is_a_keyword_a_flag_and_a_field_with_its_default_and_help(reader):
    flags = {each.name: each for each in typer.main.get_command(app).commands["read"].params}
    schemas = build_app(reader, 0, False).openapi()["components"]["schemas"]
    fields = next(each for name, each in schemas.items() if name.startswith("Body_read"))[
        "properties"
    ]
    for name, default in DEFAULTS.items():
        for method in (reader.read, reader.read_all, reader.read_photo, reader.read_frames):
            assert inspect.signature(method).parameters[name].default == default
            assert f"{name}: {flags[name].help[:20]}" in method.__doc__
        assert flags[name].default == fields[name].get("default") == default
        assert fields[name]["description"] == flags[name].help


def test_a_mistyped_keyword_is_refused(reader):
    with pytest.raises(TypeError, match="'patern'"):
        reader.read(draw("A"), patern="A")


def test_a_reading_and_a_photo_as_dicts_are_the_commands_json(run, reader, detector, tmp_path):
    draw("Quay 7").save(crop := tmp_path / "crop.png")
    printed = json.loads(run("read", crop, "--format", "jsonl", "--alternatives", 2).out)
    assert printed == {"path": str(crop)} | reader.read(crop, alternatives=2).to_dict()
    photo(("Gate 47", (60, 200))).save(whole := tmp_path / "photo.png")
    printed = json.loads(
        run("read", whole, "--format", "jsonl", "--detect", "--detector", detector).out
    )
    assert printed == {"path": str(whole)} | Reader(detector=detector).read_photo(whole).to_dict()


def test_evaluate_returns_the_commands_json_and_logs_its_failures(run, crops, caplog, capsys):
    with caplog.at_level(logging.INFO, "literatim"):
        evaluation = literatim.evaluate(crops, charset=94, context=0, min_confidence=0.5)
    assert capsys.readouterr().out == ""
    assert "gone.png: No such file" in caplog.text
    assert evaluation.accuracy == pytest.approx(200 / 3)
    flags = ("--charset", 94, "--context", 0, "--min-confidence", 0.5, "--json")
    assert evaluation.to_dict() == json.loads(run("eval", crops, *flags).out)


def test_audit_takes_readers_and_functions_and_returns_the_commands_json(run, reader):
    def stubborn(image):
        return "always"

    ours, other = literatim.audit([reader, stubborn], sets=4).to_dict()["subjects"]
    assert [ours] == json.loads(run("audit", "--sets", 4, "--json").out)["subjects"]
    assert other["name"] == "stubborn"
    assert other["overall"]["words"]["value"] == 0


def test_an_open_binary_file_is_read_and_a_text_one_is_refused(reader, crops):
    with (crops / "EXIT.png").open("rb") as file:
        assert reader.read(file).text == "EXIT"
    assert [each.text for each in reader.read_all([io.BytesIO(encoded(draw("on")))])] == ["on"]
    with (crops / "gt.txt").open() as file, pytest.raises(ImageError, match=r"gt\.txt: .*binary"):
        reader.read(file)
    with pytest.raises(OptionError, match="use read for one"):
        reader.read_all(io.BytesIO())


def test_a_compiled_pattern_keeps_its_flags(reader):
    pattern = re.compile("e x i t  # a comment", re.IGNORECASE | re.VERBOSE)
    assert reader.read(draw("EXIT"), pattern=pattern).text == "EXIT"


def test_a_reader_can_be_pickled_for_a_pool(reader, crops):
    paths = sorted(crops.glob("*.png"))
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.map(reader.read, paths) == list(reader.read_all(paths))
    assert len(pickle.dumps(reader)) < 1000


def test_the_reference_names_all_that_is_exported():
    reference = (Path(__file__).parent.parent / "docs" / "api.md").read_text()
    names = [*literatim.__all__, *literatim._ON_DEMAND, *DEFAULTS]
    assert [name for name in names if not re.search(rf"`{name}\b", reference)] == []
