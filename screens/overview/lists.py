"""The rows of the Overview's lists. Each row links to its subject."""

from rich.text import Text

from ...core.base.errors import Problem
from ...core.base.text import count
from ...core.evaluation import summary as evaluation_summary
from ...core.loops.health import LoopHealth
from ...core.operations.status import Status
from ...core.verify.models import Claim
from ...core.workspace.attention import Attention
from ...core.workspace.roots import Workspace
from .. import rows
from ..gauges import sparkline
from ..links import SubjectLink
from ..text import joined, muted, state_text
from ..widgets.rows import Row

LOOP_COLUMNS = ("Loop", "Baseline", "Last", "Trend", "Health", "Tries", "Metric")
TREND_WIDTH = 10


def _attention_row(item: Attention) -> Row:
    link = SubjectLink(item.subject, item.target)
    return Row(item.id, (state_text(item.label), item.title), item.path, link=link)


def _loop_row(workspace: Workspace, loop: LoopHealth) -> Row:
    domain = loop.domain
    cells = (
        rows.loop_name(loop),
        domain.baseline_value,
        loop.last_measured.value if loop.last_measured else None,
        sparkline(loop.trend, TREND_WIDTH),
        rows.loop_states(loop),
        domain.ledger.cycles,
        domain.metric,
    )
    link = SubjectLink("loops", domain.name)
    return Row(domain.name, cells, rows.loop_file(workspace, loop), link=link)


def _disagreeing_then_pending_first(claim: Claim) -> tuple[bool, bool]:
    return claim.agrees is not False, claim.state != "PENDING"


def _other_rows(status: Status) -> list[Row]:
    """A line each for the evaluation, the spend, every golden and the signals."""
    lines: list[tuple[str, Text | str, SubjectLink]] = []
    evaluated = evaluation_summary.describe(status.evaluation)
    if evaluated:
        lines.append(("evaluation", evaluated, SubjectLink("evaluation")))
    if status.books.entries:
        spent = status.books.describe(status.config.spend)
        lines.append(("spend", spent, SubjectLink("evaluation", "spend")))
    for harness in status.harnesses:
        text = joined(harness.name, harness.check.headline, separator=" ")
        lines.append(("golden", text.plain, SubjectLink("numeric", harness.name)))
    signals = status.signal_counts()
    if signals["unacknowledged"]:
        text = f"{count(signals['unacknowledged'], 'signal')} never acknowledged"
        if signals["expired"]:
            text += f", {signals['expired']:,} of them expired"
        lines.append(("signals", text, SubjectLink("signals")))
    return [
        Row(f"{kind} {link.target}", (muted(kind), text), link=link)
        for kind, text, link in lines
    ]


def _problem_row(problem: Problem) -> Row:
    key = f"{problem.place} {problem.message}"
    return Row(key, (problem.place, problem.message), problem.path, problem.line)


def lists(workspace: Workspace, status: Status) -> dict[str, list[Row]]:
    """The rows of each list on the left, by its id."""
    claims = sorted(status.tree.claims, key=_disagreeing_then_pending_first)
    return {
        "attention": [_attention_row(item) for item in status.attention],
        "loops": [_loop_row(workspace, loop) for loop in status.loops],
        "claims": [rows.claim_row(workspace, claim) for claim in claims],
        "runs": [
            Row(
                run.id,
                rows.run_cells(status, run),
                workspace.relative(run.log),
                link=SubjectLink("runs", run.id),
            )
            for run in status.live_runs
        ],
        "other": _other_rows(status),
        "problems": [_problem_row(problem) for problem in status.problems],
    }
