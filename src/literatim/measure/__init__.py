"""Evaluation and its reports."""
