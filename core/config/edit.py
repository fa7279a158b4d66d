"""Changing settings in gatedeck.toml, and leaving its comments and layout alone."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ..base.files.read import read_text
from ..base.files.write import write_atomic
from .load import CONFIG_NAME, parse_config


def with_loop_settings(root: Path, domain: str, values: Mapping[str, object]) -> str:
    """The file's text with some keys set under `[loops.<domain>]`."""
    import tomlkit

    path = root / CONFIG_NAME
    text = read_text(path) if path.exists() else "format = 1\n"
    parse_config(text, path)
    document: Any = tomlkit.parse(text)
    loops = document.setdefault("loops", tomlkit.table(is_super_table=True))
    if domain in loops:
        loops[domain].update(values)
    else:
        loops[domain] = dict(values)
    edited = document.as_string()
    parse_config(edited, path)
    return edited


def set_loop_settings(root: Path, domain: str, values: Mapping[str, object]) -> None:
    """Set keys under `[loops.<domain>]`. A file with a mistake is left as it is."""
    edited = with_loop_settings(root, domain, values)
    write_atomic((root / CONFIG_NAME).resolve(), edited)
