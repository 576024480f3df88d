"""Fonts and their glyphs, and how those are set in rows."""
