import random
import string

import cv2
import numpy as np
import pytest
from support import SANS

from literatim.synth.crops.mixed import MixedRenderer
from literatim.synth.crops.renderer import Renderer
from literatim.synth.crops.scene import Scene, clip
from literatim.synth.crops.seals import seal
from literatim.synth.crops.whole_plates import registration
from literatim.synth.effects import reshape
from literatim.synth.effects.camera import photograph
from literatim.synth.effects.occlusions import occlude, surround
from literatim.synth.fonts.faces import CAP, FontFace
from literatim.synth.fonts.layout import Spacing, set_row
from literatim.synth.fonts.lettering import DotMatrix, Stencil
from literatim.text.charset import WESTERN, Charset

FACE = FontFace(SANS, WESTERN)


def crops(renderer, count):
    return [renderer.draw() for _ in range(count)]


def images(renderer, count):
    return [crop.pixels.tobytes() for crop in crops(renderer, count)]


def scene_of(text):
    return Scene.around(set_row(text, FACE, Spacing(tracking=3)), (9, 9, 9, 9))


def black_on_white(view):
    return np.dstack([255 - view.ink * 255] * 3).astype(np.uint8)


def test_hard_crops_are_put_among_the_plain_ones_and_change_none(materials):
    plain = images(Renderer(materials, 1), 200)
    assert images(MixedRenderer(materials, 1, 0.5, 0), 200) == plain
    mixed = images(MixedRenderer(materials, 1, 0.5, 0.7), 200)
    assert mixed == images(MixedRenderer(materials, 1, 0.5, 0.7), 200)
    kept = [image for image in mixed if image in plain]
    assert kept == plain[: len(kept)]
    assert len(kept) == pytest.approx(60, abs=15)


def test_every_hard_crop_has_a_box_for_each_character_inside_it(materials):
    for crop in crops(MixedRenderer(materials, 0, 0.5, 1), 1500):
        height, width, _ = crop.pixels.shape
        assert crop.boxes.shape == (len(crop.text), 4)
        assert (crop.boxes >= 0).all()
        assert (crop.boxes[:, 2:] <= (width, height)).all()


def test_hard_labels_keep_to_the_charset_and_the_length(materials):
    renderer = MixedRenderer(materials, 0, 0.5, 1, Charset("0123456789. "), max_length=5)
    labels = [crop.text for crop in crops(renderer, 100)]
    assert set("".join(labels)) <= set("0123456789. ")
    assert max(map(len, labels)) == 5


def test_kerning_tucks_in_only_the_pairs_that_leave_room():
    def saved(text):
        loose, tight = (set_row(text, FACE, Spacing(kerning=k)).mask.shape[1] for k in (0, 1))
        return loose - tight

    assert saved("AV") >= 5
    assert saved("HH") <= 1
    assert saved("47") == 0


@pytest.mark.parametrize("style", [DotMatrix, Stencil])
def test_machine_lettering_can_be_kerned(style):
    face = style(FACE, random.Random(0))
    assert all(0 <= face.slack(letter, letter) <= 7 for letter in string.ascii_letters + "Éçÿ")


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.parametrize("change", [reshape.vary, reshape.wave, reshape.roughen])
def test_reshaped_letters_stay_in_their_boxes(change, seed):
    scene = scene_of("Hjal 47 Wq")
    before = scene.ink.copy()
    change(scene, random.Random(seed))
    assert (scene.ink != before).any()
    covered = np.zeros_like(before, bool)
    for quad in scene.quads.round().astype(int):
        (left, top), (right, bottom) = quad.min(axis=0) - 3, quad.max(axis=0) + 3
        covered[top:bottom, left:right] = True
    assert scene.ink[covered].sum() > 0.97 * scene.ink.sum() > 0.4 * before.sum()


@pytest.mark.parametrize("seed", range(30))
def test_a_hindrance_hides_no_letter(seed):
    rng = random.Random(seed)
    view = photograph(scene_of("HOME84"), rng)
    pixels = occlude(black_on_white(view), view.cap, rng)[:, :, 0]
    for left, top, right, bottom in view.boxes.round().astype(int):
        ink, seen = (plane[top:bottom, left:right] for plane in (view.ink, pixels))
        assert seen[ink < 0.1].mean() > seen[ink > 0.9].mean() + 15


@pytest.mark.parametrize("seed", range(5))
def test_pictures_stay_off_the_letters(materials, seed):
    rng = random.Random(seed)
    view = photograph(scene_of("HOME84"), rng)
    plain = black_on_white(view)
    changed = (surround(plain, view, materials.textures, rng) != plain).any(axis=2)
    assert changed.any()
    assert not changed[view.ink > 0.5].any()


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("text", ["ill", "HOME 84", "BRAUEREI-GASTHOF"])
def test_a_seal_keeps_its_rims_and_its_emblem_off_the_letters(text, seed):
    scene = seal(text, FACE, random.Random(seed))
    assert len(scene.quads) == len(text)
    for character, quad in zip(text, scene.quads, strict=True):
        box = cv2.fillConvexPoly(np.zeros_like(scene.ink), quad.round().astype(np.int32), 1) > 0
        assert not scene.ornament[box].any()
        assert (scene.ink[box].mean() > 40) == (character != " ")


@pytest.mark.parametrize("seed", range(20))
def test_a_clipped_crop_shows_most_of_every_letter(seed):
    scene = scene_of("iHOM")
    clip(scene, random.Random(seed))
    left, top, right, bottom = scene.margins
    assert left == 9
    assert -0.25 * np.ptp(scene.quads[-1, :, 0]) < right
    assert min(top, bottom) > -0.15 * CAP
    assert sum(margin < 0 for margin in scene.margins) == (scene.margins != (9, 9, 9, 9))


def test_a_registration_has_letters_and_digits_in_separate_groups():
    rng = random.Random(0)
    for text in (registration(rng) for _ in range(200)):
        kinds = [character.isdigit() for character in text if character.isalnum()]
        assert 1 <= np.count_nonzero(np.diff(kinds)) <= 2
