"""Table rows that both the Overview and a subject's own screen show."""

from ..core.base import clock
from ..core.loops.health import LoopHealth
from ..core.operations.status import Status
from ..core.runs.models import Run
from ..core.verify.layout import VERIFY
from ..core.verify.models import Claim
from ..core.workspace.roots import Workspace
from .text import joined, plain, sparkline, word, words
from .widgets.table import Row, Table


def loops_table(title: str) -> Table:
    columns = (
        "Domain",
        "Health",
        "Last",
        "Baseline",
        "Better",
        "Trend",
        "Measured",
        "Best",
        "Cycles",
        "Shape",
    )
    empty = (
        "No loops. gatedeck looks for state/quality/<domain>/baseline.json, dated snapshots beside it, "
        "state/quality/loops/*.iterations.jsonl and results.tsv. `gatedeck init` sets one up."
    )
    return Table(
        title,
        columns,
        id="loops",
        empty=empty,
        optional=("Best", "Cycles", "Shape", "Measured", "Better"),
    )


def loop_row(workspace: Workspace, loop: LoopHealth, width: int) -> Row:
    domain, last = loop.domain, loop.last_measured
    cells = (
        domain.name,
        words(loop.words),
        last and last.value,
        domain.baseline_value,
        (domain.polarity or "unknown").partition("-")[0],
        sparkline(loop.trend, max(10, width // 6 - 3)),
        last and last.date,
        loop.best,
        domain.ledger.cycles,
        word(loop.shape),
    )
    return Row(
        domain.name,
        cells,
        workspace.relative(
            domain.layout.baseline if domain.baseline.exists else domain.ledger_path
        ),
    )


def claims_table(title: str) -> Table:
    empty = (
        "No claims. gatedeck looks for verify/<id>_<name>/ folders and refine-logs/EXPERIMENT_PLAN.md. "
        "`gatedeck verify` makes them."
    )
    columns = ("Claim", "Computed", "Reported", "Stage", "Why", "Statement")
    return Table(
        title,
        columns,
        id="claims",
        empty=empty,
        optional=("Statement", "Stage"),
        least=22,
    )


def stage_of(claim: Claim) -> str:
    phase = claim.assessment.phase
    return (
        "done"
        if phase == 11
        else f"{1 if phase <= 2 else 2 if phase <= 7 else 3}, phase {phase}"
    )


def claim_row(workspace: Workspace, claim: Claim) -> Row:
    reported = claim.reported
    said = (
        plain(f"≠ {reported.value}", "bold red")
        if reported and not claim.agrees
        else plain("same" if reported else "–", "dim")
    )
    why = joined(
        word("stale") if claim.stale else None,
        claim.assessment.headline,
        separator=": ",
    )
    path = (
        reported.path
        if reported
        else workspace.relative(claim.evidence.folder or workspace.root / VERIFY)
    )
    return Row(
        claim.id,
        (claim.id, word(claim.state), said, stage_of(claim), why, claim.statement),
        path,
    )


def run_state(status: Status, run: Run) -> list[str]:
    if run.state == "done" and run.exit and run.exit.exit_code in (1, 3):
        return ["pending" if run.exit.exit_code == 3 else "exit 1"]
    if run.paused:
        return ["paused"]
    return (
        [run.state, "quiet"]
        if run.is_quiet(status.config.runs.quiet_minutes)
        else [run.state]
    )


def run_cells(status: Status, run: Run) -> tuple[object, ...]:
    return (
        run.record.title,
        words(run_state(status, run)),
        clock.duration(run.seconds),
        run.place,
    )
