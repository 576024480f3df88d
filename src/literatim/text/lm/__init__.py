"""The language model: all that literatim knows of words."""
