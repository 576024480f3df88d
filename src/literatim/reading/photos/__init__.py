"""Whole photos: finding their text, and putting its readings together."""
