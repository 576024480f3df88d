"""Permutation language modelling."""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from literatim.nets.parseq import Parseq
from literatim.recognition.parseq.modes import END, decode, greedy_classes
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.base import IGNORED, Objective
from literatim.training.recognition.objectives.orders import draw_orders, masks_of
from literatim.training.recognition.torch_parseq import TorchParseq


class PermutationObjective(Objective):
    """PARSeq's loss: the mean cross-entropy over several orders, all in one pass."""

    network: Parseq

    def forward(self, batch: Batch) -> Tensor:
        texts = [label.text for label in batch.labels]
        orders = draw_orders(max(map(len, texts)), self.orders)
        return self.loss(batch.pixels, texts, orders) * len(texts)

    def loss(self, pixels: Tensor, texts: Sequence[str], orders: Sequence[Sequence[int]]) -> Tensor:
        logits, targets = self.predict(pixels, texts, orders)
        # Every later order has [E] last, as the first has, and would only repeat its lesson.
        targets[:, 2:][targets[:, 2:] == END] = IGNORED
        return F.cross_entropy(logits.flatten(0, 2), targets.flatten(), ignore_index=IGNORED)

    def predict(
        self, pixels: Tensor, texts: Sequence[str], orders: Sequence[Sequence[int]]
    ) -> tuple[Tensor, Tensor]:
        """Logits (batch, orders, positions, classes) and targets (batch, orders, positions)."""
        count, length, device = len(orders), len(orders[0]) - 1, pixels.device
        targets = self.targets(texts, length).to(device)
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
        model, own = TorchParseq(self.network), self.network.decoding
        image = model.encode(pixels.cpu().numpy())
        answer = decode(model, image, len(pixels), own.mode, own.refinements)
        return [self.charset.decode(greedy_classes(logits)) for logits in answer.logits]
