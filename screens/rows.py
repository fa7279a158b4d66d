"""The tables and rows that both the Overview and a subject's own screen show."""

from rich.text import Text

from ..core.base import clock
from ..core.base.errors import Refused, Waiting
from ..core.loops.health import LoopHealth
from ..core.operations.status import Status
from ..core.runs.models import Run
from ..core.verify.layout import VERIFY
from ..core.verify.models import Claim
from ..core.verify.phases import Phase
from ..core.workspace.roots import Workspace
from .gauges import sparkline
from .text import joined, plain, state_text, states_text
from .widgets.table import Row, Table

NO_LOOPS = (
    "No loops. gatedeck looks for state/quality/<domain>/baseline.json, dated "
    "snapshots beside it, state/quality/loops/*.iterations.jsonl and logs such as "
    "results.tsv or autoresearch.jsonl. `gatedeck init` sets one up."
)
_LOOP_COLUMNS = (
    "Domain",
    "Metric",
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
_NO_CLAIMS = (
    "No claims. gatedeck looks for verify/<id>_<name>/ folders and "
    "refine-logs/EXPERIMENT_PLAN.md. `gatedeck verify` makes them."
)


def loops_table() -> Table:
    return Table(
        "Loops",
        _LOOP_COLUMNS,
        id="loops",
        empty=NO_LOOPS,
        optional=("Best", "Cycles", "Shape", "Measured", "Metric", "Better"),
    )


def loop_row(workspace: Workspace, loop: LoopHealth, screen_width: int) -> Row:
    domain = loop.domain
    last = loop.last_measured
    better = (domain.polarity or "unknown").removesuffix("-is-better")
    trend_width = max(10, screen_width // 6 - 3)
    cells = (
        domain.name,
        domain.metric,
        states_text(loop.states),
        last.value if last else None,
        domain.baseline_value,
        better,
        sparkline(loop.trend, trend_width),
        last.date if last else None,
        loop.best,
        domain.ledger.cycles,
        state_text(loop.shape),
    )
    path = domain.ledger_path
    if domain.baseline.exists:
        path = domain.layout.baseline
    return Row(domain.name, cells, workspace.relative(path))


def claims_table() -> Table:
    return Table(
        "Claims",
        ("Claim", "Conclusion", "Computed", "Reported", "Stage", "Why", "Statement"),
        id="claims",
        empty=_NO_CLAIMS,
        optional=("Statement", "Stage"),
        min_column_width=22,
    )


def stage_of(claim: Claim) -> str:
    """How far a claim's verification has come, such as "2, phase 5"."""
    phase = claim.assessment.phase
    if phase == Phase.REPORT:
        return "done"
    return f"{phase.stage}, phase {phase}"


def _reported_cell(claim: Claim) -> Text:
    if claim.reported is None:
        return plain("–", "dim")
    if claim.agrees:
        return plain("same", "dim")
    if claim.standing == "unconfirmed":
        return plain(f"{claim.reported.value}?", "yellow")
    return plain(f"≠ {claim.reported.value}", "bold red")


def claim_row(workspace: Workspace, claim: Claim) -> Row:
    stale_mark = state_text("stale") if claim.stale else None
    cells = (
        claim.id,
        state_text(claim.conclusion),
        state_text(claim.state),
        _reported_cell(claim),
        stage_of(claim),
        joined(stale_mark, claim.assessment.headline, separator=": "),
        claim.statement,
    )
    if claim.reported:
        path = claim.reported.path
    else:
        path = workspace.relative(claim.evidence.folder or workspace.root / VERIFY)
    return Row(claim.id, cells, path)


def _run_states(status: Status, run: Run) -> list[str]:
    # A gatedeck command that waits or refuses ends normally, but it did not succeed.
    if run.state == "done" and run.exit:
        if run.exit.exit_code == Waiting.exit_code:
            return ["pending"]
        if run.exit.exit_code == Refused.exit_code:
            return ["exit 1"]
    if run.paused:
        return ["paused"]
    if run.is_quiet(status.config.runs.quiet_minutes):
        return [run.state, "quiet"]
    return [run.state]


def run_cells(status: Status, run: Run) -> tuple[object, ...]:
    """A run's title, state, duration and place."""
    return (
        run.record.title,
        states_text(_run_states(status, run)),
        clock.duration(run.seconds),
        run.place,
    )
