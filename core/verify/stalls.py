"""Noticing that another tool's verification has stalled."""

import re
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..base import clock
from ..base.files.source import modified_ns_of
from ..base.values import as_object, as_text, as_texts
from . import layout
from .models import Claim, LeftOutReason
from .read import VerifyTree

# The start of an attention item's target when the item is about resuming.
STALL_TARGET = "halt:"

# How a claims ledger's pipeline_status starts when the tool waits for a person.
_WAITING_STATUSES = ("ended-needs-decision", "halted-")
_FINISHED_STATUSES = ("complete", "done", "finished")
# A report that gives a claim one of these was written before its variants ran.
_STATES_BEFORE_VARIANTS = ("INTEGRITY_ONLY", "PENDING")
_OPTIONS_LABEL = re.compile(r"\b(options|choices)\b", re.IGNORECASE)
_NUMBERED_ITEM = re.compile(r"\(?(?:\d{1,2}|[A-Za-z])[.)] +(.+)")
_BULLETED_ITEM = re.compile(r"[-*+] +(.+)")


@dataclass(frozen=True)
class Stall:
    """A point at which another tool seems to have stopped, to wait for a person."""

    # At a "round-end" the tool itself says that it needs a decision.
    kind: Literal["round-end", "stage-1", "stage-2"]
    title: str
    detail: str
    # The file or folder that shows it.
    path: str
    # The claim to resume with, if there is one.
    claim: str = ""
    # The ways on that a round-end decision offers.
    options: tuple[str, ...] = ()


def find_stall(root: Path, tree: VerifyTree) -> Stall | None:
    """Guess from the files whether another tool has stalled.

    It is only a guess, because an agent that is between two phases looks the same.
    """
    if tree.live or tree.shared.run:
        # gatedeck's own verification records where it is, so nothing need be guessed.
        return None
    status = as_text(tree.shared.ledger.get("pipeline_status"))
    if status.lower().startswith(_FINISHED_STATUSES):
        return None
    return (
        _round_end_in_ledger(tree)
        or _round_end_in_report(root, tree)
        or _stall_after_stage_2(tree)
        or _stall_after_stage_1(tree)
    )


def _first_unfinished_pick(tree: VerifyTree) -> str:
    for claim in tree.claims:
        if claim.state == "PENDING" and claim.evidence.picked:
            return claim.id
    return ""


def _round_end_in_ledger(tree: VerifyTree) -> Stall | None:
    ledger = tree.shared.ledger
    status = as_text(ledger.get("pipeline_status"))
    if not status.lower().startswith(_WAITING_STATUSES):
        return None
    decision = as_object(ledger.get("round_end"))
    parts = [as_text(decision.get(key)) for key in ("qualifier", "detail", "remedy")]
    options = as_texts(decision.get("next_round_options"))
    parts += [f"- {option}" for option in options]
    return Stall(
        kind="round-end",
        title=f"Round-end decision: {status}",
        detail="\n\n".join(part for part in parts if part),
        path=layout.CLAIMS_LEDGER,
        claim=_first_unfinished_pick(tree),
        options=options,
    )


def _options_in(decision: str) -> tuple[str, ...]:
    """The items of the list after the word "options", or else of a numbered list."""
    lines = decision.splitlines()
    for position, line in enumerate(lines):
        if _OPTIONS_LABEL.search(line) and not _NUMBERED_ITEM.match(line):
            rest = lines[position + 1 :]
            options = _items(rest, _NUMBERED_ITEM) or _items(rest, _BULLETED_ITEM)
            if options:
                return options
    return _items(lines, _NUMBERED_ITEM)


def _items(lines: list[str], item: re.Pattern[str]) -> tuple[str, ...]:
    matches = [item.match(line) for line in lines]
    return tuple(match[1].replace("**", "") for match in matches if match)


def _round_end_in_report(root: Path, tree: VerifyTree) -> Stall | None:
    decision = tree.shared.report.round_end
    report_path = tree.shared.report_path
    if not decision or report_path is None:
        return None
    first_line, _, _ = decision.partition("\n")
    return Stall(
        kind="round-end",
        title=f"Round-end decision: {first_line}",
        detail=decision,
        path=str(report_path.relative_to(root)),
        claim=_first_unfinished_pick(tree),
        options=_options_in(decision),
    )


def _has_files_of_stage_3(tree: VerifyTree, claim: Claim) -> bool:
    if claim.evidence.variant_audits.present:
        return True
    if claim.reported and claim.reported.value in _STATES_BEFORE_VARIANTS:
        return False
    return claim.has_own_report or tree.shared.report_path is not None


def _stall_after_stage_2(tree: VerifyTree) -> Stall | None:
    """Find a claim whose variants have results, and nothing that comes after those."""
    for claim in tree.claims:
        if _has_files_of_stage_3(tree, claim):
            continue
        reasons = [outcome.left_out_reason for outcome in claim.assessment.outcomes]
        if claim.state == "PENDING" and LeftOutReason.NOT_JUDGED in reasons:
            return Stall(
                kind="stage-2",
                title="Verification seems halted after Stage 2",
                detail=(
                    f"{claim.id} has results that nothing has judged yet. "
                    "Look at the raw metrics, then resume."
                ),
                path=layout.VERIFY,
                claim=claim.id,
            )
    return None


def _stall_after_stage_1(tree: VerifyTree) -> Stall | None:
    """Find main audits that no pick, variant or report has followed."""
    if tree.shared.picked is not None or tree.shared.report_path:
        return None
    if any(claim.evidence.variants or claim.has_own_report for claim in tree.claims):
        return None
    if not any(claim.evidence.main_audits.present for claim in tree.claims):
        return None
    return Stall(
        kind="stage-1",
        title="Verification seems halted after Stage 1",
        detail=(
            "The audits are newer than any pick or report. "
            "Look at who is admitted, then resume."
        ),
        path=layout.VERIFY,
    )


def last_change(tree: VerifyTree) -> datetime | None:
    """Return when the report or any claim's files were last written."""
    times_ns = [claim.changed_ns for claim in tree.claims]
    times_ns.append(modified_ns_of(tree.shared.report_path) or 0)
    newest_ns = max(times_ns)
    if not newest_ns:
        return None
    return clock.from_ns(newest_ns)
