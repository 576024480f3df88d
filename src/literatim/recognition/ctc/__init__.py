"""The recogniser for CTC models."""
