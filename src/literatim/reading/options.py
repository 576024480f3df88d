"""The keywords of reading: checked once, and built into a decoder."""

from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

from literatim.errors import OptionError
from literatim.reading.config import ModelConfig
from literatim.reading.constraint import build_constraint
from literatim.reading.decoder import Decoder
from literatim.text.charset import Charset
from literatim.text.prior import WordPrior
from literatim.text.word_lists import clean_words
from literatim.text.word_table import table_for

MAX_ALTERNATIVES = 100

# Programs pass the same options crop after crop, and a long list takes a while to prepare.
_constraint = lru_cache(8)(build_constraint)
_table = lru_cache(4)(table_for)


@dataclass(frozen=True)
class Options:
    context: float | None = None
    language: str = "en"
    vocabulary: tuple[str, ...] | None = None
    lexicon: tuple[str, ...] | None = None
    pattern: str | None = None
    allow: str | None = None
    alternatives: int = 0

    def __post_init__(self) -> None:
        context, count = self.context, self.alternatives
        if context is not None and not (isinstance(context, Real) and 0 <= context <= 1):
            raise OptionError(f"context must be a number from 0 to 1, not {context!r}")
        if not (isinstance(count, int) and 0 <= count <= MAX_ALTERNATIVES):
            raise OptionError(f"alternatives must be from 0 to {MAX_ALTERNATIVES}, not {count!r}")
        for name in ("language", "pattern", "allow"):
            value = getattr(self, name)
            if not isinstance(value, str) and (value is not None or name == "language"):
                raise OptionError(f"{name} must be a string, not {value!r}")
        if self.lexicon is not None and self.vocabulary is not None:
            raise OptionError("a lexicon is a closed list, so a vocabulary can't add words to it")


def build_decoder(config: ModelConfig, options: Options) -> Decoder:
    charset = Charset(config.charset)
    context = config.context.default if options.context is None else float(options.context)
    constraint = prior = None
    if (options.allow, options.pattern, options.lexicon) != (None, None, None):
        constraint = _constraint(charset, options.allow, options.pattern, options.lexicon)
    if context or options.language != "en" or options.vocabulary is not None:
        prior = _prior(charset, options.language, options.vocabulary)
    # A lexicon is all the word knowledge there is: its common words deserve no favour.
    weight = context * config.context.weight if options.lexicon is None else 0
    return Decoder(
        charset,
        config.calibration,
        prior if weight else None,
        weight,
        constraint,
        options.alternatives,
    )


@lru_cache(4)
def _prior(charset: Charset, language: str, vocabulary: tuple[str, ...] | None) -> WordPrior:
    table = _table(language)
    if language != "en" and table.alphabet[0] not in charset.characters.lower():
        raise OptionError(f"the model's charset lacks the letters of the language {language!r}")
    return WordPrior(table, () if vocabulary is None else clean_words(vocabulary, "vocabulary"))
