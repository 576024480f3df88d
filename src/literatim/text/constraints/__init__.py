"""Patterns and lexicons, as automata."""
