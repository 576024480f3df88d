"""Helpers that know nothing of reading text."""
