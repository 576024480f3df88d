"""The weights that a run starts from: new ones, a model's or a checkpoint's."""

from dataclasses import replace
from pathlib import Path

import torch
from torch import Tensor

from literatim.errors import OptionError
from literatim.models.config import ModelConfig
from literatim.models.locate import BUNDLED_MODELS, model_folder
from literatim.nets.architectures import build_network, restore_network
from literatim.text.charset import FULL, Charset
from literatim.text.lookalikes import analogy
from literatim.training.checkpoint import Checkpoint, TrainerState, is_checkpoint
from literatim.training.recipe import NewModel, Recipe

_HANDICAP = 5.0  # nats by which a new character starts behind those that it resembles


def starting_model(recipe: Recipe) -> Path | None:
    """The model folder that the run starts from; None for a new network or a checkpoint."""
    if is_checkpoint(Path(recipe.start)) if recipe.start else recipe.model:
        return None
    return _folder(recipe.start)


def starting_point(recipe: Recipe) -> Checkpoint:
    new = None if recipe.start else recipe.model
    start = _new(new) if new else load_start(recipe.start)
    lacking = Charset(start.config.charset).unknown(FULL) if recipe.full_charset else ""
    start = with_characters(start, lacking) if lacking else start
    return _with_trunk(start.config, new.trunk, recipe.seed) if new and new.trunk else start


def load_start(name: str | None) -> Checkpoint:
    """Open a checkpoint file, or any model that `Reader` takes."""
    if name and is_checkpoint(Path(name)):
        return Checkpoint.load(Path(name)).continued()
    return Checkpoint.of_model(_folder(name))


def _folder(start: str | None) -> Path:
    # A recipe's paths are absolute, so a name is the bundled model even if `--out` shares it.
    return BUNDLED_MODELS.get(start or "") or model_folder(start)


def with_characters(start: Checkpoint, added: str) -> Checkpoint:
    """Grow the charset. Known characters keep their weights, and new ones start unlikely."""
    config = replace(start.config, charset=start.config.charset + added)
    if not start.weights:
        return replace(start, config=config)
    network = restore_network(config, {})
    weights = network.state_dict()
    for name, old in start.weights.items():
        if (new := weights[name]).shape == old.shape:
            new.copy_(old)
        else:
            new.copy_(old.min() if old.ndim == 1 else old.mean(0) + 0.1 * new)
            network.copy_classes(name, old, new)
            _by_analogy(network.by_class(new), Charset(start.config.charset), added, old.ndim == 1)
    return Checkpoint.of_weights(config, weights)


def _new(model: NewModel) -> Checkpoint:
    with torch.device("meta"):
        decoding = build_network(model.architecture, model.preprocessing, 1).decoding
    config = ModelConfig(model.charset, model.preprocessing, model.architecture, decoding)
    return Checkpoint(config, TrainerState(), {})


def _with_trunk(config: ModelConfig, name: str, seed: int) -> Checkpoint:
    """Start a new network, with the trunk of another."""
    source = load_start(name)
    given = restore_network(source.config, source.weights).trunk_module().state_dict()
    torch.manual_seed(seed)
    network = restore_network(config, {})
    trunk = network.trunk_module()
    for key, weights in trunk.state_dict().items():
        if trunk is network and key.startswith("head."):
            continue  # its classes are the new model's own
        if key not in given or given[key].shape != weights.shape:
            raise OptionError(
                f"model.trunk: the trunk of {name} does not fit this architecture, at {key}. "
                f"Its own is {source.config.architecture}, with "
                f"{len(source.config.charset) + 1} classes"
            )
        weights.copy_(given[key])
    return Checkpoint.of_weights(config, network.state_dict())


def _by_analogy(classes: Tensor, known: Charset, added: str, is_bias: bool) -> None:
    """Start each new class from those that it resembles, so that only its mark is left to learn."""
    for number, character in enumerate(added, known.classes):
        if terms := analogy(character, known):
            alike = sum(weight * classes[known.index[each]] for each, weight in terms.items())
            classes[number] = alike - _HANDICAP * is_bias
