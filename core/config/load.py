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
# The first line of a file that `gatedeck init` wrote.
INIT_HEADER = "# gatedeck's settings. Uncomment what you need, and commit this file."
# The only keys that `init` sets. None of them has a say in a gate.
INIT_KEYS = ("format", "verify.rerun_main", "verify.all_swaps")
_MAX_CONFIG_BYTES = 2**20
# The sections that hold a table for each domain or harness.
_SECTIONS_OF_TABLES = ("loops", "numeric")
# Among the keys that lead to a fault, pydantic puts the member of a union that it
# tried, such as `bool` or `list[str]`.
_TYPE_NAME = re.compile(r"\[|^(bool|str|int|float)$")

# The keys and list positions that lead to a value, from the top of the file.
_KeyPath = Sequence[str | int]


class Config(ConfigSection):
    """The settings of a gatedeck workspace, as in gatedeck.toml. All are optional."""

    format: Literal[1] = Field(
        default=1, description="The version of this file's format."
    )
    sample_data: bool = Field(
        default=False, description="Labels every screen as showing sample data."
    )
    # `model_construct` gives the defaults without building a validator, which would
    # slow the start of every command.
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
        """A domain's settings, or the defaults if it has no table."""
        return self.loops.get(domain) or LoopSettings.model_construct()


def section_in(annotation: Any) -> type[BaseModel] | None:
    """Find the table's class in an annotation such as `dict[str, LoopSettings]`."""
    if isinstance(annotation, type) and issubclass(annotation, BaseModel):
        return annotation
    for argument in get_args(annotation):
        section = section_in(argument)
        if section:
            return section
    return None


def _keys_beside(key_path: _KeyPath) -> list[str]:
    """List the keys that are allowed in the table where `key_path` ends."""
    model: type[BaseModel] = Config
    for part in key_path[:-1]:
        # A name that the user chose, or a position in a list, is not a field.
        field = model.model_fields.get(str(part))
        if field:
            model = section_in(field.annotation) or model
    return list(model.model_fields)


def _key_pattern(key: str | int) -> re.Pattern[str]:
    """Match a key in a table's header, a dotted key, an inline table or a line."""
    return re.compile(rf"""(^|[\[.{{,])\s*["']?{re.escape(str(key))}["']?\s*[\].=]""")


def _line_of(text: str, key_path: _KeyPath) -> int | None:
    """Find the line of a key, or else of the nearest table around it.

    tomllib keeps no positions, so each part is looked for from the one before it on.
    """
    lines = text.split("\n")
    line = None
    for part in key_path:
        pattern = _key_pattern(part)
        for candidate in range(line or 1, len(lines) + 1):
            if pattern.search(lines[candidate - 1]):
                line = candidate
                break
    return line


def _suggest_key(key_path: _KeyPath) -> str:
    """Name the allowed key that is most like an unknown one, or else all of them."""
    import difflib

    allowed = _keys_beside(key_path)
    unknown = str(key_path[-1]).lower()
    similar = difflib.get_close_matches(unknown, allowed, n=1)
    if similar:
        return f"did you mean {similar[0]}?"
    return f"use {', '.join(allowed)}"


def _describe(fault: ErrorDetails) -> str:
    """Word one of pydantic's faults for the person who wrote the file."""
    key_path = [part for part in fault["loc"] if not _TYPE_NAME.search(str(part))]
    key = ".".join(str(part) for part in key_path)
    if fault["type"] == "extra_forbidden":
        return f"unknown key {key}; {_suggest_key(key_path)}"
    if fault["type"] == "list_type":
        return (
            f'{key} must be a list, like ["a", "b"]; '
            "a command is a list of arguments, never a shell line"
        )
    message = fault["msg"].removeprefix("Value error, ")
    return f"{key}: {message}"


def _drop_table(data: Object, key_path: _KeyPath) -> None:
    """Remove the table with a mistake: one domain or harness, or a whole section."""
    section, *inner_keys = map(str, key_path)
    if section in _SECTIONS_OF_TABLES and inner_keys:
        as_object(data.get(section)).pop(inner_keys[0], None)
    else:
        data.pop(section, None)


def _syntax_error(path: Path, error: Exception) -> FileError:
    # Before Python 3.14, tomllib gives the line only as part of its message.
    position = re.search(r"at line (\d+)", str(error))
    line = int(position.group(1)) if position else None
    return FileError(path, f"is not valid TOML: {error}; repair it", line)


def parse_config(text: str, path: Path, on_error: OnError = raise_error) -> Config:
    """Parse the text of a gatedeck.toml, and give each mistake to `on_error`.

    If that returns, the tables without mistakes still apply.
    """
    try:
        data = tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        on_error(_syntax_error(path, error))
        return Config.model_construct()
    if not data:
        return Config.model_construct()
    try:
        return Config.model_validate(data)
    except ValidationError as error:
        for fault in error.errors():
            on_error(FileError(path, _describe(fault), _line_of(text, fault["loc"])))
            _drop_table(data, fault["loc"])
    return Config.model_validate(data)


def load_config(root: Path, on_error: OnError = raise_error) -> Config:
    """Read a workspace's settings. Without a gatedeck.toml, they are the defaults."""
    path = root / CONFIG_NAME
    text = read_text(path, _MAX_CONFIG_BYTES) if path.exists() else ""
    return parse_config(text, path, on_error)
