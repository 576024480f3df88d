"""Reading with a CTC network: sight first, then word knowledge and constraints."""
