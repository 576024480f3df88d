"""Builds a network from the `architecture` table of a recipe or a model's config."""

from collections.abc import Mapping
from typing import Any

from literatim import settings
from literatim.errors import OptionError
from literatim.imaging.resize import Preprocessing
from literatim.nets.conv_attention import ConvAttention, ConvAttentionSettings
from literatim.nets.network import Network
from literatim.nets.parseq import PRESETS, Parseq, ParseqSettings

_ARCHITECTURES = {
    "conv-attention": (ConvAttention, ConvAttentionSettings),
    "parseq": (Parseq, ParseqSettings),
} | dict.fromkeys(PRESETS, (Parseq, ParseqSettings))


def build_network(
    architecture: Mapping[str, Any], preprocessing: Preprocessing, classes: int
) -> Network:
    """A preset's name stands for its tables, and a table given beside it replaces that one."""
    table = PRESETS.get(str(architecture.get("name")), {}) | dict(architecture)
    try:
        build, options = settings.choose(_ARCHITECTURES, table, "architecture.")
        return build(options, preprocessing, classes)
    except ValueError as error:
        raise OptionError(str(error)) from None
