"""What tools leave beside the user's files as they run, which is nobody's content."""

import re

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


def is_cache(path: str) -> bool:
    """Whether a name or a relative path is, or lies in, one of them."""
    return _CACHE.search(path) is not None
