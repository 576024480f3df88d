"""Builds a network from the `architecture` table of a recipe or a model's config."""

from collections.abc import Mapping
from typing import Any

from literatim import settings
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Preprocessing
from literatim.nets import parseq
from literatim.nets.conv_attention import ConvAttention, ConvAttentionSettings
from literatim.nets.network import Network
from literatim.nets.stages import combine as stages

_ARCHITECTURES = {
    "conv-attention": (ConvAttention, ConvAttentionSettings),
    **dict.fromkeys(("parseq", *parseq.PRESETS), (parseq.Parseq, parseq.ParseqSettings)),
    **dict.fromkeys(("stages", *stages.PRESETS), (stages.combine, stages.StagesSettings)),
}
_PRESETS: dict[str, dict[str, Any]] = parseq.PRESETS | stages.PRESETS


def build_network(
    architecture: Mapping[str, Any], preprocessing: Preprocessing, classes: int
) -> Network:
    """A preset's name stands for its settings, and a setting given beside it replaces that one."""
    table = _PRESETS.get(str(architecture.get("name")), {}) | dict(architecture)
    try:
        build, options = settings.choose(_ARCHITECTURES, table, "architecture.")
        return build(options, preprocessing, classes)
    except ValueError as error:
        raise OptionError(str(error)) from None
