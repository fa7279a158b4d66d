"""Running a worked example of the manual, and comparing its output with the page's.

A `console` block holds commands, each after `$ ` and followed by what it prints.
A command that ends in `# exits 1` must exit so, and any other with 0.
In the output, `…` stands for any text, and on a line of its own for any lines.
"""

import os
import re
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

from helpers import Space

_ELLIPSIS = "…"
# What differs from one run to the next, and so is not compared.
_VOLATILE = re.compile(
    r"""
      \d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?Z?)?   # a date, and its time
    | \d{8}[T-]\d{4,6}Z?(?:-[0-9a-f]{4,6}\b)?         # the stamp in an id
    | \b\d\d:\d\d(?::\d\d)?\b                         # a time of day
    | (?<![\w.])[0-9a-f]{7,64}(?![\w.]\w)\b           # a commit or a digest
    | \b\d+(?:\.\d+)?\ ?(?:ms|s|min)\b                # how long something took
    """,
    re.VERBOSE,
)


class Step(NamedTuple):
    command: str
    output: str


def steps(block):
    _, *parts = re.split(r"^\$ ", block, flags=re.MULTILINE)
    return [Step(*part.partition("\n")[::2]) for part in parts]


def _comparable_lines(text):
    """Columns move with their contents, so any run of spaces counts as one."""
    lines = (" ".join(_VOLATILE.sub("*", line).split()) for line in text.splitlines())
    return [line for line in lines if line]


def is_shown_by(printed, shown):
    """Whether a page's output is a true account of what was printed."""
    pattern = ""
    for line in _comparable_lines(shown):
        if line == _ELLIPSIS:
            pattern += r"(?:.*\n)*?"
        else:
            pattern += ".*".join(map(re.escape, line.split(_ELLIPSIS))) + r"\n"
    text = "".join(f"{line}\n" for line in _comparable_lines(printed))
    return re.fullmatch(pattern, text) is not None


class Shell:
    """A reader's shell. `cd` lasts, and `$CHECKOUT` is the project's folder."""

    def __init__(self, folder, checkout):
        self.folder = Path(folder)
        self._env = os.environ | {
            "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
            "CHECKOUT": str(checkout),
            "COLUMNS": "100",
        }

    def _with_checkpoint_ids(self, command):
        """`ID` is the newest pending checkpoint, and `SPEND_ID` the newest of that kind."""

        def checkpoint_id(match):
            kind = match[1] and match[1].lower().replace("_", "-")
            return Space(self.folder).pending(kind).id

        return re.sub(r"\b(?:(\w+)_)?ID\b", checkpoint_id, command)

    def run(self, command):
        """Run one line, check its exit code, and return what it printed."""
        if command.startswith("cd "):
            self.folder = (self.folder / command.split()[1]).resolve()
            return ""
        done = subprocess.run(
            ["bash", "-c", self._with_checkpoint_ids(command)],
            cwd=self.folder,
            env=self._env,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=900,
        )
        _, _, stated_code = command.partition("# exits ")
        assert done.returncode == int(stated_code or 0), f"{command}\n{done.stdout}"
        return done.stdout

    def follow(self, block):
        for command, shown in steps(block):
            printed = self.run(command)
            assert is_shown_by(printed, shown), f"$ {command}\n{printed}"
