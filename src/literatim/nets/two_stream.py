"""PARSeq's decoder: a prediction layer for any encoder. docs/parseq.md explains the method.

Queries know only their position. Context is [B] and the characters. A mask says which context a
query may see, so one set of weights reads in any order.
"""

from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from literatim.nets.vit import initialise


@dataclass(frozen=True)
class TwoStreamSettings:
    layers: int = 1
    heads: int = 12
    hidden: int = 1536
    max_length: int = 25
    dropout: float = 0.1

    def __post_init__(self) -> None:
        if min(self.layers, self.heads, self.hidden, self.max_length) < 1:
            raise ValueError("the decoder's layers, heads, hidden and max_length are positive")


class KeysValues(NamedTuple):
    keys: Tensor  # (batch, heads, head width, tokens)
    values: Tensor  # (batch, heads, tokens, head width)


class Decoded(NamedTuple):
    logits: Tensor  # (batch, queries, classes)
    attention: Tensor  # (batch, queries, image tokens): where the last layer looked
    context: list[KeysValues]  # for each layer; the next step's `past`


class TwoStreamDecoder(nn.Module):
    """PARSeq's decoder, with two-stream attention.

    Token 0 is [E], and the two after the classes are [B] and [P], which are never predicted.
    """

    def __init__(self, settings: TwoStreamSettings, width: int, classes: int) -> None:
        super().__init__()
        if width % settings.heads:
            raise ValueError("the encoder's width must be a multiple of the decoder's heads")
        self.embedding = nn.Embedding(classes + 2, width)
        self.positions = nn.Parameter(torch.empty(settings.max_length + 1, width))
        self.layers = nn.ModuleList(_DecoderLayer(settings, width) for _ in range(settings.layers))
        self.norm = nn.LayerNorm(width)
        self.head = nn.Linear(width, classes)
        self.dropout = nn.Dropout(settings.dropout)
        self.scale = width**0.5
        nn.init.trunc_normal_(self.positions, std=0.02)
        self.apply(initialise)

    def remember(self, features: Tensor) -> list[KeysValues]:
        """Project the image's keys and values, which every step of decoding shares."""
        return [layer.to_image.project(features) for layer in self.layers]  # type: ignore[union-attr,operator]

    def forward(
        self,
        image: list[KeysValues],
        tokens: Tensor,  # (batch, new): context that `past` does not hold yet
        slots: Tensor,  # (new,): 0 for [B], 1 for the first character
        query_positions: Tensor,  # (queries,): 0 for the first character
        query_mask: Tensor,  # (batch, queries, past + new)
        context_mask: Tensor,  # (batch, new, past + new)
        past: list[KeysValues] | None = None,
    ) -> Decoded:
        shifted = torch.cat((torch.zeros_like(self.positions[:1]), self.positions))  # [B] has none
        context = self.dropout(self.embedding(tokens) * self.scale + shifted[slots])
        queries = self.dropout(self.positions[query_positions].expand(tokens.shape[0], -1, -1))
        cache = []
        for depth, layer in enumerate(self.layers):
            assert isinstance(layer, _DecoderLayer)
            normed = layer.context_norm(context)
            text = layer.to_text.project(normed)
            if past:
                keys, values = past[depth]
                text = KeysValues(torch.cat((keys, text[0]), 3), torch.cat((values, text[1]), 2))
            cache.append(text)
            queries, attention = layer(
                queries, layer.query_norm(queries), text, query_mask, image[depth]
            )
            if depth + 1 < len(self.layers):
                context, _ = layer(context, normed, text, context_mask, image[depth])
        return Decoded(self.head(self.norm(queries)).float(), attention.mean(1), cache)


class _Attention(nn.Module):
    """Multi-head attention.

    Keys and values are projected apart from their use, so that they can be kept.
    """

    def __init__(self, settings: TwoStreamSettings, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Linear(width, width) for _ in range(4))
        self.dropout = nn.Dropout(settings.dropout)
        self.heads, self.head_width = settings.heads, width // settings.heads

    def project(self, tokens: Tensor) -> KeysValues:
        keys, values = self._split(self.key(tokens)), self._split(self.value(tokens))
        return KeysValues(keys.permute(0, 2, 3, 1), values.transpose(1, 2))

    def forward(
        self, asking: Tensor, source: KeysValues, mask: Tensor | None = None
    ) -> tuple[Tensor, Tensor]:
        queries = self._split(self.query(asking) * self.head_width**-0.5).transpose(1, 2)
        scores = queries @ source.keys
        if mask is not None:
            scores = torch.where(mask[:, None], scores, -torch.inf)
        weights = scores.softmax(3)
        mixed = self.dropout(weights) @ source.values
        return self.out(mixed.transpose(1, 2).flatten(2)), weights

    def _split(self, tokens: Tensor) -> Tensor:
        return tokens.reshape(tokens.shape[0], -1, self.heads, self.head_width)


class _DecoderLayer(nn.Module):
    """One layer, which both streams go through with the same weights."""

    def __init__(self, settings: TwoStreamSettings, width: int) -> None:
        super().__init__()
        self.query_norm, self.context_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.to_text = _Attention(settings, width)
        self.image_norm = nn.LayerNorm(width)
        self.to_image = _Attention(settings, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, settings.hidden)
        self.reduce = nn.Linear(settings.hidden, width)
        self.dropout = nn.Dropout(settings.dropout)

    def forward(
        self, stream: Tensor, normed: Tensor, text: KeysValues, mask: Tensor, image: KeysValues
    ) -> tuple[Tensor, Tensor]:
        stream = stream + self.dropout(self.to_text(normed, text, mask)[0])
        looked, attention = self.to_image(self.image_norm(stream), image)
        stream = stream + self.dropout(looked)
        hidden = self.dropout(F.gelu(self.expand(self.mlp_norm(stream))))
        return stream + self.dropout(self.reduce(hidden)), attention
