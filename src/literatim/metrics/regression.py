"""Logistic regression."""

import numpy as np
from numpy.typing import ArrayLike, NDArray


def logistic_regression(
    features: NDArray[np.float64], truth: ArrayLike, anchor: ArrayLike = 0, pull: float = 0.05
) -> NDArray[np.float64]:
    """Fit by Newton's method, with an L2 penalty that pulls the weights towards `anchor`."""
    weights = np.zeros(features.shape[1])
    for _ in range(30):
        probs = 1 / (1 + np.exp(-features @ weights))
        slope = features.T @ np.subtract(probs, truth) + pull * np.subtract(weights, anchor)
        curvature = (features.T * probs * (1 - probs)) @ features + pull * np.eye(len(weights))
        weights -= 0.7 * np.linalg.solve(curvature, slope)
    return weights
