"""The options of verifying and of finding, both of which go by sight alone."""

import re
from collections.abc import Callable
from typing import TypedDict

from literatim.decoding.constraint import constraint_for
from literatim.decoding.spotting import Spotter
from literatim.errors import OptionError
from literatim.imaging.paging import Pages, Paging
from literatim.matching.claims import Markup
from literatim.matching.codes import CodeName, code_named
from literatim.models.config import ModelConfig
from literatim.options import Effort, Options, resolve
from literatim.text.charset import Charset
from literatim.text.word_lists import WordSource

_OUTER_BOUNDARIES = re.compile(r"^((?:\(\?[a-z]+\))?)\\b|(?<!\\)\\b$")


class SightOptions(TypedDict, total=False):
    effort: Effort
    rotate: bool
    detect: bool
    pages: Pages | None
    dpi: float | None
    password: str | None


class VerifyOptions(SightOptions, total=False):
    ignore_case: bool
    ignore_punctuation: bool
    complete: bool
    markup: Markup


class FindOptions(SightOptions, total=False):
    pattern: str | re.Pattern[str] | None
    lexicon: WordSource | None
    check: Callable[[str], object] | None
    code: CodeName | None


def by_sight(given: SightOptions, kind: type[SightOptions], takes_context: bool) -> Options:
    """The options of reading that go with these."""
    for name in given.keys() - kind.__annotations__.keys():
        known = ", ".join(kind.__annotations__)
        raise TypeError(f"unexpected keyword argument {name!r}; known: {known}")
    effort, rotate = given.get("effort", "normal"), given.get("rotate", False)
    return resolve(effort=effort, rotate=rotate, context=0 if takes_context else None)


def paging_of(options: SightOptions) -> Paging:
    return Paging.of(options.get("pages"), options.get("dpi"), options.get("password"))


def spotter_for(config: ModelConfig, options: FindOptions) -> Spotter:
    if not config.capabilities.is_ctc:
        raise OptionError("finding needs a CTC model, such as the bundled one")
    pattern, lexicon, check = options.get("pattern"), options.get("lexicon"), options.get("check")
    code = None
    if name := options.get("code"):
        if any(each is not None for each in (pattern, lexicon, check)):
            raise OptionError("a code has its own pattern and check; give either, and not both")
        pattern, check, *_ = code = code_named(name)
    own = resolve(pattern=pattern, lexicon=lexicon)
    if isinstance(pattern := own["pattern"], str):  # a match always ends at a word's boundary
        own["pattern"] = _OUTER_BOUNDARIES.sub(r"\1", pattern)
    if not (constraint := constraint_for(Charset(config.charset), own)):
        raise OptionError("give a pattern or a lexicon to find, or the name of a code")
    return (
        Spotter(constraint, check, code.spell, code.grouping)
        if code
        else Spotter(constraint, check)
    )
