"""Reading gatedeck.toml, with errors that name the key and suggest the right one."""

import re
import tomllib
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal, get_args

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import ErrorDetails

from ..base.errors import FileError
from ..base.files.lines import OnError, raise_error
from ..base.files.read import read_text
from ..base.values import Object, as_object
from .checkpoints import CheckpointSettings
from .evaluation import EvaluationSettings
from .llm import LlmSettings
from .loops import LoopSettings
from .notify import NotifySettings
from .numeric import HarnessSettings
from .runs import RunSettings
from .section import ConfigSection
from .spend import SpendSettings
from .verify import VerifySettings

CONFIG_NAME = "gatedeck.toml"
INIT_HEADER = "# gatedeck's settings. Uncomment what you need, and commit this file."


class Config(ConfigSection):
    format: Literal[1] = Field(
        default=1, description="The version of this file's format."
    )
    sample_data: bool = Field(
        default=False, description="Labels every screen as showing sample data."
    )
    checkpoints: CheckpointSettings = Field(
        default_factory=CheckpointSettings.model_construct
    )
    loops: dict[str, LoopSettings] = {}
    verify: VerifySettings = Field(default_factory=VerifySettings.model_construct)
    llm: LlmSettings = Field(default_factory=LlmSettings.model_construct)
    spend: SpendSettings = Field(default_factory=SpendSettings.model_construct)
    evaluation: EvaluationSettings = Field(
        default_factory=EvaluationSettings.model_construct
    )
    numeric: dict[str, HarnessSettings] = {}
    runs: RunSettings = Field(default_factory=RunSettings.model_construct)
    notify: NotifySettings = Field(default_factory=NotifySettings.model_construct)

    def loop(self, domain: str) -> LoopSettings:
        return self.loops.get(domain) or LoopSettings.model_construct()


def section_in(annotation: Any) -> type[BaseModel] | None:
    """The table type inside an annotation such as `dict[str, LoopSettings]`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    return next(
        (found for argument in get_args(annotation) if (found := section_in(argument))),
        None,
    )


def _keys_beside(location: Sequence[str | int]) -> list[str]:
    model: type[BaseModel] = Config
    for part in location[:-1]:
        if field := model.model_fields.get(str(part)):
            model = section_in(field.annotation) or model
    return list(model.model_fields)


def _line_of(text: str, location: Sequence[str | int]) -> int | None:
    """tomllib keeps no positions, so look for each part of the key below the one before."""
    lines, found = text.split("\n"), None
    for part in location:
        pattern = re.compile(
            rf"""(^|[\[.{{,])\s*["']?{re.escape(str(part))}["']?\s*[\].=]"""
        )
        found = next(
            (i for i in range(found or 0, len(lines)) if pattern.search(lines[i])),
            found,
        )
    return None if found is None else found + 1


def _describe(fault: ErrorDetails) -> str:
    import difflib

    location = [
        part
        for part in fault["loc"]
        if not re.search(r"\[|^(bool|str|int|float)$", str(part))
    ]
    key = ".".join(map(str, location))
    if fault["type"] == "extra_forbidden":
        keys = _keys_beside(location)
        close = difflib.get_close_matches(str(location[-1]).lower(), keys, n=1)
        return f"unknown key {key}; " + (
            f"did you mean {close[0]}?" if close else f"use {', '.join(keys)}"
        )
    if fault["type"] == "list_type":
        return f'{key} must be a list, like ["a", "b"]; a command is a list of arguments, never a shell line'
    return f"{key}: {fault['msg'].removeprefix('Value error, ')}"


def _drop(data: Object, location: Sequence[str | int]) -> None:
    """Leave out the table with the mistake: one domain or harness, or else a whole section."""
    section = str(location[0])
    if section in ("loops", "numeric") and len(location) > 1:
        as_object(data.get(section)).pop(str(location[1]), None)
    else:
        data.pop(section, None)


def parse_config(text: str, path: Path, on_error: OnError = raise_error) -> Config:
    """When `on_error` returns, the tables without mistakes still apply."""
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        line = re.search(r"at line (\d+)", str(error))
        on_error(
            FileError(
                path,
                f"is not valid TOML: {error}; repair it",
                int(line[1]) if line else None,
            )
        )
        return Config.model_construct()
    try:
        return Config.model_validate(data) if data else Config.model_construct()
    except ValidationError as error:
        for fault in error.errors():
            on_error(FileError(path, _describe(fault), _line_of(text, fault["loc"])))
            _drop(data, fault["loc"])
    return Config.model_validate(data)


def load_config(root: Path, on_error: OnError = raise_error) -> Config:
    path = root / CONFIG_NAME
    return parse_config(read_text(path, 2**20) if path.exists() else "", path, on_error)
