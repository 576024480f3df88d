"""Small PARSeq models for the tests."""

import torch

from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import Decoding, ModelConfig

MODES = {"ar": ("ar", 0), "ar_refine1": ("ar", 1), "nar": ("nar", 0), "nar_refine2": ("nar", 2)}


def tiny_config(layers=1):
    encoder = {"name": "vit", "width": 32, "layers": 1, "heads": 2, "hidden": 64, "patch": [8, 8]}
    decoder = {"layers": layers, "heads": 2, "hidden": 64, "max_length": 6, "dropout": 0}
    return ModelConfig(
        "abcAB012",
        Preprocessing(16, (48,), fixed=True),
        {"name": "parseq", "encoder": encoder, "decoder": decoder},
        Decoding("parseq", 6),
    )


def authors_state(width=64):
    """Random weights under the names of the published checkpoints."""
    layers = {
        "encoder.blocks.0.attn.qkv": (3 * width, width),
        "encoder.blocks.0.attn.proj": (width, width),
        "encoder.blocks.0.mlp.fc1": (2 * width, width),
        "encoder.blocks.0.mlp.fc2": (width, 2 * width),
        "encoder.patch_embed.proj": (width, 3, 4, 8),
        "decoder.layers.0.linear1": (2 * width, width),
        "decoder.layers.0.linear2": (width, 2 * width),
        "head": (95, width),
    }
    norms = ["encoder.blocks.0.norm1", "encoder.blocks.0.norm2", "encoder.norm", "decoder.norm"]
    norms += [f"decoder.layers.0.norm{name}" for name in ("1", "2", "_q", "_c")]
    shapes = {
        "pos_queries": (1, 26, width),
        "encoder.pos_embed": (1, 128, width),
        "text_embed.embedding.weight": (97, width),
    }
    for name in ("decoder.layers.0.self_attn", "decoder.layers.0.cross_attn"):
        layers[f"{name}.out_proj"] = (width, width)
        shapes |= {f"{name}.in_proj_weight": (3 * width, width), f"{name}.in_proj_bias": 3 * width}
    for name, shape in (layers | dict.fromkeys(norms, (width,))).items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[0]}
    generator = torch.Generator().manual_seed(0)
    return {name: 0.3 * torch.randn(shape, generator=generator) for name, shape in shapes.items()}


def write_checkpoint(path, wrap=lambda state: state):
    torch.save(wrap(authors_state()), path)
    return path
