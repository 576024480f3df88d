"""docTR's `{name: label}`, MMOCR's `data_list`, Label Studio's tasks, and records or JSON lines."""

import itertools
import json
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from literatim._util.logs import log
from literatim.data.columns import find_columns, is_our_output, names_an_image, names_both, plain
from literatim.data.regions import label_studio_regions, listed_regions
from literatim.data.sample import NoLabelsError, OtherContentError, Sample
from literatim.data.text_list import numbered_lines
from literatim.errors import DataError

_REGIONS = "regions"
_LOOK_AHEAD = 1000  # records, among which one must name an image


def read_json(path: Path) -> Iterator[Sample]:
    content = _parse("\n".join(line for _, line in numbered_lines(path)), str(path))
    if isinstance(content, dict):
        names = filter(names_an_image, content)
        named = ({"image": name, "text": label} for name, label in content.items())
        content = _lower(content).get("datalist", named if any(names) else ())
    return _samples(path, enumerate(content, 1) if isinstance(content, Iterable) else ())


def read_json_lines(path: Path) -> Iterator[Sample]:
    lines = ((number, line) for number, line in numbered_lines(path) if line.strip())
    return _samples(path, ((number, _parse(line, f"{path}:{number}")) for number, line in lines))


def _samples(path: Path, records: Iterable[tuple[int, Any]]) -> Iterator[Sample]:
    done = _without_open_tasks(path, records)
    rows, ahead = itertools.tee((n, _fields(record, f"{path}:{n}")) for n, record in done)
    if not any(_is_labelled(fields) for _, fields in itertools.islice(ahead, _LOOK_AHEAD)):
        raise NoLabelsError(f"{path}: expected images' paths, each with its label")
    del ahead  # or every later row would be kept for it
    for count, (number, fields) in enumerate(rows):
        origin, values = f"{path}:{number}", list(fields.values())
        if isinstance(regions := fields.get(_REGIONS), tuple):
            name = next(filter(names_an_image, values), "")
            yield replace(Sample.listed(path, number, name, ""), regions=regions)
            continue
        image, label = find_columns(list(fields), values, origin)
        if label >= len(values) or not isinstance(values[label], str):
            kind = DataError if count or None in values else NoLabelsError
            raise kind(f"{origin}: expected the label as a string; a crop with no text has ''")
        yield Sample.listed(path, number, str(values[image]), values[label])


def _without_open_tasks(
    path: Path, records: Iterable[tuple[int, Any]]
) -> Iterator[tuple[int, Any]]:
    """Pass over the tasks of Label Studio that were skipped, or that nobody has annotated."""
    count = 0
    for number, record in records:
        if _is_a_task(fields := _lower(record)) and not _results_of(fields):
            count += 1
        else:
            yield number, record
    if count:
        log.warning("%s: passed over %s of its tasks, which have no annotation", path, f"{count:,}")


def _is_a_task(fields: dict[str, Any]) -> bool:
    return isinstance(fields.get("data"), dict) and isinstance(fields.get("annotations"), list)


def _results_of(task: dict[str, Any]) -> list[Any]:
    kept = [each for each in map(_lower, task["annotations"]) if not each.get("wascancelled")]
    return next(filter(None, (each.get("result") for each in reversed(kept))), [])


def _is_labelled(fields: dict[str, Any]) -> bool:
    return names_both(fields) or (len(fields) > 1 and any(map(names_an_image, fields.values())))


def _fields(record: object, origin: str) -> dict[str, Any]:
    """A record's fields, with the label brought up from wherever its tool nests it."""
    fields = _lower(record)
    if is_our_output(fields) or fields.keys() == {"path", "error"}:
        raise OtherContentError.results(origin)
    if _is_a_task(fields):
        return _label_studio(fields, origin)
    if isinstance(instances := fields.pop("instances", None), list):
        is_crop = len(instances) == 1 and not _lower(instances[0]).keys() & {"bbox", "polygon"}
        if not is_crop:
            return fields | {_REGIONS: listed_regions(instances, origin)}
        fields["text"] = _lower(instances[0]).get("text")
    for name in (_REGIONS, "words"):
        if isinstance(listed := fields.get(name), list) and all(map(_has_polygon, listed)):
            return fields | {_REGIONS: listed_regions(listed, origin)}
    return fields


def _has_polygon(region: object) -> bool:
    return "polygon" in _lower(region)


def _label_studio(task: dict[str, Any], origin: str) -> dict[str, Any]:
    """A task whose image has regions, or one transcription."""
    results = _results_of(task)
    values = [_lower(_lower(each).get("value")) for each in results]
    image = task.get("fileupload") or next(
        filter(names_an_image, _lower(task["data"]).values()), ""
    )
    if any(value.keys() & {"x", "points"} for value in values):
        return {
            "image": image,
            _REGIONS: label_studio_regions(list(map(_lower, results)), origin),
        }
    rows = [row for value in values for row in value.get("text", ())]
    if not rows:
        raise DataError(f"{origin}: this Label Studio task has no transcription")
    return {"image": image, "text": " ".join(map(str, rows))}


def _lower(record: object) -> dict[str, Any]:
    return {plain(key): value for key, value in record.items()} if isinstance(record, dict) else {}


def _parse(text: str, origin: str) -> Any:
    try:
        return json.loads(text, parse_int=str, parse_float=str)  # 1.50 stays 1.50
    except (ValueError, RecursionError) as error:
        raise DataError(f"{origin}: not valid JSON ({error})") from None
