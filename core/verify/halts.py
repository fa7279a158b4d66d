"""Halts in a tree that another tool drives, and resuming that tool."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..base import clock
from ..base.errors import BadInput, Refused
from ..base.files.source import Source, stamp_of
from ..base.process import fill
from ..base.values import as_object, as_text, as_texts
from ..runs import actions as runs
from ..runs import read as run_files
from ..runs.models import Run, RunSpec
from ..workspace.roots import Workspace
from . import layout
from .read import VerifyTree

RECENT_SECONDS = 600
STALL_TARGET = "halt:"
RESUME_RUN = "resume-"
COPY_SLACK_NS = 60 * 10**9  # a clone or copy writes files in any order within moments


@dataclass(frozen=True)
class Stall:
    kind: str
    title: str
    detail: str
    path: str
    claim: str = ""


def last_change(tree: VerifyTree) -> datetime | None:
    report = stamp_of(tree.shared.report_path) if tree.shared.report_path else None
    newest = max(
        [report[2] if report else 0, *(claim.changed_ns for claim in tree.claims)]
    )
    return clock.from_ns(newest) if newest else None


def _round_end(root: Path, tree: VerifyTree) -> Stall | None:
    shared = tree.shared
    status, decision = (
        as_text(shared.ledger.get("pipeline_status")),
        as_object(shared.ledger.get("round_end")),
    )
    claim = next(
        (
            claim.id
            for claim in tree.claims
            if claim.state == "PENDING" and claim.evidence.picked
        ),
        "",
    )
    if status.lower().startswith(("ended-needs-decision", "halted-")):
        parts = [
            as_text(decision.get(key)) for key in ("qualifier", "detail", "remedy")
        ]
        options = [
            f"- {option}" for option in as_texts(decision.get("next_round_options"))
        ]
        detail = "\n\n".join(filter(None, [*parts, *options]))
        return Stall(
            "round-end",
            f"Round-end decision: {status}",
            detail,
            layout.CLAIMS_LEDGER,
            claim,
        )
    if shared.report.round_end and shared.report_path:
        path, first = (
            str(shared.report_path.relative_to(root)),
            shared.report.round_end.partition("\n")[0],
        )
        return Stall(
            "round-end",
            f"Round-end decision: {first}",
            shared.report.round_end,
            path,
            claim,
        )
    return None


def find_stall(root: Path, tree: VerifyTree) -> Stall | None:
    """A guess from the files: an agent between two phases looks the same."""
    if tree.live or tree.shared.run:
        return None
    if round_end := _round_end(root, tree):
        return round_end
    for claim in tree.claims:
        outcomes = claim.assessment.outcomes
        if claim.state == "PENDING" and any(
            outcome.left_out == "not judged" for outcome in outcomes
        ):
            detail = f"{claim.id} has results that nothing has judged yet. Look at the raw metrics, then resume."
            return Stall(
                "stage-2",
                "Verification seems halted after Stage 2",
                detail,
                layout.VERIFY,
                claim.id,
            )
    later = [
        stamp[2]
        for path in (root / layout.PICK, tree.shared.report_path)
        if path and (stamp := stamp_of(path))
    ]
    audited = max((claim.audited_ns for claim in tree.claims), default=0)
    begun = any(
        claim.state == "PENDING" and claim.evidence.variants for claim in tree.claims
    )
    if audited and not begun and (not later or audited > max(later) + COPY_SLACK_NS):
        detail = "The audits are newer than any pick or report. Look at who is admitted, then resume."
        return Stall(
            "stage-1", "Verification seems halted after Stage 1", detail, layout.VERIFY
        )
    return None


def resume_prompt(tree: VerifyTree, claim: str) -> tuple[str, str]:
    """The slash command that continues the run, and its settings alone."""
    names = {
        "dimensions": "dimensions",
        "threshold": "robustness-threshold",
        "min_variants": "min-variants-for-verdict",
        "max_claims": "max-verify-claims",
    }
    found = tree.shared.report.settings
    kept = [
        f"{flag}: {found[key].value.replace(' ', '')}"
        for key, flag in names.items()
        if key in found
    ]
    settings = ", ".join([*kept, "stop-after-stage: none", "resume: true"])
    return " ".join(filter(None, ["/auto-verify", claim, "—", settings])), settings


def resume_command(
    workspace: Workspace, tree: VerifyTree, claim: str
) -> list[str] | None:
    template = workspace.config().verify.resume_command
    if template is None:
        return None
    prompt, settings = resume_prompt(tree, claim)
    filled = fill(template, {"claim": claim, "settings": settings, "prompt": prompt})
    return [
        part
        for part, written in zip(filled, template, strict=True)
        if part or written != "{claim}"
    ]


def recent_change_warning(tree: VerifyTree) -> str:
    changed = last_change(tree)
    recent = changed and (clock.now() - changed).total_seconds() < RECENT_SECONDS
    return (
        f"The tree changed {clock.ago(changed)}; its agent may still be working."
        if recent
        else ""
    )


def split_command(line: str) -> list[str]:
    try:
        return shlex.split(line)
    except ValueError as error:
        raise BadInput(
            f"the command cannot be split into arguments: {error}"
        ) from error


def start_resume(workspace: Workspace, command: list[str]) -> Run:
    for run in run_files.load_all(workspace, Source(workspace.root)):
        if run.live and run.id.startswith(RESUME_RUN):
            raise Refused(f"a resume is already running as {run.id}; stop it first")
    return runs.start(
        workspace,
        RunSpec(
            id=runs.new_id(RESUME_RUN), title="resume verification", command=command
        ),
    )
