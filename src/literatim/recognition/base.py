"""What recognition asks of every kind of model."""

from collections.abc import Sequence
from typing import Protocol, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from literatim.decoding.candidates import NBest
from literatim.imaging.preprocessing import Preprocessed
from literatim.models.config import ModelConfig
from literatim.options import Options

Output = TypeVar("Output")  # of the network, for one crop: `Emissions`, from a CTC model
Output_contra = TypeVar("Output_contra", contravariant=True)


class Decoder(Protocol[Output_contra]):
    """Turns a network's outputs into readings, under one set of options."""

    def decode(self, batch: Sequence[Sequence[Output_contra]]) -> list[NBest]:
        """Read each crop from the outputs of its views."""


@runtime_checkable
class Scorer(Protocol[Output_contra]):
    """A decoder that can score any text, and so verify a claim or serve as a second model."""

    def score(self, views: Sequence[Output_contra], texts: Sequence[str]) -> NDArray[np.float64]:
        """Each text's log-probability, or NaN for one that the model can't spell."""


class SecondLook(Protocol[Output]):
    """Test-time augmentation of one unsure crop, in rounds. `seen` starts with its first view."""

    def next_round(self, seen: Sequence[Output]) -> list[Preprocessed]:
        """The inputs to run next, given the outputs so far. There are none once it is done."""

    def views(self, seen: Sequence[Output]) -> list[Output]:
        """The views to decode, from all the outputs."""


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
    ) -> SecondLook[Output] | None:
        """Plan further views of a crop, or return None where those can't help."""

    def decoder(self, options: Options) -> Decoder[Output]:
        """Build a decoder, or raise `OptionError` for an option that can't apply to this model."""

    def greedy_decoder(self) -> Decoder[Output]:
        """Build the quickest decoder, which uses no search, no context and no constraint."""
