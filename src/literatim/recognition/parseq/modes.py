"""PARSeq's ways to decode. They drive the ONNX graphs and the PyTorch module alike."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels

END = 0  # [E]. [B] is the first token after the classes.
Floats = NDArray[np.float32]


class Question(NamedTuple):
    """The arguments of `TwoStreamDecoder.forward`, which gives their shapes."""

    tokens: NDArray[np.int64]
    slots: NDArray[np.int64]
    asked: NDArray[np.int64]
    query_sees: NDArray[np.bool_]
    context_sees: NDArray[np.bool_]


class Answer(NamedTuple):
    logits: Floats  # (batch, positions, classes)
    places: Floats  # (batch, positions): from 0 at the left edge to 1 at the right
    past: Any = None  # the context's keys and values so far


class Steps(Protocol):
    @property
    def classes(self) -> int: ...

    @property
    def max_length(self) -> int: ...

    def see(self, pixels: Pixels) -> Any:
        """The images' keys and values."""

    def ask(self, image: Any, question: Question, past: Any = None) -> Answer: ...


def next_character(steps: Steps, image: Any, last: NDArray[np.int64], at: int, past: Any) -> Answer:
    """One query. Of its context, only the token before it is new; the rest is in `past`."""
    sees, here = np.ones((len(last), 1, at + 1), bool), np.array([at], np.int64)
    return steps.ask(image, Question(last[:, None], here, here, sees, sees), past)


def left_to_right(steps: Steps, image: Any, batch: int, length: int | None = None) -> Answer:
    """AR. It stops once every text has ended, or else after exactly `length` steps."""
    last, ended = np.full(batch, steps.classes, np.int64), np.zeros(batch, bool)
    answers, past = [], None
    for at in range(length or steps.max_length + 1):
        logits, places, past = next_character(steps, image, last, at, past)
        answers.append((logits, places))
        last = logits[:, 0].argmax(1)
        ended |= last == END
        if length is None and ended.all():
            break
    return Answer(*(np.concatenate(parts, axis=1) for parts in zip(*answers, strict=True)))


def all_at_once(steps: Steps, image: Any, batch: int) -> Answer:
    """NAR: every query, with [B] as the only context."""
    asked = np.arange(steps.max_length + 1, dtype=np.int64)
    begin = np.full((batch, 1), steps.classes, np.int64)
    sees = np.ones((batch, len(asked), 1), bool)
    return steps.ask(image, Question(begin, asked[:1], asked, sees, sees[:, :1]))


def refine(steps: Steps, image: Any, draft: Answer) -> Answer:
    """Each position is read again, and sees all of the draft but its own character.

    The context is padded to its full length, so that no result depends on its batch's longest.
    """
    chosen = draft.logits[:, : steps.max_length].argmax(2)
    positions = np.arange(steps.max_length + 1, dtype=np.int64)
    tokens = np.full((len(chosen), len(positions)), END, np.int64)
    tokens[:, 0], tokens[:, 1 : 1 + chosen.shape[1]] = steps.classes, chosen
    before_end = np.cumsum(tokens == END, axis=1) == 0
    sees = cloze_mask(len(positions)) & before_end[:, None]
    # The authors give the context stream the queries' mask, and their weights expect that.
    return steps.ask(image, Question(tokens, positions, positions, sees, sees))


def cloze_mask(positions: int) -> NDArray[np.bool_]:
    """Query i asks for the character that stands in context slot i + 1."""
    return ~np.eye(positions, k=1, dtype=bool)


def decode(steps: Steps, image: Any, batch: int, mode: str, refinements: int) -> Answer:
    answer = (left_to_right if mode == "ar" else all_at_once)(steps, image, batch)
    for _ in range(refinements):
        answer = refine(steps, image, answer)
    return answer


def spelled(logits: Floats) -> list[int]:
    """The likeliest classes of (positions, classes), up to the first [E]."""
    chosen: list[int] = logits.argmax(1).tolist()
    return chosen[: chosen.index(END)] if END in chosen else chosen


def softmax(logits: Floats) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=-1, keepdims=True)
