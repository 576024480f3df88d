"""Emissions, and the searches, scores and confidence that turn them into text."""
