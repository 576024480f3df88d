"""Recipes that extend others, and their keys for single datasets."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from support import CONFIG, labelled_folder

import literatim.training
from literatim import DataError, OptionError
from literatim.data.holdout import Part
from literatim.training.recipe import Data, load_recipe
from literatim.training.recognition.sources import load_sources, real_crops
from literatim.training.recognition.stream import Stream
from literatim.training.recognition.validation import held_out_by_dataset

BUILT_IN = sorted((Path(literatim.training.__file__).parent / "recipes").glob("*.toml"))


@pytest.mark.parametrize("name", [path.stem for path in BUILT_IN])
def test_a_recipe_that_only_extends_another_equals_it(name, tmp_path):
    (tmp_path / "mine.toml").write_text(f'extends = "{name}"')
    assert load_recipe(tmp_path / "mine.toml") == load_recipe(name)


def test_tables_merge_and_each_path_starts_at_its_own_recipe(tmp_path):
    (tmp_path / "base").mkdir()
    base = 'extends = "default-long"\n[data]\nfonts = "type"\nleaves_out.a = ["case"]'
    (tmp_path / "base" / "base.toml").write_text(base)
    own = 'extends = "base/base.toml"\nschedule.samples = 9\n[data]\nwords = "list.txt"'
    (tmp_path / "mine.toml").write_text(own)
    recipe, long = load_recipe(tmp_path / "mine.toml"), load_recipe("default-long")
    assert recipe.schedule == replace(long.schedule, minutes=None, samples=9)
    assert (recipe.data.fonts, recipe.data.words) == (tmp_path / "base/type", tmp_path / "list.txt")
    assert recipe.data.leaves_out == long.data.leaves_out | {"a": ("case",)}


@pytest.mark.parametrize(
    ("value", "message"),
    [('"mine.toml"', "leads back"), ('"nothing"', "no such recipe"), ("[1]", "one recipe")],
)
def test_a_wrong_base_is_refused(tmp_path, value, message):
    (tmp_path / "mine.toml").write_text(f"extends = {value}")
    with pytest.raises(OptionError, match=message):
        load_recipe(tmp_path / "mine.toml")


def test_a_label_that_corrects_the_image_is_left_out_where_labels_are_checked(tmp_path):
    folder = labelled_folder(tmp_path / "typed", ["recieve", "seperate", "letter", "Total 12"])
    labels = folder / "labels.txt"
    corrected = labels.read_text().replace("recieve", "receive").replace("seperate", "separate")
    labels.write_text(corrected.replace("Total 12", "Total: 12"))
    real = real_crops(Data(real=(folder,), check_labels=("typed",)), CONFIG)
    assert {crop.label for part in Part for crop in real.parts[part]} == {"letter", "Total: 12"}
    assert "left out 2 crops" in "\n".join(real.describe())
    assert len(real_crops(Data(real=(folder,)), CONFIG)) == 4


def test_only_a_recipe_that_says_so_may_name_an_absent_dataset(crops):
    with pytest.raises(DataError, match=r"data\.gentle names 'logos'"):
        real_crops(Data(real=(crops,), gentle=("logos",)), CONFIG)
    assert len(real_crops(replace(load_recipe("default-long").data, real=(crops,)), CONFIG)) == 10


def test_a_gentle_dataset_is_seldom_distorted_hard(tmp_path, monkeypatch):
    folders = tuple(labelled_folder(tmp_path / name, [name]) for name in ("logos", "signs"))
    data = Data(real=folders, real_share=1, hard_share=1, gentle=("logos",))
    # A hard crop comes out black, and any other white.
    monkeypatch.setattr(
        "literatim.training.recognition.stream.augment",
        lambda p, _, __, hard: p * 0 + 255 * (not hard),
    )
    examples = Stream(load_sources(data, CONFIG), CONFIG, data, 8, "0").examples()
    drawn = (next(examples) for _ in range(400))
    hard = Counter(label.text for pixels, label in drawn if not pixels.any())
    assert hard["signs"] == 200
    assert 30 < hard["logos"] < 70


def test_each_dataset_is_watched_apart(tmp_path, monkeypatch):
    monkeypatch.setattr("literatim.training.recognition.validation._ENOUGH_TO_WATCH", 2)
    folders = tuple(
        labelled_folder(tmp_path / name, [f"{name}{n}" for n in range(80)]) for name in "ab"
    )
    watched = held_out_by_dataset(load_sources(Data(real=folders), CONFIG))
    assert {name: {crop.label[0] for crop in own} for name, own in watched.items()} == {
        "a": {"a"},
        "b": {"b"},
    }
