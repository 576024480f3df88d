"""Crops of rare characters, gaps and small marks."""

import random
from dataclasses import replace

import numpy as np
import pytest
from support import SANS

from literatim.synth.crops.rare import RareRenderer
from literatim.synth.effects.flat import on_page
from literatim.synth.fonts.faces import CAP, FontFace
from literatim.synth.fonts.layout import Spacing, set_row
from literatim.synth.strings.languages import COVERED, in_case
from literatim.text.charset import EXTENDED, FULL, UNKNOWN, WESTERN, Charset
from literatim.text.lookalikes import analogy, as_read


@pytest.fixture(scope="module")
def draw(materials, languages):
    def crops(charset, count):
        full = replace(materials, languages=languages)
        renderer = RareRenderer(full, "0", 0.5, Charset(charset), 26)
        return [renderer.draw() for _ in range(count)]

    return crops


def test_labels_hold_the_new_characters_and_a_box_for_each(draw):
    crops = draw(FULL, 400)
    written = set("".join(crop.text for crop in crops))
    assert written <= set(FULL)
    assert len(written & set(EXTENDED)) > 30
    assert written >= {UNKNOWN, "_", "₹"}
    for crop in crops:
        assert crop.text == " ".join(crop.text.split())
        assert len(crop.boxes) == len(crop.text)


@pytest.mark.parametrize("cap", [6, 9.5, 14])
def test_print_is_scanned_at_the_size_asked_for(cap):
    ink = set_row("HIH 10", FontFace(SANS, WESTERN), Spacing())
    pixels, boxes = on_page(ink, (CAP / 2,) * 4, cap, random.Random(0))
    left, top, right, bottom = boxes[0]
    assert bottom - top == pytest.approx(cap, abs=0.6)
    assert len(pixels) == pytest.approx(2 * cap, abs=1.5)
    letter = pixels[int(top) : int(bottom) + 1, int(left) : int(right) + 1]
    assert letter.mean() < pixels[0].mean() - 25


def test_a_model_without_the_unknown_class_gets_only_what_it_can_spell(draw):
    assert set("".join(crop.text for crop in draw(WESTERN, 150))) <= set(WESTERN)


def test_a_seed_gives_the_same_crops(draw):
    for one, other in zip(draw(FULL, 30), draw(FULL, 30), strict=True):
        np.testing.assert_array_equal(one.pixels, other.pixels)


@pytest.mark.parametrize("code", [*COVERED, "et", "ga", "mt"])
def test_the_charset_spells_each_covered_language(languages, code):
    words = [in_case(w, case, code) for w in languages[code].weights for case in ("lower", "upper")]
    assert np.mean([bool(Charset(FULL).unknown(word)) for word in words]) < 0.003


@pytest.mark.parametrize(
    ("drawn", "label"),
    [("“it’s”—", '"it\'s"-'), ("Dvořák", "Dvořák"), ("Việt", "Vi�t"), ("РЕКА", "PEKA"), ("Ж", "�")],
)
def test_text_is_labelled_as_it_can_be_read(drawn, label):
    assert as_read(drawn, Charset(FULL)) == label


def test_a_new_letter_starts_from_those_that_it_resembles():
    assert analogy("ć", Charset()) == {"c": 1, "é": 1, "e": -1}
    assert analogy("Ж", Charset(FULL)) == {UNKNOWN: 1}
    assert analogy("Ж", Charset()) == {}
