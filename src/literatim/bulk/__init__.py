"""Reads millions of crops on Ray Data."""
