"""Builds a network from the `architecture` table of a recipe or a model's config."""

from collections.abc import Mapping
from typing import Any

from torch import nn

from literatim import settings
from literatim.errors import OptionError
from literatim.nets.conv_attention import ConvAttention, ConvAttentionSettings

_ARCHITECTURES = {"conv-attention": (ConvAttention, ConvAttentionSettings)}


def build_network(architecture: Mapping[str, Any], height: int, classes: int) -> nn.Module:
    options = dict(architecture)
    name = options.pop("name", None)
    if name not in _ARCHITECTURES:
        raise OptionError(f"architecture.name is {name!r}; known: {', '.join(_ARCHITECTURES)}")
    network, kind = _ARCHITECTURES[name]
    try:
        return network(settings.parse(kind, options, "architecture."), height, classes)
    except ValueError as error:
        raise OptionError(str(error)) from None
