"""Reads one text from several crops of it, such as the frames of a video."""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from literatim.decoding.candidates import Candidates, by_sight
from literatim.decoding.decoder import CtcDecoder
from literatim.decoding.pooling import as_probs, pooled, with_listed
from literatim.recognition.crops import RecognisedCrop, Score
from literatim.results import Alternative, Reading
from literatim.text.charset import UNKNOWN

MIN_LOG_PROB = -12.0  # of a frame's log-probabilities, so that one of something else has no veto
MAX_FRAMES = 1000
_MAX_TEXTS = 64
_CLEAR = 0.5  # the confidence of a frame that may contradict the others
_CONTRADICTED = -4.0  # the log-probability that it gives their text


def fuse_frames(decoder: CtcDecoder, frames: Sequence[RecognisedCrop], score: Score) -> Reading:
    """Choose the text with the highest mean log-probability.

    A mean, and no sum: frames of one scene share their faults, so more of them is no proof.
    """
    showing = _distinct([frame for frame in frames if frame.reading.literal]) or frames[:1]
    if len(showing) == 1:
        return showing[0].reading
    support: dict[str, float] = {}
    for text, prob in (each for frame in showing for each in frame.probs.items()):
        support[text] = support.get(text, 0) + prob
    allowed = sorted(filter(None, support), key=lambda text: -support[text])[:_MAX_TEXTS]
    literals = [frame.reading.literal for frame in showing]
    free = (t for frame in showing[:_MAX_TEXTS] for t in by_sight(frame.views).probs if t)
    texts = list(
        dict.fromkeys([*allowed, *literals[:_MAX_TEXTS], *itertools.islice(free, _MAX_TEXTS)])
    )
    scores = np.fmax([with_listed(score(f, texts), texts, f.probs) for f in showing], MIN_LOG_PROB)
    # A frame in which little can be seen prefers short texts, and must not outvote a clear one.
    trust = np.sqrt([frame.reading.confidence + 1e-3 for frame in showing])
    leader = int(pooled(scores, trust, MIN_LOG_PROB).argmax())
    if not allowed:
        return showing[int(scores[:, leader].argmax())].reading
    # Only the frames that may show the leading text count. The others show something else.
    agrees = scores[:, leader] > MIN_LOG_PROB
    agrees |= not agrees.any()
    shares = as_probs(scores[agrees], trust[agrees], MIN_LOG_PROB).tolist()
    probs = dict(zip(allowed, shares, strict=False))
    candidates = Candidates(texts[leader], probs, is_fused=True)
    best = decoder.ranked(candidates)
    clearest = showing[int(scores[:, texts.index(best.text)].argmax())]
    own = clearest.reading
    is_unknown = clearest.views[0].charset.unknown(best.text) or UNKNOWN in best.text
    reading = own if is_unknown else decoder.read(clearest.views, candidates, best.text == own.text)
    for_best = scores[:, texts.index(best.text)]
    reading = _with_rivals(reading, [frame.reading for frame in showing], for_best.tolist())
    models = tuple(dict.fromkeys(name for frame in showing for name in frame.reading.models))
    return replace(reading, rotation=own.rotation, models=models)


def _with_rivals(reading: Reading, frames: Sequence[Reading], scores: Sequence[float]) -> Reading:
    """Share the confidence with the texts of clear frames that contradict a reading."""
    rivals, agreeing = defaultdict[str, float](float), 0.0
    for frame, score in zip(frames, scores, strict=True):
        if frame.confidence > _CLEAR and frame.text != reading.text and score < _CONTRADICTED:
            rivals[frame.text] += frame.confidence
        else:
            agreeing += frame.confidence if frame.text == reading.text else math.exp(score)
    if not (rivals and reading.text):
        return reading
    total = agreeing + sum(rivals.values())
    others = {each.text: each.confidence * agreeing / total for each in reading.alternatives}
    others |= {text: share / total for text, share in rivals.items()}
    ranked = sorted(others, key=lambda text: -others[text])
    return replace(
        reading,
        confidence=reading.confidence * agreeing / total,
        alternatives=tuple(Alternative(text, others[text]) for text in ranked),
    )


def _distinct(frames: Sequence[RecognisedCrop]) -> list[RecognisedCrop]:
    return list({frame.views[0].probs.tobytes(): frame for frame in frames}.values())
