"""Connectionist temporal classification."""

import functools
from collections import defaultdict
from collections.abc import Sequence

import torch
from torch import Tensor
from torch.nn import functional as F

from literatim.text.charset import BLANK, Charset
from literatim.text.omissions import Omission, Omissions, loosen
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.base import Objective

_TINY = 1e-30  # keeps the logarithm of an unused class finite


class CtcObjective(Objective):
    """The CTC loss.

    The frames of all rows, end to end, spell the label; row two starts with its space.
    """

    takes_loose_labels = True

    def forward(self, batch: Batch) -> Tensor:
        scores = self.network(batch.pixels).log_softmax(3)  # (batch, rows, frames, classes)
        labels = batch.labels
        placed: list[int] = []
        free: dict[Omissions, list[int]] = defaultdict(list)
        for at, label in enumerate(labels):
            has_rows = label.first_row is not None and scores.shape[1] > 1
            (placed if has_rows else free[label.omissions]).append(at)
        # Where the rows are known each is scored alone, or one row of text could spread over both.
        by_row = [
            self.charset.encode(part)
            for text, split, *_ in (labels[at] for at in placed)
            for part in (text[:split], text[split:])
        ]
        # One gather for all groups, since the gradient of each costs as much as the whole batch.
        groups = [placed, *free.values()]
        order = torch.tensor([at for group in groups for at in group], device=scores.device)
        first, *others = scores.index_select(0, order).split(list(map(len, groups)))
        loss = _ctc(first.flatten(0, 1), by_row)
        for (omissions, chosen), own in zip(free.items(), others, strict=True):
            loss = loss + self._forgiving(own, [labels[at].text for at in chosen], omissions)
        return loss

    def transcribe(self, pixels: Tensor) -> list[str]:
        paths = self.network(pixels).flatten(1, 2).argmax(2).cpu()
        return [
            self.charset.decode(c for c in path.unique_consecutive().tolist() if c != BLANK).strip()
            for path in paths
        ]

    def _forgiving(self, scores: Tensor, texts: Sequence[str], omissions: Omissions) -> Tensor:
        """The loss of all readings together that differ from each text only in `omissions`."""
        frames = scores[:, 0] if Omission.SECOND_ROW in omissions else scores.flatten(1, 2)
        targets = [self.charset.encode(text) for text in texts]
        if not omissions:
            return _ctc(frames, targets)
        merged = _merged_classes(self.charset, omissions)
        into = torch.tensor(merged, device=scores.device)
        pooled = torch.full_like(frames, _TINY).index_add(2, into, frames.exp()).log()
        return _ctc(pooled, [[merged[c] for c in each if merged[c] != BLANK] for each in targets])


@functools.cache
def _merged_classes(charset: Charset, omissions: Omissions) -> list[int]:
    """For each class, the first that such labels can't tell from it. What they skip is blank."""
    first = {"": BLANK}
    forms = ((loosen(character, omissions), number) for character, number in charset.index.items())
    return [BLANK, *(first.setdefault(form, number) for form, number in forms)]


def _ctc(scores: Tensor, targets: Sequence[Sequence[int]]) -> Tensor:
    if not targets:
        return scores.sum()
    return F.ctc_loss(
        scores.transpose(0, 1),
        torch.tensor([c for target in targets for c in target], device=scores.device).long(),
        torch.full((len(targets),), scores.shape[1]),
        torch.tensor([len(target) for target in targets]),
        blank=BLANK,
        reduction="sum",
        zero_infinity=True,  # a label with more characters than its crop has frames
    )
