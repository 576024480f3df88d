"""What light, lens, paper and sensor do to an image."""
