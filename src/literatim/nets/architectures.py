"""Builds a network from the `architecture` table of a recipe or a model's config."""

from collections.abc import Mapping
from typing import Any

from torch import Tensor

from literatim.errors import ModelError, OptionError
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import ModelConfig
from literatim.nets import parseq
from literatim.nets.conv_attention import ConvAttention, ConvAttentionSettings
from literatim.nets.detector import DetectorNetwork, DetectorSettings
from literatim.nets.network import Network, choose
from literatim.nets.stages import combine as stages

_ARCHITECTURES = {
    "conv-attention": (ConvAttention, ConvAttentionSettings),
    "detector": (DetectorNetwork, DetectorSettings),
    **dict.fromkeys(("parseq", *parseq.PRESETS), (parseq.Parseq, parseq.ParseqSettings)),
    **dict.fromkeys(("stages", *stages.PRESETS), (stages.combine, stages.StagesSettings)),
}
_PRESETS: dict[str, dict[str, Any]] = parseq.PRESETS | stages.PRESETS


def build_network(
    architecture: Mapping[str, Any], preprocessing: Preprocessing, classes: int
) -> Network:
    """Build a network from an `architecture` table.

    A preset's name stands for its settings, and a setting given beside it replaces that one.
    """
    table = _PRESETS.get(str(architecture.get("name")), {}) | dict(architecture)
    try:
        build, options = choose(_ARCHITECTURES, table, "architecture.")
        return build(options, preprocessing, classes)
    except ValueError as error:
        raise OptionError(str(error)) from None


def restore_network(config: ModelConfig, weights: Mapping[str, Tensor]) -> Network:
    """Build the config's network and load these weights into it. With none, it stays new."""
    network = build_network(config.architecture, config.preprocessing, len(config.charset) + 1)
    try:
        network.load_state_dict(weights, strict=bool(weights))
    except RuntimeError as error:
        raise ModelError(
            f"the weights do not fit the architecture in the config: {error}"
        ) from None
    return network
