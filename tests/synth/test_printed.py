"""Pieces of pages, with the marks of documents."""

import random
import re
from dataclasses import replace

import numpy as np
import pytest
from support import SANS

from literatim.synth.crops import print_marks
from literatim.synth.crops.printed import STRUCK_DOUBT, PrintRenderer
from literatim.synth.crops.scene import Scene
from literatim.synth.fonts.faces import CAP, FontFace
from literatim.synth.fonts.layout import Spacing, set_row
from literatim.synth.fonts.mark_glyphs import WithMarks
from literatim.text.charset import FULL, MARKS, UNKNOWN, WESTERN, Charset
from literatim.text.lookalikes import analogy, as_read

FACE = FontFace(SANS, WESTERN)


@pytest.fixture(scope="module")
def renderer(materials, languages):
    full = replace(materials, languages=languages)
    return lambda charset=FULL: PrintRenderer(full, "0", 0.5, Charset(charset), 26)


def labels(renderer, kind, count=150):
    draw = renderer.kinds[kind][1]
    return [crop.text for _ in range(count) if (crop := draw())]


def test_every_mark_is_drawn_and_each_character_has_a_box_in_its_crop(renderer):
    printed = renderer()
    crops = [printed.draw() for _ in range(800)]
    assert set(MARKS) <= set("".join(crop.text for crop in crops)) <= set(FULL)
    for crop in crops:
        assert crop.text == " ".join(crop.text.split())
        assert len(crop.boxes) == len(crop.text)
        assert ((crop.boxes >= 0) & (crop.boxes <= crop.pixels.shape[1::-1] * 2)).all()


def test_a_model_gets_only_what_it_can_spell(renderer):
    printed = renderer(WESTERN)
    assert set("".join(printed.draw().text for _ in range(300))) <= set(WESTERN)


def test_a_seed_gives_the_same_crops(renderer):
    one, other = renderer(), renderer()
    for _ in range(60):
        np.testing.assert_array_equal(one.draw().pixels, other.draw().pixels)


@pytest.mark.parametrize("seed", range(5))
def test_a_raised_digit_is_smaller_and_stands_above_the_baseline(seed):
    face = WithMarks(FACE, random.Random(seed))
    raised, plain = face.glyph("⁷"), face.glyph("7")
    assert len(raised.mask) < 0.8 * len(plain.mask)
    assert raised.top + len(raised.mask) < -0.2 * CAP


def test_a_leader_is_a_space_and_an_ellipsis_is_text(renderer):
    ink = print_marks.with_leader("Ab", "12", FACE, random.Random(0))
    assert len(ink.quads) == len("Ab 12")
    assert ink.mask[:, int(ink.quads[1, 1, 0]) : int(ink.quads[3, 0, 0])].any()
    runs = {len(run) for run in re.findall(r"\.+", " ".join(labels(renderer(), "leaders")))}
    assert 3 in runs
    assert max(runs) < print_marks.MIN_LEADER


def test_a_hidden_character_leaves_no_trace_and_is_labelled_unknown(renderer):
    def hidden(text):
        ink = set_row(text, FACE, Spacing())
        scene = Scene.around(ink, (4, 4, 4, 4))
        print_marks.hide(scene, 1, ink.baseline, random.Random(1))
        left, right = ink.quads[1, :2, 0].astype(int) + scene.box[0]
        return scene.ink[:, left:right], scene.ornament[:, left:right]

    ink, blot = hidden("H8H")
    assert not ink.any()
    assert (blot > 127).sum() > 0.6 * CAP * blot.shape[1]
    assert {label.count(UNKNOWN) for label in labels(renderer(), "hidden")} == {1}


def test_some_struck_out_characters_are_labelled_unknown_and_most_as_they_are(renderer):
    written = "".join(labels(renderer(), "struck", 300)).replace(" ", "")
    assert 0.4 * STRUCK_DOUBT < written.count(UNKNOWN) / len(written) < STRUCK_DOUBT


def test_passport_lines_have_long_runs_of_fillers(renderer):
    lines = labels(renderer(), "passports")
    assert all(re.fullmatch("[A-Z0-9<]+", line) for line in lines)
    assert any("<" * 10 in line for line in lines)


def test_any_bullet_or_box_is_read_as_the_one_of_its_kind():
    assert as_read("▪ ◦ ► □ ☒", Charset(FULL)) == "• • • ☐ ☑"
    assert all(analogy(mark, Charset(FULL.removesuffix(MARKS))) for mark in MARKS)
