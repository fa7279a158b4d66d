"""Writes the tables of keys in configuration.md from the config models."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from gatedeck.core.config.load import Config, section_in
from pydantic import BaseModel
from pydantic.fields import FieldInfo

PAGE = Path(__file__).with_name("configuration.md")
_MARK = "from core/config. -->\n"


def _choices(annotation: object) -> list[str]:
    if get_origin(annotation) is Literal:
        return [
            f"`{choice}`" for choice in get_args(annotation) if isinstance(choice, str)
        ]
    return [
        choice for argument in get_args(annotation) for choice in _choices(argument)
    ]


def _default(field: FieldInfo) -> str:
    if field.is_required():
        return "required"
    if field.default in (None, "", [], {}):
        return ""
    return f"`{json.dumps(field.default)}`"


def _row(name: str, field: FieldInfo) -> str:
    meaning = field.description
    choices = _choices(field.annotation)
    if len(choices) > 1:
        meaning = f"{meaning} Takes {', '.join(choices)}."
    return f"| `{name}` | {_default(field)} | {meaning} |"


def _tables(model: type[BaseModel], path: str, title: str) -> Iterator[str]:
    """The table of `model`'s own keys, and then those of the tables inside it."""
    lines = [f"### {title}\n", "| key | default | meaning |", "|---|---|---|"]
    nested: dict[str, type[BaseModel]] = {}
    for name, field in model.model_fields.items():
        section = section_in(field.annotation)
        if section:
            nested[name] = section
        else:
            lines.append(_row(name, field))
    yield "\n".join(lines)
    for name, section in nested.items():
        container = get_origin(model.model_fields[name].annotation)
        inner = f"{path}.{name}".lstrip(".")
        if container is dict:
            inner += ".NAME"
        heading = f"`[[{inner}]]`" if container is list else f"`[{inner}]`"
        yield from _tables(section, inner, heading)


def page() -> str:
    head, _, _ = PAGE.read_text(encoding="utf-8").partition(_MARK)
    return f"{head}{_MARK}\n" + "\n\n".join(_tables(Config, "", "Top level")) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
