"""Writes a network as a model folder, with ONNX graphs in float32 or int8."""

import io
import warnings
from collections.abc import Mapping, Sequence
from pathlib import Path

import onnx
import safetensors.torch
import torch
from torch import Tensor, nn

from literatim._util.output import write_atomically
from literatim.conversion.quantise import quantise_dynamically, quantise_statically
from literatim.imaging.load import Pixels
from literatim.models.config import DECODER_GRAPH, GRAPH, WEIGHTS, ModelConfig
from literatim.nets.architectures import restore_network
from literatim.nets.network import Network
from literatim.nets.parseq import Parseq
from literatim.nets.two_stream import KeysValues
from literatim.recognition.parseq.graphs import cache_names

_OPSET = 17
_Axes = dict[str, dict[int, str]]  # for each input or output, in order: its axes that vary


def write_model(
    folder: Path,
    config: ModelConfig,
    weights: Mapping[str, Tensor],
    int8: Sequence[Pixels] | None = None,
) -> None:
    """Write a model folder.

    None keeps float32. Otherwise `int8` holds the inputs that set its ranges.
    """
    network = restore_network(config, weights).eval()
    preprocessing = config.preprocessing
    pixels = torch.zeros(2, preprocessing.height, preprocessing.widths[0], 3, dtype=torch.uint8)
    if isinstance(network, Parseq):  # it alone is two graphs
        graphs = _parseq_graphs(network, pixels, config, int8)
    else:
        graphs = {GRAPH: _graph(network, pixels, config, int8)}
    if not config.capabilities.detects:
        scores = graphs.get(DECODER_GRAPH, graphs[GRAPH]).graph.output[0]
        scores.type.tensor_type.shape.dim[-1].dim_value = len(config.charset) + 1
    tensors = {name: value.cpu().contiguous() for name, value in weights.items()}
    write_atomically(folder / WEIGHTS, safetensors.torch.save(tensors))
    for name, graph in graphs.items():
        write_atomically(folder / name, graph.SerializeToString())
    config.save(folder)


def _graph(
    network: Network, pixels: Tensor, config: ModelConfig, int8: Sequence[Pixels] | None
) -> onnx.ModelProto:
    given, returned = {0: "batch"}, {0: "batch"}
    if config.capabilities.detects:
        given, returned = given | {1: "height", 2: "width"}, returned | {2: "rows", 3: "columns"}
    elif not config.preprocessing.fixed:
        given, returned = given | {2: "width"}, returned | {2: "frames"}
    outputs = dict.fromkeys(network.outputs, returned)
    graph = _trace(_Reading(network.for_export()), (pixels,), {"pixels": given}, outputs)
    return graph if int8 is None else quantise_statically(graph, int8)


def _parseq_graphs(
    network: Parseq, pixels: Tensor, config: ModelConfig, int8: Sequence[Pixels] | None
) -> dict[str, onnx.ModelProto]:
    """Trace PARSeq's encoder and one step of its decoder.

    The decoder stays in float32: it is a small part of the work, and it sees a whole batch.
    """
    layers, batch = len(network.decoder.layers), {0: "batch"}

    def cache(kind: str) -> _Axes:
        return {n: batch | {2 if "values" in n else 3: kind} for n in cache_names(kind, layers)}

    given, image = batch, dict.fromkeys(cache_names("image", layers), batch)
    if not config.preprocessing.fixed:
        given, image = batch | {2: "width"}, cache("image")
    if int8 is None or config.capabilities.static_int8:
        encoder = _trace(network, (pixels,), {"pixels": given}, image)
        encoder = encoder if int8 is None else quantise_statically(encoder, int8)
    else:
        single: _Axes = {name: {} for name in image}
        encoder = quantise_dynamically(_trace(network, (pixels[:1],), {"pixels": {}}, single))
    with torch.no_grad():
        seen = network(pixels)
    past = [part for keys, values in seen for part in (keys[..., :1], values[:, :, :1])]
    two, sees = torch.arange(2), torch.ones(2, 2, 3, dtype=torch.bool)
    step_inputs = {
        "tokens": batch | {1: "new"},
        "slots": {0: "new"},
        "asked": {0: "queries"},
        "query_sees": batch | {1: "queries", 2: "context"},
        "context_sees": batch | {1: "new", 2: "context"},
    }
    example = (two.repeat(2, 1), two, two.clone(), sees, sees.clone())
    decoder = _trace(
        _DecodeStep(network),
        (*(part for pair in seen for part in pair), *example, *past),
        image | step_inputs | cache("past"),
        dict.fromkeys(("logits", "places"), batch | {1: "queries"}) | cache("context"),
    )
    return {GRAPH: encoder, DECODER_GRAPH: decoder}


class _Reading(nn.Module):
    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network

    def forward(self, pixels: Tensor) -> tuple[Tensor, ...]:
        return self.network.read(pixels)


class _DecodeStep(nn.Module):
    """The decoder, with its keys and values as flat lists of tensors."""

    def __init__(self, network: Parseq) -> None:
        super().__init__()
        self.network = network

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        count = 2 * len(self.network.decoder.layers)
        image, past = (
            list(map(KeysValues, flat[::2], flat[1::2]))
            for flat in (inputs[:count], inputs[-count:])
        )
        logits, attention, context = self.network.decoder(image, *inputs[count:-count], past)
        return (
            logits,
            self.network.x_positions(attention),
            *(part for pair in context for part in pair),
        )


def _trace(
    module: nn.Module, example: tuple[Tensor, ...], inputs: _Axes, outputs: _Axes
) -> onnx.ModelProto:
    buffer = io.BytesIO()
    # The tracing exporter takes a second where its successor takes twenty, and records no paths.
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            module.eval(),
            example,
            buffer,  # type: ignore[arg-type]
            input_names=list(inputs),
            output_names=list(outputs),
            dynamic_axes=inputs | outputs,
            opset_version=_OPSET,
            dynamo=False,
        )
    return onnx.load_from_string(buffer.getvalue())
