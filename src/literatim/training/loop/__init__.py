"""The one training loop, which runs any task."""
