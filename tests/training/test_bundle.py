"""The bundle for a machine with no network."""

import shutil

from support import CONFIG, SANS

from literatim.synth.fonts.families import find_families
from literatim.training.bundle import pack, unpack
from literatim.training.recipe import Data


def test_what_fonts_share_is_packed_once(tmp_path):
    sizes = []
    for count in (1, 6):
        (family := tmp_path / f"fonts-{count}" / "sans").mkdir(parents=True)
        for number in range(count):
            shutil.copy(SANS, family / f"{number}.ttf")
        bundle = tmp_path / f"{count}.zip"
        pack(Data(fonts=family.parent), CONFIG, bundle, lambda: None)
        sizes.append(bundle.stat().st_size)
    assert sizes[1] - sizes[0] < 2000
    unpacked, *_ = unpack(Data(bundle=bundle), tmp_path / "out")
    assert len(find_families(unpacked.fonts)["sans"]) == 6


def test_given_crops_take_the_place_of_the_packed_ones(crops, tmp_path):
    (fonts := tmp_path / "fonts").mkdir()
    shutil.copy(SANS, fonts)
    pack(Data(real=(crops,), fonts=fonts), CONFIG, bundle := tmp_path / "b.zip", lambda: None)
    given = Data(bundle=bundle, real=(tmp_path / "mine",), leaves_out={"mine": ("case",)})
    unpacked, *_ = unpack(given, tmp_path / "out")
    assert (unpacked.real, unpacked.leaves_out) == (given.real, given.leaves_out)
    assert unpacked.fonts.is_relative_to(tmp_path / "out")
