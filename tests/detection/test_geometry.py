import math

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from PIL import Image

from literatim.detection.cores import END_INSET, STRIDE, UNIT_THICKNESS
from literatim.detection.fitting import fit_core
from literatim.imaging.morphology import closed, component_boxes, components
from literatim.imaging.preprocessing import Preprocessing
from literatim.imaging.ribbons import Ribbon
from literatim.nets.detector import DetectorNetwork, DetectorSettings
from literatim.training.detection.patches import maps_of


@given(arrays(bool, array_shapes(min_dims=2, max_dims=2, max_side=12)))
def test_components_are_those_of_opencv(mask):
    stats = cv2.connectedComponentsWithStats(mask.astype(np.uint8), connectivity=4)[2][1:]
    stats[:, 2:4] += stats[:, :2]
    assert sorted(component_boxes(mask).tolist()) == sorted(stats.tolist())
    count, labels = cv2.connectedComponents(mask.astype(np.uint8), connectivity=4)
    expected = [np.argwhere(labels == n)[:, ::-1].tolist() for n in range(1, count)]
    assert sorted(cells.tolist() for cells in components(mask)) == sorted(expected)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=14)), st.integers(1, 5))
def test_closing_is_that_of_opencv(grey, reach):
    square = np.ones((2 * reach + 1,) * 2, np.uint8)
    np.testing.assert_array_equal(
        closed(grey, reach), cv2.morphologyEx(grey, cv2.MORPH_CLOSE, square)
    )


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
