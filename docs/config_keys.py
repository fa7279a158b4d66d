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


def _row(name: str, field: FieldInfo) -> str:
    unset = field.default in (None, "", [], {})
    default = (
        "required"
        if field.is_required()
        else ""
        if unset
        else f"`{json.dumps(field.default)}`"
    )
    choices = _choices(field.annotation)
    takes = f" Takes {', '.join(choices)}." if len(choices) > 1 else ""
    return f"| `{name}` | {default} | {field.description}{takes} |"


def _tables(model: type[BaseModel], path: str, title: str) -> Iterator[str]:
    nested = {
        name: section
        for name, field in model.model_fields.items()
        if (section := section_in(field.annotation))
    }
    rows = [
        _row(name, field)
        for name, field in model.model_fields.items()
        if name not in nested
    ]
    yield "\n".join(
        [f"### {title}\n", "| key | default | meaning |", "|---|---|---|", *rows]
    )
    for name, section in nested.items():
        origin = get_origin(model.model_fields[name].annotation)
        inner = f"{path}.{name}".lstrip(".") + ".NAME" * (origin is dict)
        yield from _tables(
            section, inner, f"`[[{inner}]]`" if origin is list else f"`[{inner}]`"
        )


def page() -> str:
    head = PAGE.read_text(encoding="utf-8").partition(_MARK)[0]
    return f"{head}{_MARK}\n" + "\n\n".join(_tables(Config, "", "Top level")) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
