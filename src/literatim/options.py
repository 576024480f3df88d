"""The keywords of reading, checked once."""

from dataclasses import dataclass
from functools import lru_cache
from numbers import Real

from literatim.decoding.constraint import Constraint, build_constraint
from literatim.errors import OptionError
from literatim.text.charset import Charset

MAX_ALTERNATIVES = 100

# Programs pass the same options crop after crop, and a long list takes a while to prepare.
_constraint = lru_cache(8)(build_constraint)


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


def constraint_for(charset: Charset, options: Options) -> Constraint | None:
    if (options.allow, options.pattern, options.lexicon) == (None, None, None):
        return None
    return _constraint(charset, options.allow, options.pattern, options.lexicon)
