"""Turns parsed TOML or JSON into frozen dataclasses, and names the key that is wrong.

Training machines may lack pydantic, and reading must start without it.
"""

import dataclasses
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def parse(kind: type[T], values: object, where: str = "") -> T:
    """Raises `ValueError` for an unknown key, a missing one or a value of the wrong type."""
    if not isinstance(values, Mapping):
        raise ValueError(f"{where.rstrip('.') or 'the top level'} must be a table")
    hints = typing.get_type_hints(kind)
    if unknown := sorted(values.keys() - hints.keys()):
        raise ValueError(f"unknown setting {where}{unknown[0]}; known: {', '.join(hints)}")
    fields = {key: _convert(hints[key], value, where + key) for key, value in values.items()}
    try:
        return kind(**fields)
    except TypeError as error:
        raise ValueError(str(error)) from None


def _convert(hint: Any, value: object, name: str) -> object:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is types.UnionType:  # always `something | None`
        return None if value is None else _convert(arguments[0], value, name)
    if dataclasses.is_dataclass(hint):
        return parse(typing.cast(type, hint), value, f"{name}.")
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_convert(arguments[0], item, name) for item in value)
    if (hint, type(value)) in ((float, int), (Path, str)):
        return hint(value)
    if type(value) is (origin or hint):
        return value
    raise ValueError(f"{name} must be of type {(origin or hint).__name__}, not {value!r}")
