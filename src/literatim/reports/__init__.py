"""Fills in the pages that commands write."""
