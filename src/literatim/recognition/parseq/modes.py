"""PARSeq's ways to decode. They drive the ONNX graphs and the PyTorch module alike."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from literatim.imaging.load import Pixels

END = 0  # [E]. [B] is the first token after the classes.
Floats = NDArray[np.float32]


class DecoderInputs(NamedTuple):
    """The arguments of `TwoStreamDecoder.forward`, which gives their shapes."""

    tokens: NDArray[np.int64]
    slots: NDArray[np.int64]
    query_positions: NDArray[np.int64]
    query_mask: NDArray[np.bool_]
    context_mask: NDArray[np.bool_]


class DecoderOutputs(NamedTuple):
    logits: Floats  # (batch, positions, classes)
    x_positions: Floats  # (batch, positions): from 0 at the left edge to 1 at the right
    past: Any = None  # the context's keys and values so far


class ParseqModel(Protocol):
    @property
    def classes(self) -> int: ...

    @property
    def max_length(self) -> int: ...

    def encode(self, pixels: Pixels) -> Any:
        """Encode images into the keys and values that the decoder attends to."""

    def decode_step(
        self, image: Any, inputs: DecoderInputs, past: Any = None
    ) -> DecoderOutputs: ...


def next_character(
    model: ParseqModel, image: Any, last: NDArray[np.int64], at: int, past: Any
) -> DecoderOutputs:
    """Take one autoregressive step. Only `last` is new; the rest is in `past`."""
    mask, here = np.ones((len(last), 1, at + 1), bool), np.array([at], np.int64)
    return model.decode_step(image, DecoderInputs(last[:, None], here, here, mask, mask), past)


def left_to_right(
    model: ParseqModel, image: Any, batch: int, length: int | None = None
) -> DecoderOutputs:
    """Decode autoregressively, until every text has ended or for exactly `length` steps."""
    last, ended = np.full(batch, model.classes, np.int64), np.zeros(batch, bool)
    answers, past = [], None
    for at in range(length or model.max_length + 1):
        logits, x_positions, past = next_character(model, image, last, at, past)
        answers.append((logits, x_positions))
        last = logits[:, 0].argmax(1)
        ended |= last == END
        if length is None and ended.all():
            break
    return DecoderOutputs(*(np.concatenate(parts, axis=1) for parts in zip(*answers, strict=True)))


def all_at_once(model: ParseqModel, image: Any, batch: int) -> DecoderOutputs:
    """Decode non-autoregressively: every query at once, with [B] as the only context."""
    query_positions = np.arange(model.max_length + 1, dtype=np.int64)
    begin = np.full((batch, 1), model.classes, np.int64)
    mask = np.ones((batch, len(query_positions), 1), bool)
    return model.decode_step(
        image, DecoderInputs(begin, query_positions[:1], query_positions, mask, mask[:, :1])
    )


def refine(model: ParseqModel, image: Any, draft: DecoderOutputs) -> DecoderOutputs:
    """Read each position again, given all of the draft but its own character.

    The context is padded to its full length, so that no result depends on its batch's longest.
    """
    chosen = draft.logits[:, : model.max_length].argmax(2)
    positions = np.arange(model.max_length + 1, dtype=np.int64)
    tokens = np.full((len(chosen), len(positions)), END, np.int64)
    tokens[:, 0], tokens[:, 1 : 1 + chosen.shape[1]] = model.classes, chosen
    before_end = np.cumsum(tokens == END, axis=1) == 0
    mask = cloze_mask(len(positions)) & before_end[:, None]
    # The authors give the context stream the queries' mask, and their weights expect that.
    return model.decode_step(image, DecoderInputs(tokens, positions, positions, mask, mask))


def log_probability(model: ParseqModel, image: Any, classes: list[int]) -> float:
    """Score a text for one image from left to right, by teacher forcing."""
    positions = np.arange(len(classes) + 1, dtype=np.int64)
    tokens, mask = (
        np.array([[model.classes, *classes]], np.int64),
        np.tri(len(positions), dtype=bool)[None],
    )
    logits = model.decode_step(
        image, DecoderInputs(tokens, positions, positions, mask, mask)
    ).logits
    return float(np.log(softmax(logits[0])[positions, [*classes, END]]).sum())


def cloze_mask(positions: int) -> NDArray[np.bool_]:
    """Build the mask that hides from query i its own character, in context slot i + 1."""
    return ~np.eye(positions, k=1, dtype=bool)


def decode(
    model: ParseqModel, image: Any, batch: int, mode: str, refinements: int
) -> DecoderOutputs:
    answer = (left_to_right if mode == "ar" else all_at_once)(model, image, batch)
    for _ in range(refinements):
        answer = refine(model, image, answer)
    return answer


def greedy_classes(logits: Floats) -> list[int]:
    """The likeliest classes of (positions, classes), up to the first [E]."""
    chosen: list[int] = logits.argmax(1).tolist()
    return chosen[: chosen.index(END)] if END in chosen else chosen


def softmax(logits: Floats) -> NDArray[np.float64]:
    odds = np.exp(logits - logits.max(axis=-1, keepdims=True), dtype=np.float64)
    return odds / odds.sum(axis=-1, keepdims=True)
