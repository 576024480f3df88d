"""A CTC model with one set of options."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock

from literatim.decoding.decoder import Decoder
from literatim.errors import OptionError
from literatim.imaging.preprocessing import Fitted
from literatim.models.config import ModelConfig
from literatim.options import Options, constraint_for
from literatim.recognition.ctc.graph import Model
from literatim.recognition.ctc.inference import look
from literatim.results import Reading
from literatim.text.charset import Charset
from literatim.text.lm.language_model import WordPrior
from literatim.text.lm.word_table import table_for
from literatim.text.word_lists import clean_words

_MAX_UNSPELLABLE = 0.05  # of a language's words; every list holds some foreign ones

_table = lru_cache(4)(table_for)
_charset = lru_cache(4)(Charset)


class CtcEngine:
    threads_share_a_crop = False

    def __init__(self, model: Model) -> None:
        self.config, self._model = model.config, model

    def recogniser(self, options: Options) -> "CtcRecogniser":
        return CtcRecogniser(self._model, build_decoder(self.config, options))


@dataclass(frozen=True)
class CtcRecogniser:
    model: Model
    decoder: Decoder

    def by_sight(self) -> "CtcRecogniser":
        return CtcRecogniser(self.model, Decoder(self.decoder.charset, self.decoder.calibration))

    def read(self, crops: Sequence[Fitted], interpreting: Lock) -> list[Reading]:
        sights = look(self.model, crops)
        with interpreting:
            return [self.decoder.read(sight) for sight in sights]


def build_decoder(config: ModelConfig, options: Options) -> Decoder:
    charset = _charset(config.charset)
    context = config.context.default if options.context is None else float(options.context)
    prior = None
    if context or options.language != "en" or options.vocabulary is not None:
        prior = _prior(charset, options.language, options.vocabulary)
    # A lexicon is all the word knowledge there is: its common words deserve no favour.
    weight = context * config.context.weight if options.lexicon is None else 0
    return Decoder(
        charset,
        config.calibration,
        prior if weight else None,
        weight,
        constraint_for(charset, options),
        options.alternatives,
    )


@lru_cache(4)
def _prior(charset: Charset, language: str, vocabulary: tuple[str, ...] | None) -> WordPrior:
    table = _table(language)
    if language != "en" and table.share_beyond(charset.characters) > _MAX_UNSPELLABLE:
        raise OptionError(
            f"the model's charset lacks common letters of the language {language!r}; "
            "it needs another model"
        )
    return WordPrior(table, () if vocabulary is None else clean_words(vocabulary, "vocabulary"))
