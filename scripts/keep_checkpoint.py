"""Keeps a run's weights and position in a file small enough to commit."""

from pathlib import Path

import typer

from literatim.training.checkpoint import CHECKPOINT, Checkpoint


def main(run: Path, kept: Path = Path("checkpoints/default.safetensors")) -> None:
    checkpoint = Checkpoint.load(run / CHECKPOINT)
    checkpoint.compact().save(kept)
    history = checkpoint.model_config.history
    print(f"{kept}: {history.samples:,} crops in {history.minutes / 60:.1f} hours")


if __name__ == "__main__":
    typer.run(main)
