"""An encoder for PARSeq that is built on the trunk of a CTC model.

An attention decoder spends most of its training on learning where the nth character stands. A CTC
model has found that already, so each frame is told how many characters came before it. No frame
needs a position of its own then, and a crop may have any width.
"""

from dataclasses import dataclass

from torch import Tensor, nn
from torch.nn import functional as F

from literatim.imaging.preprocessing import Preprocessing
from literatim.nets.conv_attention import ROWS, ConvAttention, ConvAttentionSettings
from literatim.text.charset import BLANK, FULL

_MAX_COUNT = 63  # later characters share its embedding


@dataclass(frozen=True)
class CountedSettings(ConvAttentionSettings):
    classes: int = len(FULL) + 1  # of the CTC model, which need not be those of the decoder


class CountedFrames(nn.Module):
    def __init__(self, settings: CountedSettings, size: tuple[int, int]) -> None:
        super().__init__()
        self.width, self.rows, self.classes = settings.width, ROWS, settings.classes
        self.frames = ConvAttention(settings, Preprocessing(size[0]), self.classes)
        self.by_row = nn.Linear(self.width, ROWS * self.width)
        self.letters = nn.Linear(self.classes, self.width, bias=False)
        # Each count has two embeddings: for the frames of that character, and for the gap after it.
        self.positions = nn.Embedding(2 * (_MAX_COUNT + 1), self.width)
        self.norm = nn.LayerNorm(self.width)
        nn.init.normal_(self.letters.weight)

    def forward(self, pixels: Tensor) -> Tensor:
        """uint8 (batch, height, width, 3) to (batch, rows * frames, width)."""
        frames = self.frames.encode(pixels)
        probs = self._in_rows(self.frames.head(frames), self.classes).float().softmax(2)
        path = probs.argmax(2)
        is_gap = path == BLANK
        starts = ~is_gap & (path != F.pad(path, (1, 0), value=BLANK)[:, :-1])
        counts = starts.long().cumsum(1).clamp(max=_MAX_COUNT)
        seen = self._in_rows(self.by_row(frames), self.width)
        # The root lifts the runners-up, among which the decoder has to choose.
        letters = self.letters((probs + 1e-6).sqrt())
        return self.norm(seen + letters + self.positions(2 * counts + is_gap.long()))

    def _in_rows(self, values: Tensor, size: int) -> Tensor:
        """(batch, frames, rows * size) to (batch, rows * frames, size)."""
        return values.reshape(values.shape[0], -1, ROWS, size).transpose(1, 2).flatten(1, 2)
