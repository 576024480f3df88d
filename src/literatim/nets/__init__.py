"""Networks, as PyTorch modules that know nothing of their training."""
