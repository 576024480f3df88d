"""Translates the layout and the settings of the PARSeq authors' checkpoints into ours."""

import re
import string
from collections.abc import Mapping
from typing import Any, TypeVar

from torch import Tensor

from literatim.conversion.importing.torch_file import StoredTensor, TorchFile
from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import Decoding, ModelConfig

T = TypeVar("T")

# What a bare state dict can't say is as in the published models.
PUBLISHED_CHARSET = string.digits + string.ascii_letters + string.punctuation
_PUBLISHED_SIZES = ((32, 128), (224, 224))

_RENAMED = (
    (r"^pos_queries$", "decoder.positions"),
    (r"^text_embed\.", "decoder."),
    (r"^head\.", "decoder.head."),
    (r"^encoder\.pos_embed$", "encoder.positions"),
    (r"^encoder\.patch_embed\.proj\.", "encoder.patches."),
    (r"^encoder\.blocks\.(\d+)\.norm1\.", r"encoder.blocks.\1.attention_norm."),
    (r"^encoder\.blocks\.", "encoder.layers."),
    (r"\.attn\.qkv\.", ".qkv."),
    (r"\.attn\.proj\.", ".attended."),
    (r"\.(mlp\.fc1|linear1)\.", ".expand."),
    (r"\.(mlp\.fc2|linear2)\.", ".reduce."),
    (r"\.self_attn\.", ".to_text."),
    (r"\.cross_attn\.", ".to_image."),
    (r"\.out_proj\.", ".out."),
    (r"\.norm_q\.", ".query_norm."),
    (r"\.norm_c\.", ".context_norm."),
    (r"\.norm1\.", ".image_norm."),
    (r"\.norm2\.", ".mlp_norm."),
)


def translate(file: TorchFile) -> tuple[ModelConfig, dict[str, Tensor]]:
    """Turn a checkpoint into our config and weights, or raise `ValueError`."""
    top = file.content if isinstance(file.content, dict) else {}
    state, given = top.get("state_dict", top), top.get("hyper_parameters")
    entries = state.items() if isinstance(state, dict) else ()
    stored = {str(k).removeprefix("model."): v for k, v in entries if isinstance(v, StoredTensor)}
    if "pos_queries" not in stored:
        raise ValueError("not a PARSeq checkpoint: it has no pos_queries")
    weights = rename(file.read(stored))
    try:
        return infer_config(weights, given if isinstance(given, dict) else {}), weights
    except (LookupError, ZeroDivisionError) as error:
        raise ValueError(f"not a whole PARSeq checkpoint ({error})") from None


def rename(theirs: Mapping[str, Tensor]) -> dict[str, Tensor]:
    ours = {}
    for name, tensor in theirs.items():
        for old, new in _RENAMED:
            name = re.sub(old, new, name)
        if "in_proj_" in name:
            for part, third in zip(("query", "key", "value"), tensor.chunk(3), strict=True):
                ours[name.replace("in_proj_", f"{part}.")] = third.clone()
        else:
            ours[name] = tensor[0] if name == "decoder.positions" else tensor
    return ours


def infer_config(weights: Mapping[str, Tensor], given: Mapping[str, Any]) -> ModelConfig:
    """Work out the config from a checkpoint's tensors.

    `given` are Lightning's hyperparameters. The shapes decide wherever they can.
    """

    def setting(name: str, published: T) -> T:
        value = given.get(name)
        return value if isinstance(value, type(published)) else published

    def depth(part: str) -> int:
        return sum(bool(re.fullmatch(rf"{part}\.layers\.\d+\.expand\.bias", n)) for n in weights)

    width, _, *patch = weights["encoder.patches.weight"].shape
    patches, classes = weights["encoder.positions"].shape[1], len(weights["decoder.head.bias"])
    own = given.get("img_size")
    sizes = [own] if isinstance(own, list | tuple) else _PUBLISHED_SIZES
    fitting = [(h, w) for h, w in sizes if (h // patch[0]) * (w // patch[1]) == patches]
    # The authors' smaller charsets are beginnings of the full one.
    charset = setting(
        "charset_train", PUBLISHED_CHARSET[: classes - 1 if classes in (37, 63) else None]
    )
    if not fitting or len(charset) + 1 != classes:
        raise ValueError(
            f"it has {patches} patches and {classes - 1} characters, so its image size or its "
            "charset is unknown; use the Lightning .ckpt, whose hyper_parameters hold both"
        )
    max_length = len(weights["decoder.positions"]) - 1
    encoder = {
        "name": "vit",
        "width": width,
        "layers": depth("encoder"),
        "heads": setting("enc_num_heads", max(width // 64, 1)),
        "hidden": len(weights["encoder.layers.0.expand.bias"]),
        "patch": patch,
    }
    decoder = {
        "layers": depth("decoder"),
        "heads": setting("dec_num_heads", max(width // 32, 1)),
        "hidden": len(weights["decoder.layers.0.expand.bias"]),
        "max_length": max_length,
        "dropout": setting("dropout", 0.1),
    }
    mode = "ar" if setting("decode_ar", True) else "nar"
    return ModelConfig(
        charset,
        Preprocessing(fitting[0][0], (fitting[0][1],), fixed=True),
        {"name": "parseq", "encoder": encoder, "decoder": decoder},
        Decoding("parseq", max_length, mode, setting("refine_iters", 1)),
    )
