"""Synthetic crops: strings, fonts and rendering."""
