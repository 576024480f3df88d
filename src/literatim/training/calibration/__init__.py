"""Fits a trained model's confidence, and chooses its default context."""
