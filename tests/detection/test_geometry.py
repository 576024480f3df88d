import math

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from literatim import Reading
from literatim.detection.cores import END_INSET, STRIDE, UNIT_THICKNESS
from literatim.detection.fitting import fit_core
from literatim.imaging.morphology import components
from literatim.imaging.preprocessing import Preprocessing
from literatim.imaging.ribbons import Ribbon
from literatim.nets.detector import DetectorNetwork, DetectorSettings
from literatim.page.layout import arrange
from literatim.page.pieces import Piece
from literatim.page.vertical import as_table_cells
from literatim.recognition.crops import RecognisedCrop
from literatim.training.detection.patches import maps_of

PROSE = "the quick brown fox jumps"


def piece(text, left, top, width, slant=0.0):
    turn = ((math.cos(slant), -math.sin(slant), 0), (math.sin(slant), math.cos(slant), 0))
    ribbon = Ribbon.of_box(left, top, left + width, top + 20).mapped(turn)
    return along(ribbon, text)


def along(ribbon, text, is_stacked=False):
    crop = RecognisedCrop(Reading(text, 1, text, ()), {}, (), (1, 1), (0, 0, 1, 1))
    return Piece(crop, ribbon, (1000, 1000), is_stacked)


def texts(pieces):
    return [
        " ".join(each.reading.text for each in line)
        for block in arrange(pieces)
        for line in block.lines
    ]


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_components_are_those_of_opencv(mask):
    count, labels = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    expected = [np.argwhere(labels == n)[:, ::-1].tolist() for n in range(1, count)]
    assert sorted(cells.tolist() for cells in components(mask)) == sorted(expected)


@pytest.mark.parametrize("turn", [0.01, 1, -2.5, 4])
def test_a_line_comes_back_from_the_maps_that_it_is_trained_on(turn):
    angles = np.linspace(-turn / 2, turn / 2, 20)
    arc = 130 / turn * np.stack((np.sin(angles), -np.cos(angles)), axis=1)
    line = Ribbon.along(arc - arc.mean(axis=0) + 80, 14)
    cores, thickness, _ = maps_of([line], []).astype(float)
    [cells] = components(cores > 0.4)
    at = tuple(cells.T[::-1])
    sizes = UNIT_THICKNESS * np.exp(thickness[at])
    found = fit_core((cells + 0.5) * STRIDE, cores[at], sizes, STRIDE)[0].grown(END_INSET, 0)
    assert found.thickness == pytest.approx(14, abs=0.3)
    for share in (0, 0.3, 1):
        places = (each.part(share, 0, share, 1).centre[0] for each in (found, line))
        assert math.dist(*places) < 3.5


def test_a_cut_beyond_the_edge_repeats_the_edge():
    cut = Ribbon.of_box(-9, -9, 30, 12).cut_from(Image.new("RGB", (10, 10), "white"))
    assert (cut.size, cut.getextrema()[0]) == ((39, 21), (255, 255))


@given(st.permutations(range(6)), st.floats(-3.1, 3.1))
def test_rows_follow_the_slant(order, slant):
    pieces = [piece(str(n), 200 * (n % 3), 30 * (n // 3) - n, 80, slant) for n in order]
    assert texts(pieces) == ["0 1 2", "3 4 5"]


def test_columns_of_prose_are_read_one_after_the_other():
    title, foot = piece(f"title {PROSE}", 0, 0, 500), piece(f"foot {PROSE}", 0, 150, 500)
    body = [piece(f"{n} {PROSE}", 270 * (n // 4), 40 + 22 * (n % 4), 240) for n in range(7)]
    assert [t.split()[0] for t in texts([foot, *body[::-1], title])] == [
        "title",
        *"0123456",
        "foot",
    ]


def test_an_item_shares_a_line_with_its_price():
    rows = [(piece(PROSE, 0, 22 * n, 240), piece(f"{n}.50", 400, 22 * n, 50)) for n in range(6)]
    assert texts([each for row in rows for each in row]) == [f"{PROSE} {n}.50" for n in range(6)]


def test_a_column_of_digits_beside_as_many_rows_is_part_of_a_table():
    down = Ribbon.along(np.array(((300.0, 0), (300, 80))), 20)
    column = along(down, "578", is_stacked=True)
    rows = [piece("item", 0, 30 * n, 90) for n in range(3)]
    cells = as_table_cells(column, [column, *rows])
    assert [cell.centre.mean(axis=0).tolist() for cell in cells] == [[300, y] for y in (10, 40, 70)]
    assert as_table_cells(column, [column, *rows[:1]]) == []


def test_the_exported_detector_computes_what_was_trained():
    torch.manual_seed(0)
    network = DetectorNetwork(DetectorSettings(), Preprocessing(), 1)
    torch.nn.init.normal_(network.head.weight)
    pixels = torch.randint(256, (2, 64, 96, 3), dtype=torch.uint8)
    for _ in range(20):  # moves the statistics that are folded in
        network(pixels // 2)
    torch.testing.assert_close(
        network.for_export()(pixels), network.eval()(pixels), atol=1e-4, rtol=0
    )
