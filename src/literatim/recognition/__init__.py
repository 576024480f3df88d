"""The recognisers: CTC, PARSeq, and those that decode greedily."""
