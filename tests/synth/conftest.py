import shutil

import pytest
from support import SANS

from literatim.synth.fonts import Fonts
from literatim.synth.renderer import Materials
from literatim.synth.textures import Textures


@pytest.fixture(scope="module")
def materials(words, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    shutil.copy(SANS, folder)
    return Materials(Fonts.for_training(folder), words, Textures())
