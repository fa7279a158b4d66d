"""`gatedeck init`: a commented config from what the workspace holds, and the commit-msg hook."""

import json
import re
import shlex
from pathlib import Path

from ..base.errors import Refused
from ..base.files.source import Source
from ..base.files.write import write_atomic, write_once
from ..base.git import Git
from ..base.process import gatedeck_command
from ..base.text import one_line
from ..config.load import CONFIG_NAME, INIT_HEADER, Config
from ..loops.gate.contract import read_contract
from ..loops.read import Domain, read_domains
from ..verify.read import read_tree
from ..workspace.roots import Workspace

_HOOK_MARK = "# Written by gatedeck init --hook."
_NEW_LOOP = """\
# A loop needs state/quality/<domain>/baseline.json, committed, such as:
#   {"metric": "accuracy", "primary_baseline": 0.9, "_harness": {"regression_threshold": 0.01},
#    "scope_boundary": {"allow_edit": ["src/**"], "protected": ["tests/**", "evaluate.py"]}}
# [loops.accuracy]
# oracle = ["python", "evaluate.py"]   # writes state/quality/accuracy/last.json
# propose = ["my-agent", "--fix", "{worst_item}"]
"""
_VERIFY = """\
# [verify]
# resume_command = ["my-agent", "{prompt}"]   # resumes a verification that another tool drives
# command = ["python", "experiment.py", "--model", "{model}", "--out", "{result}"]
# parameters = { model = "small" }
# inputs = ["experiment.py"]
# results = "results/main.json"
# ground_truth = "dataset"

# [[verify.swaps]]
# dimension = "model"
# name = "large"
"""
_REST = """\
# [checkpoints]
# require_terminal = true   # refuse decisions that do not come from an interactive terminal

# [notify]
# command = ["notify-send", "{title}", "{body}"]

# [runs]
# backend = "slurm"
"""


def _key(name: str) -> str:
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name)


def _domain_section(domain: Domain, source: Source) -> str:
    facts = f"{domain.metric or 'no metric'}, {domain.polarity or 'polarity unknown'}"
    lines = [
        f"[loops.{_key(domain.name)}]",
        *(f"# {one_line(text)}" for text in (f"Found: {facts}.", *domain.notes)),
    ]
    if domain.ledger_path.name == "results.tsv":
        return "\n".join(
            [
                *lines,
                f"# metric = {json.dumps(domain.metric or 'column')}",
                '# polarity = "lower-is-better"\n',
            ]
        )
    measured = [
        snapshot for snapshot in domain.series.snapshots if snapshot.value is not None
    ]
    if measured:
        fields = [
            key
            for key, value in (source.object(measured[-1].path) or {}).items()
            if value is not None
        ]
        lines.append(f"# required_fields = {json.dumps(fields[:8])}")
    elif domain.series.snapshots:
        lines.append('# metric = "dotted.path"')
    if domain.layout.traces.is_dir():
        lines.append("# traces = true   # compare the newest runs with golden-traces/")
    if domain.baseline.oracle_command:
        lines.append(
            f"# The baseline's oracle is a shell line, to write as a list: {one_line(domain.baseline.oracle_command)}"
        )
    lines += [
        '# build = [["make", "test"]]',
        '# oracle = ["python", "evaluate.py"]',
        '# propose = ["my-agent", "--fix", "{worst_item}"]\n',
    ]
    return "\n".join(lines)


def config_text(workspace: Workspace) -> str:
    """Nothing is switched on, so the file changes no verdict until someone edits it."""
    source, defaults = Source(workspace.root), Config.model_construct()
    loops = [
        _domain_section(domain, source) for domain in read_domains(source, defaults)
    ]
    claims = [claim.id for claim in read_tree(source, defaults.verify).claims]
    found = f"# Found claims: {one_line(', '.join(claims), 200)}.\n" if claims else ""
    intro = (
        f"{INIT_HEADER}\n# `gatedeck schema` prints every key. "
        "Commands are lists of arguments, never shell lines.\nformat = 1\n"
    )
    return "\n".join([intro, *(loops or [_NEW_LOOP]), found + _VERIFY, _REST])


def write_config(workspace: Workspace) -> Path:
    workspace.require_writable()
    path = workspace.root / CONFIG_NAME
    if not write_once(path, config_text(workspace)):
        raise Refused(
            f"{CONFIG_NAME} exists already; `gatedeck init --print` shows what would be written"
        )
    return path


def install_hook(workspace: Workspace, domain: str) -> Path:
    workspace.require_writable()
    read_contract(workspace, domain)
    path = workspace.root / Git(workspace.root).run(
        "rev-parse", "--git-path", "hooks/commit-msg"
    )
    # -C changes folder, so the message's path is made absolute first.
    gate = shlex.join(gatedeck_command("-C", str(workspace.root), "gate", domain))
    line = (
        f'exec {gate} --message-file "$(cd "$(dirname "$1")" && pwd)/$(basename "$1")"'
    )
    if path.exists() and _HOOK_MARK not in path.read_text(errors="replace"):
        raise Refused(f"{path} exists already; add this line to it yourself: {line}")
    write_atomic(path, f"#!/bin/sh\n{_HOOK_MARK}\n{line}\n")
    path.chmod(0o755)
    return path
