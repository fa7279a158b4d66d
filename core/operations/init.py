"""Setting a repository up: a commented config, a search, and the commit-msg hook."""

import json
import re
import shlex
from dataclasses import dataclass
from pathlib import Path

from ..base.errors import Refused
from ..base.files.source import Source
from ..base.files.write import write_atomic, write_once
from ..base.git import Git
from ..base.process import gatedeck_command
from ..base.text import one_line
from ..config.load import CONFIG_NAME, Config
from ..loops.domain import Domain
from ..loops.gate.contract import read_contract
from ..loops.layout import QUALITY
from ..loops.logs.models import LogReading
from ..loops.models import LOWER
from ..loops.read import read_domains
from ..loops.setup.actions import set_up_search as set_up_search
from ..loops.setup.models import SearchRequest as SearchRequest
from ..loops.setup.models import SearchSetup as SearchSetup
from ..verify.read import read_tree
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from . import init_templates as templates

_SUGGESTED_FIELDS = 8
_HOOK_MARK = "# Written by gatedeck init --hook."


def _toml_key(name: str) -> str:
    is_bare = re.fullmatch(r"[A-Za-z0-9_-]+", name)
    return name if is_bare else json.dumps(name)


def _log_settings(domain: Domain, log: LogReading) -> list[str]:
    lines = [
        f"metric = {json.dumps(log.column or 'column')}",
        f'polarity = "{domain.polarity or LOWER}"',
    ]
    if log.status_column:
        lines.append(f"status_column = {json.dumps(log.status_column)}")
    return lines


def _gate_settings(domain: Domain, source: Source) -> list[str]:
    lines: list[str] = []
    snapshots = domain.series.snapshots
    measured = [snapshot for snapshot in snapshots if snapshot.value is not None]
    if measured:
        latest = source.object(measured[-1].path) or {}
        fields = [key for key, value in latest.items() if value is not None]
        lines.append(f"required_fields = {json.dumps(fields[:_SUGGESTED_FIELDS])}")
    elif snapshots:
        lines.append('metric = "dotted.path"')
    if domain.layout.traces.is_dir():
        lines.append("traces = true   # compare the newest runs with golden-traces/")
    if domain.baseline.oracle_command:
        lines.append(
            "The baseline's oracle is a shell line, to write as a list: "
            + one_line(domain.baseline.oracle_command)
        )
    return [
        *lines,
        'build = [["make", "test"]]',
        'oracle = ["python", "evaluate.py"]',
        'propose = ["my-agent", "--fix", "{worst_item}"]',
    ]


def _domain_section(domain: Domain, source: Source) -> str:
    """A table for the domain, in which every line but the heading is a comment."""
    metric = domain.metric or "no metric"
    polarity = domain.polarity or "polarity unknown"
    facts = [f"Found: {metric}, {polarity}.", *domain.notes]
    comments = [one_line(fact) for fact in facts]
    if domain.log:
        comments += [one_line(f"A guess: {doubt}.") for doubt in domain.log.doubts]
        comments += _log_settings(domain, domain.log)
    else:
        comments += _gate_settings(domain, source)
    heading = f"[loops.{_toml_key(domain.name)}]\n"
    return heading + "".join(f"# {comment}\n" for comment in comments)


def config_text(workspace: Workspace) -> str:
    """A gatedeck.toml for what the workspace holds.

    It only has verifications run more, and changes no verdict until someone edits it.
    """
    source = Source(workspace.root)
    defaults = Config.model_construct()
    domains = read_domains(source, defaults)
    loops = [_domain_section(domain, source) for domain in domains]
    loops = loops or [templates.NEW_LOOP]
    verify = templates.VERIFY
    claim_ids = [claim.id for claim in read_tree(source, defaults.verify).claims]
    if claim_ids:
        verify = f"# Found claims: {one_line(', '.join(claim_ids), 200)}.\n{verify}"
    return "\n".join([templates.INTRO, *loops, verify, templates.OTHER_TABLES])


@dataclass(frozen=True)
class ConfigWritten:
    """The new config, and the baselines. The gate reads both from a commit."""

    config: str
    baselines: list[str]


def write_config(workspace: Workspace, actor: Actor) -> ConfigWritten:
    actor.require_writable()
    if not write_once(workspace.root / CONFIG_NAME, config_text(workspace)):
        raise Refused(
            f"{CONFIG_NAME} exists already; "
            "`gatedeck init --print` shows what would be written"
        )
    baselines = (workspace.root / QUALITY).glob("*/baseline.json")
    return ConfigWritten(CONFIG_NAME, sorted(map(workspace.relative, baselines)))


def install_hook(workspace: Workspace, actor: Actor, domain: str) -> Path:
    """Make a domain's gate git's commit-msg hook, and return the hook's path."""
    actor.require_writable()
    read_contract(workspace, domain)  # a hook that cannot run would block every commit
    git = Git(workspace.root)
    path = workspace.root / git.run("rev-parse", "--git-path", "hooks/commit-msg")
    # Git starts a hook at the top of whichever worktree is committing.
    gate = shlex.join(gatedeck_command("-C", f"./{git.prefix}", "gate", domain))
    # -C changes folder, so the message's path is made absolute first.
    message_file = '"$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"'
    line = f"exec {gate} --message-file {message_file}"
    if path.exists() and _HOOK_MARK not in path.read_text(errors="replace"):
        raise Refused(f"{path} exists already; add this line to it yourself: {line}")
    write_atomic(path, f"#!/bin/sh\n{_HOOK_MARK}\n{line}\n")
    path.chmod(0o755)
    return path
