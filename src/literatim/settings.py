"""Turns parsed TOML or JSON into frozen dataclasses, and names the key that is wrong.

Training machines may lack pydantic, and reading must start without it.
"""

import dataclasses
import inspect
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")


def parse(kind: type[T], values: object, where: str = "", folder: Path = Path()) -> T:
    """Raises `ValueError` for a wrong key or type. Relative paths start at `folder`."""
    if not isinstance(values, Mapping):
        raise ValueError(f"{where.rstrip('.') or 'the top level'} must be a table")
    hints = typing.get_type_hints(kind)
    if unknown := sorted(values.keys() - hints.keys()):
        raise ValueError(f"unknown setting {where}{unknown[0]}; known: {', '.join(hints)}")
    fields = {
        key: _convert(hints[key], value, where + key, folder) for key, value in values.items()
    }
    for name, parameter in inspect.signature(kind).parameters.items():
        if name not in fields and parameter.default is parameter.empty:
            raise ValueError(f"the setting {where}{name} is missing")
    return kind(**fields)


def choose(
    kinds: Mapping[str, tuple[Any, type]], table: Mapping[str, Any], where: str
) -> tuple[Any, Any]:
    """The entry of `kinds` that the table's `name` picks, with the rest parsed as its settings."""
    options = dict(table)
    name = options.pop("name", None)
    if not isinstance(name, str) or name not in kinds:
        raise ValueError(f"{where}name is {name!r}; known: {', '.join(kinds)}")
    build, kind = kinds[name]
    return build, parse(kind, options, where)


def _convert(hint: Any, value: object, name: str, folder: Path) -> object:
    origin, arguments = typing.get_origin(hint), typing.get_args(hint)
    if origin is types.UnionType:  # always `something | None`
        return None if value is None else _convert(arguments[0], value, name, folder)
    if dataclasses.is_dataclass(hint):
        return parse(typing.cast(type, hint), value, f"{name}.", folder)
    if origin is tuple and isinstance(value, list | tuple):
        return tuple(_convert(arguments[0], item, name, folder) for item in value)
    if origin is dict and isinstance(value, Mapping) and arguments[1] is not Any:
        return {k: _convert(arguments[1], v, f"{name}.{k}", folder) for k, v in value.items()}
    if hint is Path and isinstance(value, str):
        return folder / Path(value).expanduser()
    if hint is float and type(value) is int:
        return float(value)
    if type(value) is (origin or hint):
        return value
    raise ValueError(f"{name} must be of type {(origin or hint).__name__}, not {value!r}")
