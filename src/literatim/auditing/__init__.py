"""Measures any recogniser's reliance on words, from outside. docs/audit.md explains it."""
