"""The recogniser for CTC models."""

from collections.abc import Sequence

from PIL import Image

from literatim.decoding.decoder import CtcDecoder, build_decoder
from literatim.decoding.emissions import Emissions
from literatim.imaging.preprocessing import Preprocessed
from literatim.options import Options
from literatim.recognition.base import SecondLook
from literatim.recognition.ctc.graph import Graph
from literatim.recognition.ctc.inference import infer
from literatim.recognition.ctc.second_look import second_look


class CtcRecogniser:
    threads_share_a_crop = False

    def __init__(self, graph: Graph, name: str = "") -> None:
        self.name, self.config, self._graph = name, graph.config, graph

    def preprocess(self, image: Image.Image) -> Preprocessed:
        return self.config.preprocessing.apply(image)

    def infer(self, crops: Sequence[Preprocessed]) -> list[Emissions]:
        return infer(self._graph, crops)

    def second_look(
        self, source: Image.Image, crop: Preprocessed, first: Emissions
    ) -> SecondLook[Emissions] | None:
        preprocessing = self.config.preprocessing
        # A network of one fixed size was not trained to bear other cuts.
        return None if preprocessing.fixed else second_look(source, crop, first, preprocessing)

    def decoder(self, options: Options) -> CtcDecoder:
        return build_decoder(self.config, options)

    def greedy_decoder(self) -> CtcDecoder:
        return CtcDecoder(self.config.calibration, is_greedy=True)
