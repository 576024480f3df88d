"""Connectionist temporal classification."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from literatim.text.charset import BLANK
from literatim.training.objectives.base import Objective
from literatim.training.stream import Batch


class CtcObjective(Objective):
    """The frames of all rows, end to end, spell the label; row two starts with its space."""

    def forward(self, batch: Batch) -> Tensor:
        scores = self.network(batch.pixels).log_softmax(3)  # (batch, rows, frames, classes)
        labels = batch.labels
        if scores.shape[1] == 1:
            return self._ctc(scores[:, 0], [label.text for label in labels])
        placed = [i for i, label in enumerate(labels) if label.first_row is not None]
        free = [i for i, label in enumerate(labels) if label.first_row is None]
        # Where the rows are known each is scored alone, or one row of text could spread over both.
        by_row = [
            part
            for text, split, _ in (labels[i] for i in placed)
            for part in (text[:split], text[split:])
        ]
        loss = self._ctc(scores[placed].flatten(0, 1), by_row)
        return loss + self._ctc(scores[free].flatten(1, 2), [labels[i].text for i in free])

    def transcribe(self, pixels: Tensor) -> list[str]:
        paths = self.network(pixels).flatten(1, 2).argmax(2).cpu()
        return [
            self.charset.decode(c for c in path.unique_consecutive().tolist() if c != BLANK).strip()
            for path in paths
        ]

    def _ctc(self, scores: Tensor, texts: Sequence[str]) -> Tensor:
        if not texts:
            return scores.sum()
        targets = torch.tensor(self.charset.encode("".join(texts)), dtype=torch.long)
        return F.ctc_loss(
            scores.transpose(0, 1),
            targets.to(scores.device),
            torch.full((len(texts),), scores.shape[1]),
            torch.tensor([len(text) for text in texts]),
            blank=BLANK,
            reduction="sum",
            zero_infinity=True,  # a label with more characters than its crop has frames
        )
