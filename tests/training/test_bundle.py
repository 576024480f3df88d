"""The bundle for a machine with no network."""

import shutil

from support import CONFIG, SANS

from literatim.synth.fonts import find_families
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
