import shutil

import pytest
from support import SANS

from literatim.synth.crops.renderer import Materials
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.families import Fonts


@pytest.fixture(scope="module")
def materials(words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    shutil.copy(SANS, folder)
    return Materials(Fonts.for_training(folder), words, Textures())
