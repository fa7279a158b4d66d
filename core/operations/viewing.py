"""Reading what a citation points at: a place in a file, or a bound file's changes."""

import difflib
import json
import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Literal

from ..base.checkout import find_checkout
from ..base.errors import FileError
from ..base.files.encoding import decode, encoding_from_start
from ..base.files.places import line_of
from ..base.files.read import MAX_BYTES, opened, parse_json, read_bytes, read_text
from ..base.files.source import stamp_of
from ..base.git import Git, GitError
from ..workspace.roots import Workspace

# The lines that are shown on each side of the cited one.
_LINES_AROUND = 1500
_LONGEST_LINE = 2000
_LARGEST_COMPARED_BYTES = 2**20
_MOST_COMPARED_FILES = 300
# A bound folder includes its dot files, and what these hold is seldom in the
# environment, where masking would know it.
_CREDENTIALS = re.compile(
    r"\.env(\..*|rc)?|.*\.(env|pem|key|p12|pfx)|id_(rsa|ecdsa|ed25519)|\.netrc|"
    r"\.pypirc|\.npmrc|\.git-credentials|\.?(credentials|secrets?|token)(\.\w+)?",
    re.IGNORECASE,
)

CommitState = Literal["committed", "modified", "uncommitted", "not compared"]


@dataclass(frozen=True)
class FileExcerpt:
    """Some lines of a file. All numbers of lines count from 1."""

    lines: list[str]
    first_line: int = 1
    cited_line: int | None = None
    # How it differs from the file, such as that it is cut.
    remark: str = ""


def _refuse_credentials(path: Path) -> None:
    try:
        target = path.resolve()
    except (OSError, RuntimeError, ValueError) as error:
        # A loop of links, or a name that no file can have.
        raise FileError(path, "is not a path to a file") from error
    if any(_CREDENTIALS.fullmatch(each.name) for each in (path, target)):
        raise FileError(path, "may hold credentials, so it is not shown")


def _refuse_binary(text: str, path: Path) -> None:
    if "\0" in text:
        raise FileError(path, "is not text")


def _around(lines: Sequence[str], cited: int | None, remark: str) -> FileExcerpt:
    start = max(0, min(cited or 1, len(lines)) - 1 - _LINES_AROUND)
    shown = [line[:_LONGEST_LINE] for line in lines[start : start + 2 * _LINES_AROUND]]
    if len(shown) < len(lines):
        remark = f"lines {start + 1:,} to {start + len(shown):,} of {len(lines):,}"
    return FileExcerpt(shown, start + 1, cited, remark)


def _part_of_a_ledger(path: Path, line: int) -> FileExcerpt | None:
    """The lines around one, without reading a file that may be gigabytes.

    None if the file is better read whole, or has no such lines.
    """
    start = max(0, line - 1 - _LINES_AROUND)
    with opened(path) as handle:
        if start == 0 and os.fstat(handle.fileno()).st_size <= MAX_BYTES:
            return None
        if not encoding_from_start(handle.fileno()).startswith("utf-8"):
            return None
        data = b"".join(islice(handle, start, start + 2 * _LINES_AROUND))
    if not data:
        return None
    text = decode(data, path).removesuffix("\n")
    _refuse_binary(text, path)
    lines = [each[:_LONGEST_LINE] for each in text.split("\n")]
    return FileExcerpt(lines, start + 1, line, f"from line {start + 1:,}")


def excerpt(
    workspace: Workspace,
    name: str,
    *,
    field: str = "",
    line: int | None = None,
    subject: str = "",
) -> FileExcerpt:
    """A file around a `line`, or around a `field` as in `line_of`. Raises FileError."""
    path = workspace.root / name
    _refuse_credentials(path)
    if line:
        part = _part_of_a_ledger(path, line)
        if part:
            return part
    text = read_text(path).rstrip("\n")
    _refuse_binary(text, path)
    remark = ""
    if path.suffix.lower() == ".json" and "\n" not in text and not line:
        with suppress(FileError):
            text = json.dumps(parse_json(text, path), indent=2, ensure_ascii=False)
            remark = "indented for reading"
    cited = line or line_of(text, field, subject)
    if field and not cited:
        remark = f"{field} was not located"
    return _around(text.split("\n"), cited, remark)


def folder_entries(workspace: Workspace, name: str) -> list[str] | None:
    """The paths of what a folder holds. None if it is no folder that can be read."""
    try:
        return sorted(map(workspace.relative, (workspace.root / name).iterdir()))
    except (OSError, ValueError):
        return None


@dataclass(frozen=True)
class BoundFile:
    """A file that a checkpoint is bound to, beside its last committed content."""

    name: str
    state: CommitState
    # A unified diff from the last commit. Empty unless it is modified.
    diff: str = ""


def _bound_file(workspace: Workspace, name: str, committed: bytes | None) -> BoundFile:
    if committed is None:
        return BoundFile(name, "uncommitted")
    path = workspace.root / name
    try:
        _refuse_credentials(path)
        before = decode(committed, path).splitlines()
        now = decode(read_bytes(path, _LARGEST_COMPARED_BYTES), path).splitlines()
    except FileError:
        return BoundFile(name, "not compared")
    if before == now:
        return BoundFile(name, "committed")
    lines = difflib.unified_diff(before, now, "last commit", "now", lineterm="")
    return BoundFile(name, "modified", "\n".join(lines))


def _is_comparable(workspace: Workspace, name: str) -> bool:
    if "\n" in name or Path(name).is_absolute() or ".." in Path(name).parts:
        return False
    try:
        return (workspace.root / name).stat().st_size <= _LARGEST_COMPARED_BYTES
    except (OSError, ValueError):
        return False


def bound_files(workspace: Workspace, names: Sequence[str]) -> list[BoundFile]:
    """How each file differs from the last commit.

    They are compared here, since `git diff` would run the repository's filters.
    """
    comparable = [name for name in names if _is_comparable(workspace, name)]
    comparable = comparable[:_MOST_COMPARED_FILES]
    files = {name: BoundFile(name, "not compared") for name in names}
    # Without git or a repository, there is nothing to compare with.
    with suppress(GitError):
        git = Git(workspace.root)
        objects = git.read_objects([f"HEAD:./{name}" for name in comparable])
        for name, found in zip(comparable, objects, strict=True):
            files[name] = _bound_file(workspace, name, found.content if found else None)
    return list(files.values())


def commit_diff(workspace: Workspace, commit: str, since: str = "") -> str:
    """A commit or a stash with its diff; or how it differs from the one `since`."""
    git = Git(workspace.work_tree)
    if since:
        return git.diff_between(since, commit)
    return git.show(commit)


def commit_id(workspace: Workspace, revision: str) -> str:
    """The commit that a revision names, or "" if git has none."""
    return (Git(workspace.root).resolve(revision) or "") if revision else ""


def head_stamp(workspace: Workspace) -> object:
    """A value that changes with each commit, merge or switch. It starts no git."""
    checkout = find_checkout(workspace.root)
    if checkout is None:
        return None
    return [stamp_of(checkout.git_folder / name) for name in ("logs/HEAD", "index")]
