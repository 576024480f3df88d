"""`Reader`, and the pipeline behind it."""
