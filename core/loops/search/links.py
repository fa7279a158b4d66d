"""Finding the files outside git that a worktree lacks, and which of them it needs."""

import re
from collections.abc import Iterable
from pathlib import PurePosixPath

from ...base.files.caches import is_cache
from ...config.load import CONFIG_NAME
from ..gate.bookkeeping import BOOKKEEPING_FOLDERS
from ..gate.contract import Contract
from ..layout import WORKTREES

_OWN = (*BOOKKEEPING_FOLDERS, f"{WORKTREES}/", f"{CONFIG_NAME}/")


def lacking_paths(rules: Contract) -> list[str]:
    """What the checkout has and git does not. A folder stands for all that is in it."""
    listed = rules.git.run_for_names("ls-files", "-z", "--others", "--directory")
    paths = [path.rstrip("/") for path in listed]
    return [
        path
        for path in paths
        if not is_cache(path)
        and not f"{path}/".startswith(_OWN)
        and not path.endswith((".log", ".egg-info"))
    ]


def named_in(text: str, paths: Iterable[str]) -> list[str]:
    """Those of `paths` that a command or an error message names."""
    named: list[str] = []
    for path in paths:
        spellings = [re.escape(path), re.escape(PurePosixPath(path).name)]
        if path.endswith((".py", ".so")):
            # As in "No module named 'settings'".
            module = PurePosixPath(path).name.partition(".")[0]
            spellings.append(f"named '{re.escape(module)}'")
        if re.search(rf"(?<![\w.-])({'|'.join(spellings)})(?![\w-]|\.\w)", text):
            named.append(path)
    return named
