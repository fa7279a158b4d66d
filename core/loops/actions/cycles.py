"""Recording a cycle in the ledger, and deciding whether its run goes on."""

from dataclasses import replace
from pathlib import Path

from ...base import clock
from ...base.errors import BadInput
from ...base.files.lines import Tail, ignore_error
from ...base.files.write import append_rows
from ...base.values import exact
from ...workspace.actor import Actor
from ...workspace.notify import notify
from ...workspace.roots import Workspace
from .. import rules, signals
from ..layout import DomainLayout
from ..models import Baseline, Cycle, LedgerRow
from ..read import current_baseline
from ..readers.ledger import parse_cycles


def new_loop_id(domain: str) -> str:
    return f"{domain}-{clock.compact(clock.now())}"


def run_cycles(path: Path, loop_id: str | None) -> list[Cycle]:
    """The rows of one run; by default, of the latest. Unreadable lines belong to no run."""
    if not path.exists():
        return []
    runs: dict[str, list[Cycle]] = {}
    latest = loop_id
    for cycle in parse_cycles(Tail(path).rows(ignore_error), path, ignore_error):
        if loop_id in (None, cycle.loop_id):
            runs.setdefault(cycle.loop_id, []).append(cycle)
            latest = cycle.loop_id
    return runs.get(latest or "", [])


def ledger_row(
    domain: str,
    baseline: Baseline,
    *,
    loop_id: str,
    iteration: int,
    status: str,
    before: float | None,
    after: float | None,
    passed: bool,
    rejected_otherwise: bool = False,
    worst_item: str = "",
    artifact: str = "",
    commit: str = "",
    plateau: float = rules.PLATEAU,
) -> LedgerRow:
    """A row in the shared format, whose keys have a fixed order."""
    after = after if status == "ok" else None
    delta = (
        None
        if before is None or after is None
        else round(float(exact(after) - exact(before)), 6)
    )
    if status != "ok":
        verdict = status
    elif rejected_otherwise or before is None or after is None:
        verdict = "error"
    else:
        verdict = rules.verdict_for(before, after, baseline.polarity, plateau)
    return LedgerRow(
        loop_id=loop_id,
        domain=domain,
        iteration=iteration,
        ts=clock.iso(clock.now()),
        oracle_status=status,
        metric_name=baseline.metric or "",
        metric_before=before,
        metric_after=after,
        metric_delta=delta,
        verdict=verdict,
        worst_item=worst_item,
        artifact_edited=artifact,
        commit_sha=commit,
        roundtrip_passed=passed,
    )


def record(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    *,
    loop_id: str | None,
    new_run: bool = False,
    iteration: int | None,
    status: str,
    before: float | None,
    after: float | None,
    passed: bool,
    worst_item: str = "",
    artifact: str = "",
    commit: str = "",
) -> LedgerRow:
    """Append one cycle for a loop that another tool drives. Without `loop_id`, it joins the latest run."""
    actor.require_writable()
    layout, baseline = current_baseline(workspace, domain)
    if status == "ok" and (before is None or after is None):
        raise BadInput(
            "a measured cycle needs --before and --after; otherwise give --status couldnt_run"
        )
    if new_run and not loop_id:
        loop_id = new_loop_id(domain)
    cycles = run_cycles(layout.ledger, loop_id)
    plateau = rules.limits_for(
        baseline, workspace.config().loop(domain)
    ).plateau_threshold
    lost = (
        before is not None
        and after is not None
        and rules.loss(before, after, baseline.polarity) > 0
    )
    row = ledger_row(
        domain,
        baseline,
        loop_id=loop_id or (cycles[-1].loop_id if cycles else new_loop_id(domain)),
        iteration=len(cycles) + 1 if iteration is None else iteration,
        status=status,
        before=before,
        after=after,
        passed=passed and status == "ok",
        rejected_otherwise=not passed and not lost,
        worst_item=worst_item,
        artifact=artifact,
        commit=commit,
        plateau=plateau,
    )
    append_rows(layout.ledger, row)
    return row


def announce_halt(
    workspace: Workspace, layout: DomainLayout, loop_id: str, word: str, reason: str
) -> None:
    summary = f"loop {layout.domain} halted itself: {word}"
    details = f"{loop_id}: {reason}"
    signals.emit_once(
        workspace,
        signals.OWN_SOURCE,
        summary,
        details,
        workspace.relative(layout.ledger),
    )
    notify(workspace, "loop-halted", loop_id, summary, details)


def decide(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    loop_id: str | None = None,
    window: int | None = None,
    ledger: Path | None = None,
) -> rules.LoopDecision:
    """Whether a run should go on. A halt also raises a signal, once."""
    layout, baseline = current_baseline(workspace, domain)
    path = ledger or layout.ledger
    cycles = run_cycles(path, loop_id)
    if not cycles:
        wanted = f" for {loop_id}" if loop_id else ""
        raise BadInput(
            f"{workspace.relative(path)} has no rows{wanted}; add one with `gatedeck loop record`"
        )
    limits = rules.limits_for(baseline, workspace.config().loop(domain))
    limits = replace(limits, plateau_window=window) if window else limits
    decision = rules.decide(domain, cycles[-1].loop_id, cycles, limits)
    if decision.decision.startswith("halt") and not actor.read_only and ledger is None:
        announce_halt(
            workspace, layout, decision.loop_id, decision.decision, decision.reason
        )
    return decision
