"""The folder that gatedeck looks after, and who may change it."""

import getpass
import os
import socket
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import BadInput, Refused
from ..base.files.write import write_once
from ..base.process import RUN_VARIABLE
from ..config.load import CONFIG_NAME, Config, load_config

_FOLDER_MARKERS = ("state", "verify", "refine-logs", "evals")
_FILE_MARKERS = (CONFIG_NAME, "results.tsv")


@dataclass(frozen=True)
class Workspace:
    root: Path
    read_only: bool = False

    @property
    def state(self) -> Path:
        return self.root / "state"

    @property
    def runs(self) -> Path:
        return self.state / "runs"

    def config(self) -> Config:
        """The settings as they are now. Any mistake in them raises, since an action must not guess."""
        return load_config(self.root)

    def relative(self, path: Path) -> str:
        return (
            path.relative_to(self.root).as_posix()
            if path.is_relative_to(self.root)
            else str(path)
        )

    def private(self, *parts: str) -> Path:
        """A path for locks and journals, which git never sees. Naming it creates nothing."""
        return self.runs.joinpath(".private", *parts)

    def require_writable(self) -> None:
        if self.read_only:
            raise Refused("this is read-only mode; start gatedeck without --read-only")

    def prepare(self) -> None:
        """Call before writing under `runs` or `private`."""
        self.require_writable()
        if not (self.runs / ".gitignore").exists():
            write_once(self.runs / ".gitignore", "*\n")

    def require_operator(self, action: str) -> None:
        """Keeps an agent from waving itself through by accident. It cannot stop a hostile one."""
        if RUN_VARIABLE in os.environ:
            raise Refused(
                f"a process started by gatedeck cannot {action}; the operator must"
            )
        if self.config().checkpoints.require_terminal and not at_terminal():
            raise Refused(
                f"require_terminal is set; {action} from an interactive terminal"
            )


def at_terminal() -> bool:
    return os.isatty(0)


def user() -> str:
    try:
        return getpass.getuser()
    except (KeyError, OSError):
        return f"uid {os.getuid()}"


def host() -> str:
    return socket.gethostname()


def find_root(start: Path) -> Path:
    """The nearest folder, going up, that looks like a workspace; else `start` itself."""
    for folder in (start, *start.parents):
        if any((folder / name).is_dir() for name in _FOLDER_MARKERS):
            return folder
        if any((folder / name).is_file() for name in _FILE_MARKERS):
            return folder
    return start


def safe_name(name: str, what: str) -> str:
    """A name from outside that is about to become one part of a path."""
    if (
        not name
        or name.startswith((".", "-"))
        or any(c in name for c in "/\\\0")
        or len(name) > 200
    ):
        raise BadInput(
            f"{name!r} is not a valid {what}; use a plain name without slashes"
        )
    return name
