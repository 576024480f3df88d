"""Reading with PARSeq, or with any encoder under its decoder."""
