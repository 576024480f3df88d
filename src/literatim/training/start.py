"""The weights that a run starts from: new ones, a model's, or a model's with more characters."""

from dataclasses import replace
from pathlib import Path

import torch

from literatim.nets.architectures import build_network
from literatim.reading.config import ModelConfig
from literatim.reading.locate import model_folder
from literatim.training.checkpoint import Checkpoint, Position, restore_network
from literatim.training.recipe import Recipe


def starting_model(recipe: Recipe) -> Path | None:
    """None where the recipe describes a new network."""
    return None if recipe.model and not recipe.start else model_folder(recipe.start)


def starting_point(recipe: Recipe) -> Checkpoint:
    if folder := starting_model(recipe):
        return Checkpoint.of_model(folder)
    new = recipe.model
    assert new
    with torch.device("meta"):
        decoding = build_network(new.architecture, new.preprocessing, 1).decoding
    config = ModelConfig(new.charset, new.preprocessing, new.architecture, decoding)
    return Checkpoint(config, Position(), {})


def with_characters(start: Checkpoint, added: str) -> Checkpoint:
    """Known characters keep their weights. New ones start unlikely, and change no reading."""
    config = replace(start.config, charset=start.config.charset + added)
    network = restore_network(config, {})
    weights = network.state_dict()
    for name, old in start.weights.items():
        if (new := weights[name]).shape == old.shape:
            new.copy_(old)
        else:
            new.copy_(old.min() if old.ndim == 1 else old.mean(0) + 0.1 * new)
            network.copy_classes(name, old, new)
    return Checkpoint.of_weights(config, weights)
