"""Recording a cycle in the ledger, and deciding whether its run goes on.

`record` and `decide` serve a loop that another tool drives. gatedeck's own runner is
built from the same parts, so both leave the same rows and signals.
"""

from collections.abc import Sequence
from pathlib import Path

from ...base import clock
from ...base.errors import BadInput
from ...base.files.lines import raise_error, read_rows
from ...base.values import exact
from ...workspace.actor import Actor
from ...workspace.announcement import Announcement
from ...workspace.notify import notify
from ...workspace.roots import Workspace
from .. import rules, signals
from ..cycles_on_record import CyclesOnRecord, append_cycles
from ..layout import DomainLayout
from ..models import Baseline, Cycle, LedgerRow
from ..read import current_baseline
from ..readers.ledger import parse_cycles
from ..search.announcing import announce_stop
from ..search.rules import decide_run, tie_threshold
from .signalling import raise_once


def new_loop_id(domain: str) -> str:
    """An id for a run that starts now. Two within one second are the same."""
    return f"{domain}-{clock.compact(clock.now())}"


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
    """Build the row for a cycle that has just ended, with its delta and its verdict.

    `status` is the oracle's, and `passed` says that the edit was kept.
    `rejected_otherwise` says that it was rejected for something other than its metric.
    """
    delta = None
    if status != "ok":
        # Whatever number a failed oracle left is no measurement.
        after = None
        verdict = status
    elif before is None or after is None:
        verdict = "error"
    else:
        delta = round(float(exact(after) - exact(before)), rules.DELTA_DECIMALS)
        if rejected_otherwise:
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


def _got_worse(before: float | None, after: float | None, baseline: Baseline) -> bool:
    if before is None or after is None:
        return False
    return rules.loss(before, after, baseline.polarity) > 0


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
    """Append one cycle to the ledger of a loop that another tool drives.

    Without a `loop_id` the cycle joins the latest run, or with `new_run` starts one.
    Without an `iteration` it takes the next number in its run.
    """
    actor.require_ready(workspace)
    _layout, baseline = current_baseline(workspace, domain)
    if status == "ok" and (before is None or after is None):
        raise BadInput(
            "a measured cycle needs --before and --after; "
            "otherwise give --status couldnt_run"
        )
    if new_run and not loop_id:
        loop_id = new_loop_id(domain)
    # A damaged line stops whatever decides, but must not cost this cycle its record.
    on_record = CyclesOnRecord.of(workspace, domain)
    if loop_id is None:
        loop_id = on_record.latest_loop_id()
    earlier_cycles = 0 if loop_id is None else on_record.length_of_run(loop_id)
    # Another tool's rows may have no id, and then they are the run to join.
    if loop_id is None or (loop_id == "" and earlier_cycles == 0):
        loop_id = new_loop_id(domain)
    if iteration is None:
        iteration = earlier_cycles + 1
    # The caller does not say why it rejected an edit. If the metric got no worse, it
    # must have been for something else.
    rejected_otherwise = not passed and not _got_worse(before, after, baseline)
    settings = workspace.config().loop(domain)
    if settings.is_search:
        # There, an edit that only ties is rejected for its metric too.
        rejected_otherwise = rejected_otherwise and before != after
    row = ledger_row(
        domain,
        baseline,
        loop_id=loop_id,
        iteration=iteration,
        status=status,
        before=before,
        after=after,
        passed=passed and status == "ok",
        rejected_otherwise=rejected_otherwise,
        worst_item=worst_item,
        artifact=artifact,
        commit=commit,
        plateau=tie_threshold(baseline, settings),
    )
    append_cycles(workspace, domain, row.as_json())
    return row


def announce_halt(
    workspace: Workspace,
    layout: DomainLayout,
    loop_id: str,
    word: str,
    reason: str,
    facts: Sequence[str] = (),
) -> None:
    """Raise a signal and send a notification that a run has halted itself.

    `word` names the kind of halt, such as halt-misfire. `facts` are further lines for
    the notification.
    """
    summary = f"loop {layout.domain} halted itself: {word}"
    details = signals.halt_details(loop_id, reason)
    raise_once(workspace, summary, details, workspace.relative(layout.ledger))
    notify(workspace, Announcement("loop-halted", loop_id, summary, [details, *facts]))


def _run_in_file(ledger: Path, loop_id: str | None) -> list[Cycle]:
    """The cycles of one run in any ledger. With None, of its last."""
    cycles = list(parse_cycles(read_rows(ledger), ledger, raise_error))
    if loop_id is None and cycles:
        loop_id = cycles[-1].loop_id
    return [cycle for cycle in cycles if cycle.loop_id == loop_id]


def decide(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    loop_id: str | None = None,
    window: int | None = None,
    ledger: Path | None = None,
) -> rules.LoopDecision:
    """Decide whether a run, by default the latest, should go on.

    A halt is announced, and so is the end of a search.
    `window` overrides the plateau window, or a search's patience. `ledger` is a file to
    judge in place of the domain's own, and then nothing is announced.
    """
    layout, baseline = current_baseline(workspace, domain)
    path = ledger or layout.ledger
    if ledger:
        cycles = _run_in_file(ledger, loop_id)
    else:
        cycles = CyclesOnRecord.checked(workspace, domain).cycles_of_run(loop_id)
    if not cycles:
        problem = f"{workspace.relative(path)} has no rows"
        if loop_id:
            problem += f" for {loop_id}"
        raise BadInput(f"{problem}; add one with `gatedeck loop record`")
    settings = workspace.config().loop(domain)
    if window:
        overrides = {"patience": window, "plateau_window": window}
        settings = settings.model_copy(update=overrides)
    result = decide_run(domain, cycles, baseline, settings)
    if ledger or actor.read_only:
        return result
    if result.is_halt:
        announce_halt(workspace, layout, result.loop_id, result.decision, result.reason)
    elif settings.is_search and result.decision != "continue":
        announce_stop(workspace, domain, result.reason, cycles)
    return result
