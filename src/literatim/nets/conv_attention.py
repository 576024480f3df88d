"""The default network: convolutions see strokes, attention compares letters, CTC reads frames."""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional as F

from literatim.imaging.preprocessing import Preprocessing
from literatim.models.config import Decoding
from literatim.nets.layers import Residual, conv, standardise
from literatim.nets.network import Network

STRIDE = 4  # pixels of input to a frame
ROWS = 2  # of text; each has its own frames


@dataclass(frozen=True)
class ConvAttentionSettings:
    channels: tuple[int, ...] = (32, 64, 128)  # at a half, a quarter and an eighth of the height
    blocks: tuple[int, ...] = (0, 2, 2)  # residual convolutions at each of those
    width: int = 192
    layers: int = 3
    heads: int = 4
    hidden: int = 384

    def __post_init__(self) -> None:
        if len(self.channels) != 3 or len(self.blocks) != 3:
            raise ValueError("channels and blocks have three entries each")
        if self.heads < 1 or self.width % self.heads:
            raise ValueError("width must be a multiple of heads")


class Frames(nn.Module):
    """Encodes a crop of any width into a sequence of frames."""

    def __init__(self, settings: ConvAttentionSettings, height: int) -> None:
        super().__init__()
        first, second, third = settings.channels
        entries = (
            conv(3, first, 4, 2),
            conv(first, second, 3, 2),
            conv(second, third, 3, (2, 1)),
        )
        self.features = nn.Sequential(
            *(
                nn.Sequential(entry, *(Residual(channels) for _ in range(blocks)))
                for entry, channels, blocks in zip(
                    entries, settings.channels, settings.blocks, strict=True
                )
            )
        )
        self.columns = nn.Linear(third * height // 8, settings.width)
        self.context = nn.Sequential(
            *(
                _EncoderLayer(settings.width, settings.heads, settings.hidden)
                for _ in range(settings.layers)
            )
        )
        self.norm = nn.LayerNorm(settings.width)

    def encode(self, pixels: Tensor, positions: Tensor | None = None) -> Tensor:
        """uint8 (batch, height, width, 3) to features (batch, frames, width)."""
        maps = self.features(standardise(pixels))
        frames = self.columns(maps.permute(0, 3, 2, 1).flatten(2))
        return self.norm(self.context(frames if positions is None else frames + positions))


class ConvAttention(Frames, Network):
    decoding, objective = Decoding("ctc"), "ctc"

    def __init__(
        self, settings: ConvAttentionSettings, preprocessing: Preprocessing, classes: int
    ) -> None:
        super().__init__(settings, preprocessing.height)
        self.head = nn.Linear(settings.width, ROWS * classes)
        self.classes = classes

    def forward(self, pixels: Tensor) -> Tensor:
        """Logits (batch, rows, frames, classes)."""
        logits = self.head(self.encode(pixels)).float()
        return logits.reshape(pixels.shape[0], -1, ROWS, self.classes).transpose(1, 2)

    def by_class(self, parameter: Tensor) -> Tensor:
        return parameter.view(ROWS, -1, *parameter.shape[1:]).transpose(0, 1)


class _EncoderLayer(nn.Module):
    """A pre-norm transformer layer, after a convolution that gives it order."""

    def __init__(self, width: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.neighbours = nn.Conv2d(width, width, (1, 5), padding=(0, 2), groups=width)
        self.attention_norm = nn.LayerNorm(width)
        self.qkv = nn.Linear(width, 3 * width)
        self.attended = nn.Linear(width, width)
        self.mlp_norm = nn.LayerNorm(width)
        self.expand = nn.Linear(width, hidden)
        self.reduce = nn.Linear(hidden, width)
        self.heads, self.width = heads, width
        for last in (self.attended, self.reduce):
            nn.init.zeros_(last.weight)

    def forward(self, frames: Tensor) -> Tensor:  # (batch, frames, width)
        batch = frames.shape[0]
        near = self.neighbours(frames.unsqueeze(1).permute(0, 3, 1, 2))
        frames = frames + near.permute(0, 2, 3, 1).squeeze(1)
        qkv = self.qkv(self.attention_norm(frames))
        qkv = qkv.reshape(batch, -1, 3 * self.heads, self.width // self.heads).transpose(1, 2)
        query, key, value = qkv.split(self.heads, dim=1)
        weights = (query @ key.transpose(2, 3) * (self.width // self.heads) ** -0.5).softmax(3)
        frames = frames + self.attended((weights @ value).transpose(1, 2).flatten(2))
        return frames + self.reduce(F.relu(self.expand(self.mlp_norm(frames))))
