"""Turns parsed TOML or JSON into dataclasses, and names the key that is wrong."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import msgspec
import msgspec.inspect

T = TypeVar("T")


def parse(kind: type[T], values: object, where: str = "", folder: Path = Path()) -> T:
    """Convert `values`, or raise `ValueError`. Relative paths start at `folder`.

    `where` is the table's own name with a dot, for messages.
    """

    def to_path(_: type, value: str) -> Path:
        return folder / Path(value).expanduser()

    _refuse_unknown(msgspec.inspect.type_info(kind), values, where)
    try:
        return msgspec.convert(values, kind, dec_hook=to_path)
    except msgspec.ValidationError as error:
        raise ValueError(str(error).replace("`$.", f"`{where}")) from None


def _refuse_unknown(kind: msgspec.inspect.Type, values: object, where: str) -> None:
    """Refuse the keys that msgspec would pass over in a dataclass, since they are mistyped ones."""
    if isinstance(kind, msgspec.inspect.UnionType):
        _refuse_unknown(kind.types[0], values, where)
    elif isinstance(kind, msgspec.inspect.VarTupleType) and isinstance(values, list):
        for value in values:
            _refuse_unknown(kind.item_type, value, where)
    elif isinstance(kind, msgspec.inspect.DataclassType) and isinstance(values, Mapping):
        fields = {field.name: field.type for field in kind.fields}
        for key, value in values.items():
            if key not in fields:
                raise ValueError(f"unknown setting {where}{key}; known: {', '.join(fields)}")
            _refuse_unknown(fields[key], value, f"{where}{key}.")
