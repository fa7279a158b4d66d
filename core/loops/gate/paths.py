"""The checks on which files the edit changed: none protected, and all in scope."""

import re

from ...base.git_changes import SUBMODULE_MODE
from ...base.text import count
from .edit import Edit
from .globs import first_match, normalize_path
from .goldens import is_approved_golden
from .models import NOT_CONFIGURED, CheckResult, failed, passed

# [allow-protected: PATH]. The path may hold brackets itself, as pages/[id].tsx does.
_OVERRIDE = re.compile(r"\[allow-protected:\s*((?:[^\[\]]|\[[^\[\]]*\])+?)\s*\]")


def _subject_overrides(edit: Edit, path: str) -> bool:
    """Whether the commit's subject has [allow-protected: PATH] for this very path."""
    first_line, _, _ = edit.subject.strip().partition("\n")
    named = {normalize_path(name) for name in _OVERRIDE.findall(first_line)}
    if normalize_path(path) in named:
        return True
    # A submodule moves as one, so its name stands for the files in it.
    return any(
        path.startswith(f"{name}/") and edit.candidate.mode_of(name) == SUBMODULE_MODE
        for name in named
    )


def _operator_allowed(edit: Edit, path: str) -> bool:
    """Whether an operator let this path change: by an override, or by an approval."""
    if edit.actor.is_operator and _subject_overrides(edit, path):
        return True
    return is_approved_golden(edit.contract, path)


def _summary_of_pass(edit: Edit, allowed: list[str]) -> str:
    summary = count(len(edit.paths), "changed path")
    if allowed:
        summary += f", the operator allowed {', '.join(allowed)}"
    else:
        summary += ", none protected"
    pins = edit.candidate.pins
    if pins.first_seen:
        files = count(len(pins.first_seen), "protected file")
        summary += f"; not checked: {files} that git cannot see, with no pin until now"
    elif pins.digests and not pins.changed:
        summary += f"; {count(len(pins.digests), 'pinned file')} unchanged"
    return summary


def check_protected_paths(edit: Edit) -> CheckResult:
    """Fail if the edit changed a protected path without an operator's consent."""
    contract = edit.contract
    in_edit = [path for path in edit.paths if contract.protecting_glob(path)]
    protected = list(dict.fromkeys([*in_edit, *edit.candidate.pins.changed]))
    forbidden = [path for path in protected if not _operator_allowed(edit, path)]
    if not forbidden:
        return passed(_summary_of_pass(edit, protected))

    first, *others = forbidden
    # Only a file of rules from outside the work tree matches no glob.
    glob = contract.protecting_glob(first) or first
    diagnostic = f"{first} is protected by {glob}"
    if others:
        diagnostic += f", and so are {len(others)} more"
    if _subject_overrides(edit, first):
        diagnostic += "; the override is for an operator, not a run"
    if not set(forbidden).isdisjoint(edit.candidate.pins.changed):
        repin = f"gatedeck gate {contract.domain} --repin"
        diagnostic += f"; an operator accepts changed data with `{repin}`"
    return failed(
        diagnostic,
        detail={"path": first, "glob": glob, "paths": forbidden},
        offenders=forbidden,
    )


def _is_in_scope(edit: Edit, path: str) -> bool:
    # In a larger repository git also reports changes above the workspace, which a
    # glob that starts with `*` would match.
    if path.startswith("../"):
        return False
    return bool(first_match(path, edit.contract.baseline.allow_edit))


def check_scope(edit: Edit) -> CheckResult:
    """Fail if the edit changed a path outside the baseline's allow_edit."""
    if not (edit.enforce_scope or edit.contract.settings.scope):
        return NOT_CONFIGURED
    outside = [
        path
        for path in edit.paths
        if not _is_in_scope(edit, path) and not _operator_allowed(edit, path)
    ]
    if not outside:
        return passed("every changed path is within allow_edit")
    allowed = ", ".join(edit.contract.baseline.allow_edit) or "empty"
    return failed(
        f"{outside[0]} is outside allow_edit ({allowed})",
        detail={"path": outside[0], "paths": outside},
        offenders=outside,
    )
