"""docTR's `{name: label}`, MMOCR's `data_list`, a list of records, and JSON lines."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from literatim.data.columns import find_columns, names_an_image, plain
from literatim.data.sample import NoLabelsError, Sample
from literatim.data.text_list import numbered_lines
from literatim.errors import DataError


def read_json(path: Path) -> Iterator[Sample]:
    content = _parse("\n".join(line for _, line in numbered_lines(path)), str(path))
    if isinstance(content, dict):
        named = ({"image": name, "text": label} for name, label in content.items())
        content = _lower(content).get("datalist", named)
    return _samples(path, enumerate(content, 1) if isinstance(content, Iterable) else ())


def read_json_lines(path: Path) -> Iterator[Sample]:
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip())
    return _samples(path, ((number, _parse(line, f"{path}:{number}")) for number, line in lines))


def _samples(path: Path, records: Iterable[tuple[int, Any]]) -> Iterator[Sample]:
    started = False
    for number, record in records:
        origin, fields = f"{path}:{number}", _fields(record)
        values = list(fields.values())
        if not started and not (any(map(names_an_image, values)) and len(values) > 1):
            break
        image, label = find_columns(list(fields), values, origin)
        if label == len(values) or not isinstance(values[label], str):
            kind = DataError if started or None in values else NoLabelsError
            raise kind(f"{origin}: expected the label as a string; a crop with no text has ''")
        started = True
        yield Sample.listed(path, number, values[image], values[label])
    if not started:
        raise NoLabelsError(f"{path}: expected images' paths, each with its label")


def _fields(record: object) -> dict[str, Any]:
    fields = _lower(record)
    if isinstance(instances := fields.pop("instances", None), list):
        fields["text"] = _lower(instances[0]).get("text") if instances else None
    return fields


def _lower(record: object) -> dict[str, Any]:
    return {plain(key): value for key, value in record.items()} if isinstance(record, dict) else {}


def _parse(text: str, origin: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # 1.50 stays 1.50
    except (ValueError, RecursionError) as error:
        raise DataError(f"{origin}: not valid JSON ({error})") from None
