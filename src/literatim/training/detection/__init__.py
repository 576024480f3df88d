"""The data, loss and validation of detectors."""
