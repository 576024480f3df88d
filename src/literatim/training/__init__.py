"""Objectives, the trainer, recipes and export."""
