"""What is left for the user to do, once an agent's files are written."""

import shlex
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from ..base.checkout import find_checkout
from ..base.errors import FileError
from ..base.git import Git, GitError
from ..base.values import dig
from ..workspace.roots import Workspace
from . import files
from .agents import AgentProfile
from .launcher import Launcher, is_found
from .models import ConnectionNote, ConnectionPlan
from .plan import open_document
from .saved_file import SavedFile

# For each agent, the settings that turn every hook off: the file, the key, the value.
_HOOK_SWITCHES = {
    "claude": [
        (files.CLAUDE_HOOKS, "disableAllHooks", True),
        (files.CLAUDE_LOCAL_SETTINGS, "disableAllHooks", True),
    ],
    "codex": [
        (files.CODEX_SERVERS, "features.hooks", False),
        (files.CODEX_SERVERS, "features.codex_hooks", False),
    ],
}


def _on_installation(launcher: Launcher) -> Iterator[ConnectionNote]:
    if not is_found(launcher):
        message = (
            f"{launcher[0]} is not found here. Put it where the agent finds it: "
            "a hook that cannot start lets every call through."
        )
        yield ConnectionNote("program", message)
    if find_spec("mcp") is None:
        message = "Install gatedeck[mcp]. The MCP server cannot start without it."
        yield ConnectionNote("mcp-extra", message)


def _on_hooks(workspace: Workspace, profile: AgentProfile) -> Iterator[ConnectionNote]:
    if profile.hooks_file is None:
        message = (
            f"{profile.title} gets no hooks, so its gates are advisory: "
            "they hold only as long as it follows the skill."
        )
        yield ConnectionNote("advisory", message)
        return
    for name, key, value in _HOOK_SWITCHES[profile.name]:
        with suppress(FileError):
            saved = SavedFile.read(workspace.root / name)
            if dig(open_document(name, saved, saved.text).data, key) is value:
                message = f"Take {key} out of {name}. It turns gatedeck's hooks off."
                yield ConnectionNote("hooks-off", message)
    try:
        ask_before = workspace.config().checkpoints.ask_before
    except FileError as error:
        yield ConnectionNote("config", str(error).replace(f"{workspace.root}/", ""))
        return
    if not ask_before:
        message = (
            "No launch is held yet. List the commands that need your approval in "
            'gatedeck.toml, under [checkpoints]: ask_before = ["sbatch *"]'
        )
        yield ConnectionNote("ask-before", message)


def _on_encodings(plan: ConnectionPlan) -> Iterator[ConnectionNote]:
    for file in plan.changed_files:
        if not file.saved.is_plain_utf_8:
            message = (
                f"{file.name} keeps its encoding. If the agent does not read it, "
                "save it as UTF-8 without a byte order mark."
            )
            yield ConnectionNote("encoding", message)


def _uncommitted(root: Path, plan: ConnectionPlan) -> list[str]:
    """The agent's files that git will see as changed, once the plan is carried out."""
    checkout = find_checkout(root)
    if checkout is None:
        return []
    git = Git(checkout.top)
    git = Git(checkout.top, git.inert_settings(also_filters=False))
    by_path = {
        file.saved.path.relative_to(checkout.top).as_posix(): file
        for file in plan.files
        if file.saved.path.is_relative_to(checkout.top)
    }
    if not by_path:
        return []
    # This command refuses literal pathspecs, and never names a tracked file.
    output = git.feed(
        ["check-ignore", "-z", "--stdin"],
        by_path,
        env={"GIT_LITERAL_PATHSPECS": "0"},
        normal_exits=(0, 1),
    )
    ignored = output.decode(errors="surrogateescape").split("\0")
    options = ["--porcelain", "-z", "--no-renames", "--untracked-files=all"]
    entries = git.run_for_names("status", *options, "--", *by_path)
    changed = [entry[len("?? ") :] for entry in entries]
    return [
        Workspace(root.resolve()).relative(file.saved.path)
        for path, file in by_path.items()
        if path in changed or (file.action != "none" and path not in ignored)
    ]


def _on_git(
    root: Path, plan: ConnectionPlan, launcher: Launcher
) -> Iterator[ConnectionNote]:
    try:
        names = _uncommitted(root, plan)
    except GitError:
        names = [file.name for file in plan.changed_files]
    if not names:
        return
    message = (
        "Commit or ignore these, or `gatedeck gate` takes them for part of an "
        f"edit: {shlex.join(names)}"
    )
    yield ConnectionNote("commit", message)
    if Path(launcher[0]).is_absolute():
        message = (
            "They name this machine's gatedeck. For settings that others will use, "
            "connect with --command gatedeck."
        )
        yield ConnectionNote("portable", message)


def next_steps(
    workspace: Workspace,
    profile: AgentProfile,
    launcher: Launcher,
    plan: ConnectionPlan,
) -> list[ConnectionNote]:
    notes = list(_on_installation(launcher))
    if any(file.name in profile.settings_files for file in plan.changed_files):
        notes.append(ConnectionNote("trust", profile.trust_step))
    notes += _on_hooks(workspace, profile)
    notes += _on_encodings(plan)
    notes += _on_git(workspace.root, plan, launcher)
    return notes
