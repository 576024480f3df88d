"""What a network is trained to do. A new objective is one class and one line in the table."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from literatim.errors import OptionError
from literatim.nets.network import Network
from literatim.nets.parseq import Parseq, TorchSteps
from literatim.reading.parseq.modes import END, decode, spelled
from literatim.text.charset import BLANK, Charset
from literatim.training.permutations import draw_orders, masks_of
from literatim.training.stream import Batch

_IGNORED = -100


class Objective(nn.Module, ABC):
    def __init__(self, network: Network, charset: Charset, orders: int = 6) -> None:
        super().__init__()
        self.network, self.charset, self.orders = network, charset, orders

    @abstractmethod
    def forward(self, batch: Batch) -> Tensor:
        """The loss, summed over the batch."""

    @abstractmethod
    def transcribe(self, pixels: Tensor) -> list[str]:
        """The network's own reading, with no word prior."""


class CtcObjective(Objective):
    """The frames of all rows, end to end, spell the label; row two starts with its space."""

    def forward(self, batch: Batch) -> Tensor:
        scores = self.network(batch.pixels).log_softmax(3)  # (batch, rows, frames, classes)
        labels = batch.labels
        placed = [i for i, label in enumerate(labels) if label.first_row is not None]
        free = [i for i, label in enumerate(labels) if label.first_row is None]
        # Where the rows are known each is scored alone, or one row of text could spread over both.
        by_row = [
            part
            for text, split in (labels[i] for i in placed)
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


class PermutationObjective(Objective):
    """PARSeq's: the mean cross-entropy over several orders of reading, all in one pass."""

    network: Parseq

    def forward(self, batch: Batch) -> Tensor:
        texts = [label.text for label in batch.labels]
        orders = draw_orders(max(map(len, texts)), self.orders)
        return self.loss(batch.pixels, texts, orders) * len(texts)

    def loss(self, pixels: Tensor, texts: Sequence[str], orders: Sequence[Sequence[int]]) -> Tensor:
        logits, targets = self.predict(pixels, texts, orders)
        # Every later order has [E] last, as the first has, and would only repeat its lesson.
        targets[:, 2:][targets[:, 2:] == END] = _IGNORED
        return F.cross_entropy(logits.flatten(0, 2), targets.flatten(), ignore_index=_IGNORED)

    def predict(
        self, pixels: Tensor, texts: Sequence[str], orders: Sequence[Sequence[int]]
    ) -> tuple[Tensor, Tensor]:
        """Logits (batch, orders, positions, classes) and targets (batch, orders, positions)."""
        count, length, device = len(orders), len(orders[0]) - 1, pixels.device
        rows = [[*self.charset.encode(t), END, *[_IGNORED] * (length - len(t) - 1)] for t in texts]
        targets = torch.tensor(rows, device=device)
        tokens = F.pad(targets[:, :-1].clamp(min=END), (1, 0), value=self.charset.classes)
        slots = torch.arange(length, device=device)
        queries, context = (masks.to(device) for masks in masks_of(orders))
        # The orders stand side by side. They share one context unless layers update it, in which
        # case each has a copy of its own.
        copies = count if len(self.network.decoder.layers) > 1 else 1
        tokens = tokens.repeat(1, copies)
        present = (tokens != END)[:, None]
        logits = self.network.decoder(
            self.network(pixels),
            tokens,
            slots.repeat(copies),
            slots.repeat(count),
            (torch.block_diag(*queries) if copies > 1 else queries.flatten(0, 1)) & present,
            torch.block_diag(*context[:copies]) & present,
        ).logits
        return logits.unflatten(1, (count, length)), targets[:, None].repeat(1, count, 1)

    def transcribe(self, pixels: Tensor) -> list[str]:
        steps, own = TorchSteps(self.network), self.network.decoding
        image = steps.see(pixels.cpu().numpy())
        answer = decode(steps, image, len(pixels), own.mode, own.refinements)
        return [self.charset.decode(spelled(logits)) for logits in answer.logits]


# Each with the method of decoding that it trains a network for.
_OBJECTIVES: dict[str, tuple[type[Objective], str]] = {
    "ctc": (CtcObjective, "ctc"),
    "permutation": (PermutationObjective, "parseq"),
}


def build_objective(name: str | None, network: Network, charset: Charset, orders: int) -> Objective:
    suited = {
        n: kind for n, (kind, method) in _OBJECTIVES.items() if method == network.decoding.method
    }
    if name is not None and name not in suited:
        raise OptionError(f"objective is {name!r}; this network trains by: {', '.join(suited)}")
    return suited[name or next(iter(suited))](network, charset, orders)
