"""What tools leave beside the user's files as they run, which is nobody's content."""

import os
import re
from pathlib import Path

from .write import TEMPORARY_SUFFIX

_CACHE = re.compile(
    r"(^|/)("
    r"__pycache__|\.(pytest|mypy|ruff)_cache|\.hypothesis|\.ipynb_checkpoints"
    r"|\.git|\.DS_Store"
    # An editor's swap and lock files, and what NFS leaves of a file that is still open.
    r"|\.[^/]+\.sw[op]|\.#[^/]+|\.nfs[0-9a-f]+"
    rf"|\.[0-9a-f]+{re.escape(TEMPORARY_SUFFIX)}"
    r")(/|$)"
)
_TOOL_FOLDER_MARKERS = ("CACHEDIR.TAG", "pyvenv.cfg")


def is_cache(path: str) -> bool:
    """Whether a name or a relative path is, or lies in, one of them."""
    return _CACHE.search(path) is not None


def is_tool_folder(folder: Path) -> bool:
    """Whether a folder is a cache, a virtual environment or installed packages."""
    if is_cache(folder.name) or folder.name == "node_modules":
        return True
    return any(os.path.lexists(folder / name) for name in _TOOL_FOLDER_MARKERS)
