"""Checks a claimed text against what an image shows."""
