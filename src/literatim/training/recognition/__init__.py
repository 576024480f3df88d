"""The data, losses and validation of recognisers."""
