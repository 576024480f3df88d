"""Labelled crops on disk, in the layouts that users bring."""
