"""Charsets, normalisation, scoring, word priors and patterns."""
