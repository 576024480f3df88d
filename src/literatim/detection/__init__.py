"""Finds the text in whole images, and puts it in reading order."""
