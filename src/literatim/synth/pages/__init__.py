"""Renders whole images with the places of their lines, for detectors."""
