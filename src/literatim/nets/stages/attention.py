"""Prediction by attention: a GRU that looks at the frames, and is fed its last character."""

import torch
from torch import Tensor, nn

from literatim.models.config import Decoding
from literatim.nets.network import Network
from literatim.nets.stages.trunk import MAX_LENGTH, Columns, TrunkSettings

_LETTER = 0.12  # of the width, in a word of usual length
_GAIN = 10  # of the steps' scores, which must grow to several nats early in a run


class Attention(Network):
    """An attention decoder, which predicts one character at each step.

    Class 0 ends the text, and is also the character before the first.
    """

    decoding, objective = Decoding("attention", MAX_LENGTH), "attention"
    outputs = ("probabilities", "places")

    def __init__(self, settings: TrunkSettings, size: tuple[int, int], classes: int) -> None:
        super().__init__()
        width = settings.hidden
        self.trunk = Columns(settings, size)
        self.key, self.query = nn.Linear(width, width // 2), nn.Linear(width, width // 2)
        # A score for each step, left or right, from where it looked last (Chorowski et al., 2015).
        # It starts by favouring one letter onward, or most of a short run goes on finding that out.
        steps = torch.arange(1 - self.trunk.columns, self.trunk.columns) / self.trunk.columns
        self.steps = nn.Parameter(-((steps / _LETTER - 1) ** 2).clamp(max=4) / _GAIN)
        self.embedding = nn.Embedding(classes, width // 4)
        self.gru = nn.GRUCell(width + width // 4, width)
        self.head = nn.Linear(width, classes)

    def forward(self, pixels: Tensor, previous: Tensor | None = None) -> tuple[Tensor, Tensor]:
        """Logits (batch, steps, classes) and attention weights (batch, steps, frames).

        `previous`, (batch, steps), is the true character before each step. Without it, the GRU is
        fed its own.
        """
        frames = self.trunk(pixels)
        keys = self.key(frames) * self.key.out_features**-0.5
        count = self.trunk.columns
        at = torch.arange(count, device=pixels.device)
        onward = _GAIN * self.steps[at - at[:, None] + count - 1]
        state, attention = (
            torch.zeros_like(frames[:, 0]),
            torch.zeros_like(frames[:, :, 0]) + (at == 0),
        )
        last = torch.zeros_like(frames[:, 0, 0], dtype=torch.long)
        logits, gazes = [], []
        for step in range(MAX_LENGTH + 1 if previous is None else previous.shape[1]):
            attention = ((keys * self.query(state)[:, None]).sum(2) + attention @ onward).softmax(1)
            fed = self.embedding(last if previous is None else previous[:, step])
            state = self.gru(torch.cat(((attention[:, None] @ frames)[:, 0], fed), 1), state)
            logits.append(self.head(state))
            gazes.append(attention)
            last = logits[-1].argmax(1)
        return torch.stack(logits, 1).float(), torch.stack(gazes, 1).float()

    def read(self, pixels: Tensor) -> tuple[Tensor, ...]:
        logits, gazes = self(pixels)
        return logits.softmax(2), (gazes.argmax(2).float() + 0.5) / self.trunk.columns
