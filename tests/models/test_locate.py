import shutil

import pytest

from literatim.models.config import BUNDLED, BUNDLED_DETECTOR
from literatim.models.locate import model_folder
from literatim.training.recipe import load_recipe
from literatim.training.start import starting_model

NAMED = pytest.mark.parametrize(
    ("name", "bundled"), [("literatim", BUNDLED), ("detector", BUNDLED_DETECTOR)]
)


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@NAMED
def test_a_bundled_model_has_a_name_though_a_plain_folder_shares_it(tmp_path, name, bundled):
    (tmp_path / name).mkdir()
    assert model_folder(name) == bundled


@NAMED
def test_a_users_model_of_that_name_wins(tmp_path, name, bundled):
    own = shutil.copytree(bundled, tmp_path / name)
    assert model_folder(name).resolve() == own
    assert starting_model(load_recipe("fine-tune").starting_from(name)) == own


@NAMED
def test_a_run_whose_output_takes_the_name_keeps_its_start(tmp_path, name, bundled):
    recipe = load_recipe("fine-tune").starting_from(name)
    shutil.copytree(bundled, tmp_path / name)
    assert starting_model(recipe) == bundled
