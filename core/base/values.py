"""Plain values: reading JSON whose shape cannot be trusted, and making JSON to write.

The `as_…` functions never raise. A value of the wrong type gives an empty one or None.
"""

import dataclasses
import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar, cast

# A JSON object.
Object = dict[str, Any]
T = TypeVar("T")
K = TypeVar("K")

_FLAG_WORDS = {
    "true": True,
    "yes": True,
    "1": True,
    "false": False,
    "no": False,
    "0": False,
}


def as_object(value: object) -> Object:
    return cast(Object, value) if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []


def as_text(value: object) -> str:
    """Return a string as it is, None as an empty one, and anything else as JSON."""
    if value is None:
        return ""
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)


def as_texts(value: object) -> tuple[str, ...]:
    """Read a list of strings, or the single string that people write in its place."""
    if isinstance(value, str):
        return (value,)
    return tuple(as_text(item) for item in as_list(value))


def as_number(value: object) -> float | None:
    """Read a finite number, quoted or not. Booleans, NaN and infinity give None."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        result = float(value)
    except (ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None


def as_flag(value: object) -> bool | None:
    """Read true or false, yes or no, or 1 or 0, quoted or not and in any case."""
    if not isinstance(value, bool | int | str):
        return None
    return _FLAG_WORDS.get(str(value).strip().lower())


def exact(value: float) -> Decimal:
    """Return the decimal that was written, so that 0.96 - 0.94 is exactly 0.02."""
    return Decimal(repr(value))


def exact_mean(values: Sequence[float]) -> float:
    """The mean of the decimals that were written, so that 0.8 and 0.9 give 0.85."""
    return float(sum(map(exact, values)) / len(values))


def total(values: Sequence[float | None]) -> float | None:
    """Add up values. The sum is unknown (None) as soon as one of them is."""
    if None in values:
        return None
    return sum(value or 0 for value in values)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    """Group items by `key`, keeping their order. They need not be sorted."""
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def lower_keys(data: Object) -> Object:
    """Return a copy whose top-level keys are in lower case and stripped of spaces."""
    return {key.strip().lower(): value for key, value in data.items()}


_ABSENT = object()


def _field(fields: Object, name: str) -> Any:
    """The value of a key, as it is spelt or else in any letter case."""
    if name in fields:
        return fields[name]
    return lower_keys(fields).get(name.lower(), _ABSENT)


def dig(value: object, path: str) -> Any:
    """Follow a dotted path such as `runs.0.loss` through objects and lists.

    Letter case is ignored, -1 is a list's last item, and the last key may itself hold
    dots. A path that leads nowhere gives None.
    """
    fields = as_object(value)
    whole = _field(fields, path)
    if whole is not _ABSENT:
        return whole
    step, _, remainder = path.partition(".")
    items = as_list(value)
    if step.removeprefix("-").isdecimal() and -len(items) <= int(step) < len(items):
        child = items[int(step)]
    else:
        child = _field(fields, step)
    if child is _ABSENT:
        return None
    if remainder:
        return dig(child, remainder)
    return child


def last_key(path: str) -> str:
    """The end of a dotted path: `loss` for `runs.0.loss`."""
    return path.rpartition(".")[2]


def leaves(value: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield the dotted path and the value of every scalar inside `value`."""
    children: list[tuple[str | int, Any]]
    if isinstance(value, dict):
        children = list(cast(Object, value).items())
    elif isinstance(value, list):
        children = list(enumerate(cast(list[Any], value)))
    else:
        yield prefix, value
        return
    for key, child in children:
        path = f"{prefix}.{key}" if prefix else str(key)
        yield from leaves(child, path)


def jsonable(value: object) -> Any:
    """Convert anything to plain data that strict JSON can hold.

    NaN and infinity become null. Dataclasses and pydantic models become objects, with
    their fields in order. A type that is not known here, such as Path, becomes text.
    """
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if value is None or isinstance(value, str | int):
        return value
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in cast(Object, value).items()}
    if isinstance(value, list | tuple):
        return [jsonable(item) for item in cast(list[object], value)]
    if isinstance(value, datetime | date):
        return value.isoformat().replace("+00:00", "Z")
    if dataclasses.is_dataclass(value):
        fields = dataclasses.fields(value)
        return {field.name: jsonable(getattr(value, field.name)) for field in fields}
    model_dump = getattr(value, "model_dump", None)
    if model_dump:
        return jsonable(model_dump(by_alias=True))
    if isinstance(value, Decimal):
        return float(value)
    return str(value)


class JsonFields:
    """Gives a dataclass an `as_json` that holds its fields.

    Scripts then depend on the names of those fields, which can no longer change.
    """

    def as_json(self) -> Object:
        return jsonable(self)


def digest(value: object) -> str:
    """Return the SHA-256 of a value's JSON, whatever the order of its keys."""
    # Digests are stored and compared later, so this exact serialisation must stay.
    text = json.dumps(jsonable(value), sort_keys=True)
    return hashlib.sha256(text.encode()).hexdigest()
