"""What a worktree gets besides its commit: links to the checkout, and empty folders."""

from pathlib import PurePosixPath

from ...base.errors import BadInput
from ...base.files.caches import is_tool_folder
from ...base.files.source import modified_ns_of
from ..gate.contract import Contract
from ..gate.unseen import unseen_files
from ..layout import WORKTREES
from ..runner.readiness import short_list


def _cure(rules: Contract, key: str) -> str:
    return f"correct `{key}` under [loops.{rules.domain}] in gatedeck.toml"


def _path_within(rules: Contract, written: str, key: str) -> str:
    path = PurePosixPath(written)
    is_outside = path.is_absolute() or not path.parts or ".." in path.parts
    if is_outside or path.parts[0] in (".git", WORKTREES):
        raise BadInput(
            f"{written} is not a path within the workspace; {_cure(rules, key)}"
        )
    return str(path)


def is_within(path: str, folders: tuple[str, ...]) -> bool:
    """Whether a path is one of `folders`, or lies in one."""
    return f"{path}/".startswith(tuple(f"{folder.rstrip('/')}/" for folder in folders))


def checked_folders(rules: Contract) -> tuple[str, ...]:
    return tuple(
        _path_within(rules, each, "folders") for each in rules.settings.folders
    )


def checked_links(rules: Contract) -> tuple[str, ...]:
    """The domain's `link` paths. Raises for one that cannot be linked."""
    cure = _cure(rules, "link")
    links = [_path_within(rules, written, "link") for written in rules.settings.link]
    result = str(PurePosixPath(rules.settings.read or ""))
    for link in links:
        if not (rules.workspace.root / link).exists():
            raise BadInput(f"{link} does not exist; create it, or {cure}")
        if rules.git.run("ls-tree", "HEAD", "--", link):
            raise BadInput(
                f"git has {link} or a part of it, so it cannot be linked; "
                f"name only what git lacks: {cure}"
            )
        if is_within(result, (link,)):
            raise BadInput(
                f"the result {result} is in the linked {link}, where one try would "
                f"read another's; put that under `folders`, and {cure}"
            )
    # One within another would be made through the outer link, in the checkout itself.
    return tuple(
        link
        for link in dict.fromkeys(links)
        if not any(link.startswith(f"{other}/") for other in links)
    )


def glob_of(rules: Contract, link: str) -> str:
    """The glob for all that a link leads to."""
    return f"{link}/**" if (rules.workspace.root / link).is_dir() else link


def data_links(rules: Contract) -> list[str]:
    """The links, but for those to a virtual environment or the like."""
    root = rules.workspace.root
    return [link for link in checked_links(rules) if not is_tool_folder(root / link)]


def written_through_links(rules: Contract, since_ns: int) -> list[str]:
    """The checkout's own files that were written lately, and that a link leads to."""
    root = rules.workspace.root
    links = data_links(rules)
    files = unseen_files(root, links, [glob_of(rules, link) for link in links])
    return [path for path in files if (modified_ns_of(root / path) or 0) >= since_ns]


def shared_files_warning(written: list[str]) -> str:
    return (
        f"the oracle writes {short_list(written)} through a link. Those files are your "
        "own, and all tries share them; have it write elsewhere, or link less"
    )
