"""The options of reading. Keywords, flags and the server's fields all come from here."""

import inspect
import re
import typing
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Annotated, Any, Literal, NamedTuple, TypedDict, TypeVar, Unpack

from literatim.errors import OptionError
from literatim.text.constraints.pattern import MAX_LENGTH
from literatim.text.word_lists import WordSource, gather_words

F = TypeVar("F", bound=Callable[..., Any])
Effort = Literal["fast", "normal", "best"]

MAX_ALTERNATIVES = 100
WORDS = "Word knowledge and constraints"
_INLINE_FLAGS = {"a": re.ASCII, "i": re.IGNORECASE, "s": re.DOTALL, "x": re.VERBOSE}


@dataclass(frozen=True)
class About:
    """What an option means, and how a flag or a field gives it."""

    help: str
    default: Any = None
    plain: Any = str | None  # its type as a flag or a field
    is_word_list: bool = False  # a flag names a file, and a field holds an entry on each line
    bounds: tuple[float, float] | None = None
    choices: tuple[str, ...] = ()
    max_length: int | None = None  # in a field
    metavar: str | None = None
    group: str | None = None  # in the command's help


class Options(TypedDict, total=False):
    """The keywords of every call that reads."""

    effort: Annotated[
        Effort,
        About(
            "fast reads each crop once. normal reads an unsure one again, in other views. "
            "best then asks a second model, which is a download.",
            "normal",
            str,
            choices=typing.get_args(Effort),
            metavar="fast|normal|best",
        ),
    ]
    context: Annotated[
        float | None,
        About(
            "How much to trust words, from 0 (sight alone) to 1 (best on ordinary words). "
            "The model's own light default, unless given.",
            plain=float | None,
            bounds=(0, 1),
            group=WORDS,
        ),
    ]
    language: Annotated[
        str,
        About("Whose words context draws on, such as de.", "en", str, max_length=20, group=WORDS),
    ]
    vocabulary: Annotated[
        WordSource | None,
        About("Your own words, for context to prefer.", is_word_list=True, group=WORDS),
    ]
    lexicon: Annotated[
        WordSource | None,
        About("The only texts allowed, matched in any case.", is_word_list=True, group=WORDS),
    ]
    pattern: Annotated[
        str | re.Pattern[str] | None,
        About(
            "A regular expression that the whole text must match.",
            max_length=MAX_LENGTH,
            metavar="REGEX",
            group=WORDS,
        ),
    ]
    allow: Annotated[
        str | None,
        About(
            "The only characters allowed, such as A-Z0-9.",
            max_length=MAX_LENGTH,
            metavar="CHARACTERS",
            group=WORDS,
        ),
    ]
    rotate: Annotated[bool, About("Also try upside down and on either side.", False, bool)]
    alternatives: Annotated[
        int, About("How many next best texts to return.", 0, int, bounds=(0, MAX_ALTERNATIVES))
    ]


class Option(NamedTuple):
    name: str
    type: Any
    about: About


OPTIONS = tuple(
    Option(name, *typing.get_args(hint))
    for name, hint in typing.get_type_hints(Options, include_extras=True).items()
)
DEFAULTS: Mapping[str, Any] = {option.name: option.about.default for option in OPTIONS}


def resolve(**given: Unpack[Options]) -> Options:
    """Check the options and fill in their defaults. Word lists become tuples, and patterns text."""
    for name in given.keys() - DEFAULTS.keys():
        raise TypeError(f"unexpected keyword argument {name!r}; known: {', '.join(DEFAULTS)}")
    values = {**DEFAULTS, **given}
    resolved = {name: _checked(name, values[name], about) for name, _, about in OPTIONS}
    if resolved["lexicon"] is not None and resolved["vocabulary"] is not None:
        raise OptionError("a lexicon is a closed list, so a vocabulary can't add words to it")
    return typing.cast(Options, resolved)


def is_constrained(options: Options) -> bool:
    return (options["pattern"], options["lexicon"], options["allow"]) != (None, None, None)


def changed_in(options: Options) -> Iterator[str]:
    """The names of the options that differ from their defaults."""
    return (name for name, value in options.items() if value != DEFAULTS[name])


def with_parameters(function: F, parameters: list[inspect.Parameter], without: str = "") -> F:
    """Show `parameters` in the function's signature, in place of `**options` and of `without`."""
    signature = inspect.signature(function)
    own = [
        each
        for each in signature.parameters.values()
        if each.kind != each.VAR_KEYWORD and each.name != without
    ]
    function.__signature__ = signature.replace(parameters=[*own, *parameters])  # type: ignore[attr-defined]
    function.__annotations__ |= {each.name: each.annotation for each in parameters}
    return function


def keyword(name: str, annotation: Any, default: Any) -> inspect.Parameter:
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=annotation
    )


def takes_options(function: F) -> F:
    """List the options in a function's signature and docstring, where `help` finds them."""
    lines = "".join(f"\n    {name}: {about.help}" for name, _, about in OPTIONS)
    function.__doc__ = f"{inspect.cleandoc(function.__doc__ or '')}\n\nOptions:{lines}"
    return with_parameters(function, [keyword(o.name, o.type, o.about.default) for o in OPTIONS])


def _checked(name: str, value: Any, about: About) -> Any:
    if value is None and about.default is None:
        return None
    if about.is_word_list:
        return gather_words(value, name)
    if about.bounds:
        low, high = about.bounds
        is_number = isinstance(value, int if about.plain is int else Real)
        if not (is_number and low <= value <= high):
            raise OptionError(f"{name} must be a number from {low} to {high}, not {value!r}")
        return value
    if about.plain is bool:
        return bool(value)
    if name == "pattern" and isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        flags = "".join(letter for letter, flag in _INLINE_FLAGS.items() if value.flags & flag)
        return f"(?{flags}){value.pattern}" if flags else value.pattern
    if not isinstance(value, str):
        raise OptionError(f"{name} must be a string, not {value!r}")
    if about.choices and (value := value.lower()) not in about.choices:
        raise OptionError(f"{name} is one of {', '.join(about.choices)}, not {value!r}")
    return value
