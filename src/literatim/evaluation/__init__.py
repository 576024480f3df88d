"""Scores models on labelled crops, and checks datasets."""
