"""Writes the tables of keys in configuration.md from the config models."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Literal, get_args, get_origin

from gatedeck.core.config.evaluation import ScorerSettings
from gatedeck.core.config.llm import Endpoint
from gatedeck.core.config.load import Config, section_in
from pydantic import BaseModel
from pydantic.fields import FieldInfo

PAGE = Path(__file__).with_name("configuration.md")
_MARK = "from core/config. -->\n"

# What each table is for, since a reader may arrive at its heading by a link.
_INTRODUCTIONS = {
    "checkpoints": "[Questions that wait for you](console.md).",
    "loops.NAME": "One [loop](gates-and-loops.md). A *snapshot* is a dated file of its "
    "measurements.",
    "loops.NAME.drift": "Rejects an edit that moves an embedding too far.",
    "loops.NAME.partitions": "Rejects an edit that worsens any one part of a snapshot.",
    "loops.NAME.noise": "Takes the threshold from [measured noise](trust.md#evidence).",
    "loops.NAME.cross": "Rejects an edit that another loop's gate rejects.",
    "loops.NAME.latency": "Keeps a second metric within limits.",
    "verify": "[Testing claims](verification.md) with *variants*: the experiment with "
    "one thing swapped.",
    "verify.claims.NAME": "One claim's own settings.",
    "verify.swaps": "One variant to try.",
    "llm": "The model behind `[verify]`'s `llm` back end.",
    "spend": "Limits on the workspace's total, in US dollars.",
    "evaluation": "[Comparing models](evaluation.md).",
    "evaluation.scorers.NAME": "A model that scores rows. It also takes `[llm]`'s keys "
    "from `model` to `omit_fields`.",
    "numeric.NAME": "A check against a [reference record](goldens.md).",
    "numeric.NAME.invariants": "A rule that every record must obey.",
    "runs.slurm": "Each [Slurm job](clusters.md).",
}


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
    if choices and get_origin(field.annotation) is dict:
        keys = _choices(get_args(field.annotation)[0])
        meaning = f"{meaning} Its keys are {', '.join(keys)}."
    elif len(choices) > 1:
        meaning = f"{meaning} Takes {', '.join(choices)}."
    return f"| `{name}` | {_default(field)} | {meaning} |"


def _is_listed_under_llm(model: type[BaseModel], name: str) -> bool:
    return model is ScorerSettings and name in Endpoint.model_fields


def _tables(model: type[BaseModel], path: str, title: str) -> Iterator[str]:
    """The table of `model`'s own keys, and then those of the tables inside it."""
    lines = [f"### {title}\n"]
    if path in _INTRODUCTIONS:
        lines.append(f"{_INTRODUCTIONS[path]}\n")
    lines += ["| key | default | meaning |", "|---|---|---|"]
    nested: dict[str, type[BaseModel]] = {}
    for name, field in model.model_fields.items():
        section = section_in(field.annotation)
        if section:
            nested[name] = section
        elif not _is_listed_under_llm(model, name):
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
