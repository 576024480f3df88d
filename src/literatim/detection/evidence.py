"""Weighs what the detector and the recogniser saw of a region, to tell text from its look-alikes."""

from literatim.results import Reading

GLANCE_LEEWAY = 0.1  # of the odds, which a second look may make up
_EVIDENCE = {4: (0.3, 0.8), 2: (0.4, 0.98), 0: (0.5, 1.03)}


def text_odds(reading: Reading, score: float) -> float:
    length = len(reading.text)
    weight, needed = next(pair for least, pair in _EVIDENCE.items() if length >= least)
    if length >= 10 and sum(2 * c.confidence**2 - 1 for c in reading.chars if c.text != " ") > length / 2:
        return 1
    return score + weight * reading.confidence - needed if length else -9
