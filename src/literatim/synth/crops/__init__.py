"""Renders labelled crops, for recognisers."""
