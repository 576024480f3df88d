"""Fits a line's ribbon to the cells of its core: straight, gently curved, or on an arc."""

import itertools
import math
from typing import NamedTuple

import numpy as np
from numpy.polynomial import polynomial
from numpy.typing import NDArray

from literatim.imaging.ribbons import Points, Ribbon, axes_of, main_direction

Values = NDArray[np.float64]

# In thicknesses:
_SHORT = 0.8  # a core that is shorter has no direction of its own
_LEVEL = 0.14  # a short core that rises by less is taken to be level
_CURVABLE, _STRAIGHT = 2.2, 0.11  # the least length of a curve, and the least bend
_TAPER = 1.4  # the most that one end is thicker or thinner
_LOOSE_FIT = 0.17  # a straight band's cells are 0.12 from its middle


class Fit(NamedTuple):
    centre: Points
    places: Values  # of the cells along it, from 0 to 1
    spread: float  # of the cells across it, in pixels


def fit_core(
    points: Points, weights: Values, thicknesses: Values, cell: float
) -> tuple[Ribbon, float]:
    """Return the ribbon along the cells, and their spread across it in thicknesses."""
    weights, logs = weights / weights.sum(), np.log(thicknesses)
    thickness = math.exp(weights @ logs)
    fit = _along_axis(points, weights, thickness, cell)
    if fit.spread > _LOOSE_FIT * thickness and len(fit.centre) > 2:
        fit = min(fit, _on_arc(points, weights, thickness), key=lambda each: each.spread)
    sizes: float | Values = thickness
    steps = fit.centre[1:] - fit.centre[:-1]
    if np.hypot(*steps.T).sum() > _CURVABLE * thickness:  # in perspective, one end is thicker
        first, slope = _polynomial(fit.places, logs, weights, 1)
        varying = np.exp(first + slope * np.arange(len(fit.centre)) / len(steps))
        sizes = varying.clip(thickness / _TAPER, thickness * _TAPER)
    return Ribbon.along(fit.centre, sizes), fit.spread / thickness


def _along_axis(points: Points, weights: Values, thickness: float, cell: float) -> Fit:
    middle, direction = weights @ points, main_direction(points, weights)
    length = (np.ptp(points @ direction) + cell) / thickness
    if length < _SHORT or (length < _CURVABLE and abs(direction[1]) * length < _LEVEL):
        direction = np.array((1.0, 0.0))
    axes = axes_of(direction)
    along, across = axes @ (points - middle).T
    start, end = along.min() - cell / 2, along.max() + cell / 2
    places, centre = (along - start) / (end - start), np.array(((start, 0), (end, 0)))
    if length > _CURVABLE:
        curve = _polynomial(places, across, weights, 2 if length < 3 * _CURVABLE else 3)
        bend = polynomial.polyval(places, curve)
        if np.abs(bend).max() > _STRAIGHT * thickness:
            knots, across = np.linspace(0, 1, min(round(2 * length), 24)), across - bend
            centre = np.stack((start + knots * (end - start), polynomial.polyval(knots, curve)), 1)
    return Fit(middle + centre @ axes, places, math.sqrt(weights @ across**2))


def _polynomial(x: Values, y: Values, weights: Values, degree: int) -> Values:
    """Fit by the normal equations. On so few cells, `polyfit` spends its time on checks."""
    powers = np.ones((degree + 1, len(x)))
    for lower, higher in itertools.pairwise(powers):
        np.multiply(lower, x, out=higher)
    weighted = powers * weights
    squares = weighted @ powers.T + 1e-12 * np.eye(degree + 1)
    return np.asarray(np.linalg.solve(squares, weighted @ y), np.float64)


def _on_arc(points: Points, weights: Values, thickness: float) -> Fit:
    """Fit a circle (Kåsa, 1976). The text starts after the widest gap around it."""
    middle = points.mean(axis=0)
    terms = np.column_stack((2 * (points - middle), np.ones(len(points))))
    hub = middle + np.linalg.lstsq(terms, ((points - middle) ** 2).sum(axis=1), rcond=None)[0][:2]
    radii, angles = np.hypot(*(points - hub).T), np.arctan2(*(points - hub).T[::-1])
    around = np.sort(angles)
    start = around[np.diff(around, prepend=around[-1] - 2 * np.pi).argmax()]
    turns, radius = (angles - start) % (2 * np.pi), weights @ radii
    knots = start + np.linspace(
        0, turns.max(), min(int(2 * turns.max() * radius / thickness), 40) + 3
    )
    centre, places = (
        hub + radius * np.stack((np.cos(knots), np.sin(knots)), axis=1),
        turns / turns.max(),
    )
    if np.sin(knots[len(knots) // 2]) > 0:  # along the bottom of a seal, text runs anticlockwise
        centre, places = centre[::-1], 1 - places
    return Fit(centre, places, math.sqrt(weights @ (radii - radius) ** 2))
