"""Typed access to parsed JSON whose shape cannot be trusted."""

import dataclasses
import hashlib
import json
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeVar, cast

Object = dict[str, Any]
T = TypeVar("T")
K = TypeVar("K")


def as_object(value: object) -> Object:
    return cast(Object, value) if isinstance(value, dict) else {}


def as_list(value: object) -> list[Any]:
    return cast(list[Any], value) if isinstance(value, list) else []


def as_text(value: object) -> str:
    if value is None:
        return ""
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def as_texts(value: object) -> tuple[str, ...]:
    """A list of strings, where people also write a single one."""
    return (
        (value,)
        if isinstance(value, str)
        else tuple(as_text(item) for item in as_list(value))
    )


def as_number(value: object) -> float | None:
    """A finite number, quoted or not. Booleans, NaN and infinity are none."""
    if isinstance(value, bool) or not isinstance(value, int | float | str):
        return None
    try:
        result = float(value)
    except (ValueError, OverflowError):
        return None
    return result if math.isfinite(result) else None


def as_flag(value: object) -> bool | None:
    if not isinstance(value, bool | int | str):
        return None
    words = {
        "true": True,
        "yes": True,
        "1": True,
        "false": False,
        "no": False,
        "0": False,
    }
    return words.get(str(value).strip().lower())


def exact(value: float) -> Decimal:
    """The decimal that was written, so that 0.96 - 0.94 is 0.02 and not a hair more."""
    return Decimal(repr(value))


def total(values: Sequence[float | None]) -> float | None:
    """A sum that is unknown as soon as one part is."""
    return None if None in values else sum(value or 0 for value in values)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups: dict[K, list[T]] = {}
    for item in items:
        groups.setdefault(key(item), []).append(item)
    return groups


def lower_keys(data: Object) -> Object:
    return {key.strip().lower(): value for key, value in data.items()}


def dig(value: object, path: str) -> Any:
    """Follow a dotted path through objects and lists. A key may itself hold dots."""
    fields = as_object(value)
    if path in fields:
        return fields[path]
    head, _, rest = path.partition(".")
    items = as_list(value)
    child = (
        items[int(head)]
        if head.isdecimal() and int(head) < len(items)
        else fields.get(head)
    )
    return dig(child, rest) if rest and child is not None else child


def leaves(value: object, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Every scalar with its dotted path."""
    if isinstance(value, dict | list):
        nested = cast(object, value)
        for key, child in [*as_object(nested).items(), *enumerate(as_list(nested))]:
            yield from leaves(child, f"{prefix}.{key}" if prefix else str(key))
    else:
        yield prefix, value


def jsonable(value: object) -> Any:
    """Plain data that strict JSON can hold: NaN and infinity become null."""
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
        return {
            field.name: jsonable(getattr(value, field.name))
            for field in dataclasses.fields(value)
        }
    if dump := getattr(value, "model_dump", None):
        return jsonable(dump(by_alias=True))
    return float(value) if isinstance(value, Decimal) else str(value)


class JsonFields:
    """For a dataclass whose JSON is its fields. Their names are then released ones."""

    def as_json(self) -> Object:
        return jsonable(self)


def digest(value: object) -> str:
    return hashlib.sha256(
        json.dumps(jsonable(value), sort_keys=True).encode()
    ).hexdigest()
