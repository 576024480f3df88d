import random

import numpy as np
import pytest
from support import SANS

from literatim.synth.crops.pairs import matched_sets, render_plain
from literatim.synth.crops.renderer import Materials, Renderer
from literatim.synth.crops.scene import Scene
from literatim.synth.effects.camera import photograph
from literatim.synth.effects.textures import Textures
from literatim.synth.fonts.faces import FontFace
from literatim.synth.fonts.families import Fonts
from literatim.synth.fonts.layout import Spacing, set_row, stack
from literatim.synth.fonts.lettering import DotMatrix, SevenSegment, Stencil
from literatim.synth.strings.general import Strings
from literatim.synth.strings.words import Words
from literatim.text.charset import WESTERN, Charset

FACE = FontFace(SANS, WESTERN)


def crops(materials, count, seed=0, **options):
    renderer = Renderer(materials, seed, **options)
    return [renderer.draw() for _ in range(count)]


def test_the_seed_alone_decides_the_crops(materials):
    one, again, other = (
        [c.pixels.tobytes() for c in crops(materials, 30, seed)] for seed in (1, 1, 2)
    )
    assert one == again
    assert not set(one) & set(other)


def test_every_crop_has_a_box_for_each_character_inside_it(materials):
    drawn = crops(materials, 1500)
    for crop in drawn:
        height, width, _ = crop.pixels.shape
        assert crop.boxes.shape == (len(crop.text), 4)
        assert (crop.boxes >= 0).all()
        assert (crop.boxes[:, :2] <= crop.boxes[:, 2:]).all()
        assert (crop.boxes[:, 2:] <= (width, height)).all()
    assert any(not crop.text for crop in drawn)
    assert any(len(crop.rows) == 2 for crop in drawn)
    assert any(not crop.text.isascii() for crop in drawn)


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("bend", [0, 1.5, -1.5, None])
def test_boxes_hold_the_ink_through_arcs_rows_and_perspective(bend, seed):
    ink = set_row("Hjal 47", FACE, Spacing(tracking=4, bend=bend or 0))
    if bend is None:
        ink = stack(ink, set_row("Wq", FACE, Spacing()), gap=5, align=0.5)
    view = photograph(Scene.around(ink, (9, 9, 9, 9)), random.Random(seed))
    covered = np.zeros_like(view.ink, bool)
    for left, top, right, bottom in view.boxes.round().astype(int):
        covered[max(top - 1, 0) : bottom + 1, max(left - 1, 0) : right + 1] = True
    assert view.ink[covered].sum() > 0.99 * view.ink.sum()
    assert covered.mean() < 0.75


def test_labels_stay_inside_the_charset(materials):
    labels = "".join(c.text for c in crops(materials, 100, charset=Charset("0123456789. ")))
    assert set("0123456789") <= set(labels) <= set("0123456789. ")


def test_with_no_fonts_installed_it_draws_with_those_of_its_dependencies(words, monkeypatch):
    assert set("AéЖ") <= Fonts.for_training().characters
    monkeypatch.setattr("literatim.synth.fonts.families.find_spec", lambda _: None)
    drawn = crops(Materials(Fonts.for_training(), words, Textures()), 400)
    assert all(crop.text.isascii() for crop in drawn)


def test_the_random_ratio_sets_the_share_of_words():
    def share(ratio):
        strings = Strings(Words({"harbour": 1}), ratio, random.Random(0))
        return np.mean(["harbour" in strings.draw().lower() for _ in range(3000)])

    assert [share(0), share(0.5), share(1)] == pytest.approx([0.85, 0.43, 0.02], abs=0.03)


@pytest.mark.parametrize("style", [DotMatrix, Stencil])
def test_machine_lettering_takes_ink_away(style):
    plain, styled = (face.glyph("B").mask for face in (FACE, style(FACE, random.Random(1))))
    assert 0.2 * plain.sum() < styled.sum() < plain.sum()


def test_seven_segment_digits_all_differ():
    face = SevenSegment(random.Random(0))
    assert len({face.glyph(digit).mask.tobytes() for digit in "0123456789"}) == 10
    assert not face.covers("W")


def test_a_near_miss_is_one_letter_off_and_no_word(materials, words):
    for each in matched_sets(materials.fonts, words, 50, seed=0):
        word, miss, noise = (text.lower() for text in each.strings)
        assert word in words
        assert miss not in words
        assert sum(a != b for a, b in zip(word, miss, strict=True)) == 1
        assert len(noise) == len(word)


def test_matched_images_differ_only_where_their_text_does():
    one, other = (render_plain(text, FACE, seed=3, severity=1) for text in ("88888881", "88888887"))
    assert 12 <= len(one) == len(other) <= 19
    assert np.abs(one[0, :16].astype(int) - other[0, :16]).max() <= 4
