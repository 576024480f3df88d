"""`Reader`, model folders and decoding."""
