"""Accuracy, calibration, vocabulary reliance and their intervals."""
