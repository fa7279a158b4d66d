"""A cycle as a row of a table, and as a few lines about it."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.text import number
from ...core.base.values import as_text
from ...core.loops import rules
from ...core.loops.domain import Domain
from ...core.workspace.roots import Workspace
from ...store import loop_queries
from ...store.database import Database
from ...store.loop_queries import CycleRow
from ..text import joined, labelled, plain, state_text
from ..widgets.table import Row

COLUMNS = (
    "#",
    "Edit",
    "Verdict",
    "Value",
    "Change",
    "When",
    "Commit",
    "Worst item",
    "What changed",
)
_METRIC_DIGITS = 8


def kept_or_rejected(cycle: CycleRow) -> str:
    return "kept" if cycle.kept else "rejected"


def _descriptions(domain: Domain) -> dict[str, str]:
    """How the proposer described each edit, by "<run> <iteration>"."""
    descriptions: dict[str, str] = {}
    for entry in domain.history:
        key = f"{entry.row.get('loop_id')} {entry.row.get('iteration')}"
        descriptions[key] = as_text(entry.row.get("description"))
    return descriptions


def _cells(cycle: CycleRow, description: str | None) -> tuple[object, ...]:
    verdict: object = cycle.verdict
    if cycle.contradicted:
        verdict = plain(f"≠ {cycle.verdict}", "bold red")
    change = None
    if cycle.metric_delta is not None:
        change = f"{cycle.metric_delta:+.4g}"
    when = f"{cycle.ts:%m-%d %H:%M}" if cycle.ts else None
    return (
        cycle.iteration,
        state_text(kept_or_rejected(cycle)),
        verdict,
        cycle.metric_after,
        change,
        when,
        cycle.commit_sha[:7],
        cycle.worst_item,
        # A proposer's own words say more than the paths that it changed.
        description or cycle.artifact_edited,
    )


def cycle_rows(
    workspace: Workspace, domain: Domain, cycles: Sequence[CycleRow]
) -> list[Row]:
    """A row for each cycle. Its key is its line in the ledger."""
    descriptions = _descriptions(domain)
    ledger = workspace.relative(domain.ledger_path)
    rows: list[Row] = []
    for cycle in cycles:
        description = descriptions.get(f"{cycle.loop_id} {cycle.iteration}")
        cells = _cells(cycle, description)
        rows.append(Row(str(cycle.line), cells, ledger, cycle.line))
    return rows


def _shape_of_run(domain: Domain, loop_id: str) -> Text | None:
    """How a run went, such as "improving", if its cycles are recent enough to tell."""
    if domain.lists_tries or not domain.polarity:
        return None
    run = [cycle for cycle in domain.ledger.recent if cycle.loop_id == loop_id]
    if not run:
        return None
    limits = rules.limits_for(domain.baseline, domain.settings)
    shape = rules.shape_of(run, domain.polarity, limits)
    return state_text(shape) if shape else None


def _grounds(domain: Domain, cycle: CycleRow) -> dict[str, str]:
    """What the gate's verdict on a cycle rested on, if the history says."""
    for entry in reversed(domain.history):
        is_of_run = entry.row.get("loop_id") == cycle.loop_id
        if is_of_run and entry.row.get("iteration") == cycle.iteration:
            return entry.grounds
    return {}


def describe_cycle(database: Database, domain: Domain, cycle: CycleRow) -> Text:
    """What a cycle did to the metric, and what the gate said about it."""
    lines: list[Text | None] = []
    if cycle.contradicted:
        contradiction = (
            f"The ledger says {cycle.verdict}, but the numbers do not: "
            f"the metric is {domain.polarity}."
        )
        lines.append(plain(contradiction, "bold red"))
    before = number(cycle.metric_before, _METRIC_DIGITS)
    after = number(cycle.metric_after, _METRIC_DIGITS)
    lines.append(labelled("Metric", f"{before} → {after}"))

    gate = loop_queries.gate_verdict(database, domain.name, cycle)
    if gate:
        lines.append(labelled("Gate", f"{gate.reason}: {gate.diagnostic}"))
    grounds = _grounds(domain, cycle)
    rested_on = joined(grounds.get("after"), grounds.get("judged"), separator="; ")
    lines.append(labelled("Rests on", rested_on))
    lines.append(labelled("Changed", cycle.artifact_edited))
    if gate and gate.stash:
        lines.append(labelled("Recover with", f"git stash apply {gate.stash[:12]}"))

    run = joined(cycle.loop_id, _shape_of_run(domain, cycle.loop_id), separator=", ")
    lines.append(labelled("Run", run))
    lines.append(labelled("Worst item", cycle.worst_item))
    return joined(*lines)
