"""What the pipeline asks of every kind of model."""

from collections.abc import Generator, Sequence
from typing import Protocol, TypeAlias, TypeVar, runtime_checkable

from PIL import Image

from literatim.decoding.candidates import Opinion
from literatim.imaging.preprocessing import Preprocessed
from literatim.models.config import ModelConfig
from literatim.options import Options
from literatim.results import Reading

Output = TypeVar("Output")  # of the network, for one crop: `Emissions`, from a CTC model
Output_contra = TypeVar("Output_contra", contravariant=True)
# Yields a round of inputs, is sent their outputs, and at last returns all views of its crop.
Look: TypeAlias = Generator[list[Preprocessed], list[Output], list[Output]]


class Decoder(Protocol[Output_contra]):
    """Turns a network's outputs into readings, under one set of options."""

    def decode(self, batch: Sequence[Sequence[Output_contra]]) -> list[Reading]:
        """Read each crop from the outputs of its views."""


@runtime_checkable
class Judge(Protocol[Output_contra]):
    """A decoder that can score any text, and so serve a second model."""

    def opinion(self, views: Sequence[Output_contra]) -> Opinion: ...


class Recogniser(Protocol[Output]):
    """A network, and the decoders for its outputs. It starts no threads."""

    @property
    def name(self) -> str: ...

    @property
    def config(self) -> ModelConfig: ...

    @property
    def threads_share_a_crop(self) -> bool:
        """Whether one crop is work for all threads. Otherwise each takes crops of its own."""

    def preprocess(self, image: Image.Image) -> Preprocessed: ...

    def infer(self, crops: Sequence[Preprocessed]) -> list[Output]:
        """Run the network. Most of this is native code, which threads do side by side."""

    def second_look(
        self, source: Image.Image, crop: Preprocessed, first: Output
    ) -> Look[Output] | None:
        """Start to read a crop in further views, or return None where those can't help."""

    def decoder(self, options: Options) -> Decoder[Output]:
        """Build a decoder, or raise `OptionError` for an option that can't apply to this model."""

    def greedy_decoder(self) -> Decoder[Output]:
        """Build the quickest decoder, which uses no search, no context and no constraint."""
