"""Verifies a claimed text, and finds a pattern, in a page."""
