"""Runs the command, and records what this process saw and the weights that it ended with."""

import hashlib
import json
import os
import sys
from pathlib import Path

from literatim.cli import main
from literatim.training.loop.trainer import Trainer

step, run, seen = Trainer._step, Trainer.run, []


def recording_step(self, batch):
    seen.extend((label.text, label.first_row) for label in batch.labels)
    step(self, batch)


def recording_run(self, watch):
    end = run(self, watch)
    weights = b"".join(p.detach().numpy().tobytes() for p in self._network.parameters())
    record = {"weights": hashlib.sha256(weights).hexdigest(), "labels": seen}
    Path(f"{self._out}-{os.environ['RANK']}.json").write_text(json.dumps(record))
    return end


Trainer._step, Trainer.run = recording_step, recording_run
main(sys.argv[1:])
