"""The trainer knows nothing of text."""

import torch
from support import CONFIG
from torch import nn
from torch.utils.data import IterableDataset

from literatim.training.checkpoint import Checkpoint, TrainerState
from literatim.training.loop.hardware import build_accelerator
from literatim.training.loop.task import Batch
from literatim.training.loop.trainer import Trainer
from literatim.training.recipe import Recipe, Schedule


class Redness(nn.Module, IterableDataset):
    """The task of telling how red each pixel is."""

    schedule = Schedule(samples=1600, batch=8, rate=0.1, warmup_steps=1, optimiser="adamw")
    phase_ends = (1.0,)

    def __init__(self):
        super().__init__()
        self.network = nn.Linear(3, 1)

    @property
    def loss(self):
        return self

    def forward(self, batch):
        found = self.network(batch.pixels / 255).float().squeeze(3)
        return (found - torch.stack(batch.labels)).square().sum()

    def __iter__(self):
        while True:
            pixels = torch.randint(0, 256, (8, 4, 4, 3), dtype=torch.uint8)
            yield Batch(pixels, list(pixels[..., 0] / 255))

    def batches(self, phase, shard):
        return self

    def validate(self, device):
        return {"red": self.network.weight[0, 0].item()}


def test_it_trains_any_task_that_it_is_handed(tmp_path):
    torch.manual_seed(0)
    task, start, seen = Redness(), Checkpoint(CONFIG, TrainerState(), {}), []
    end = Trainer(task, Recipe(task.schedule), start, tmp_path, build_accelerator()).run(
        seen.append
    )
    assert torch.allclose(end.weights["weight"], torch.tensor([[1.0, 0, 0]]), atol=0.05)
    assert seen[-1].scores == {"red": end.weights["weight"][0, 0].item()}
