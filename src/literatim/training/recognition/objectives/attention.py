"""Each character from the image and the true ones before it."""

from torch import Tensor
from torch.nn import functional as F

from literatim.nets.network import Network
from literatim.recognition.parseq.modes import END
from literatim.training.loop.task import Batch
from literatim.training.recognition.objectives.base import IGNORED, Objective


class AttentionObjective(Objective):
    def forward(self, batch: Batch) -> Tensor:
        return self.attend(self.network, batch)[0] * len(batch.labels)

    def attend(self, network: Network, batch: Batch) -> tuple[Tensor, Tensor]:
        """The mean loss, and the logits (batch, steps, classes)."""
        texts = [label.text for label in batch.labels]
        targets = self.targets(texts, max(map(len, texts)) + 1).to(batch.pixels.device)
        logits, _ = network(batch.pixels, F.pad(targets[:, :-1].clamp(min=END), (1, 0), value=END))
        loss = F.cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=IGNORED)
        return loss, logits
