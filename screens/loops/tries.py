"""A loop's tries as the rows of a table."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base.text import short_id
from ...core.loops.confirm.summary import gain_text
from ...core.loops.domain import Domain
from ...core.loops.models import CRASH, LOWER
from ...core.workspace.roots import Workspace
from ...store.loop_queries import CycleRow
from .. import theme
from ..text import Shown, cell_text, muted, plain, state_text
from ..widgets.rows import Row

# Each heading, and the column of the index that it is sorted by.
SORTED_BY = {
    "Try": "line",
    "Value": "metric_after",
    "Change": "metric_delta",
    "Outcome": "kept",
    "What changed": "artifact_edited",
    "When": "ts",
    "Commit": "commit_sha",
}
COLUMNS = tuple(SORTED_BY)


def try_number(domain: Domain, line: float) -> int:
    """Which try is on a line, through all runs. A header or a seed line is none."""
    recent = domain.ledger.recent
    other_lines = recent[-1].line - domain.ledger.cycles if recent else 0
    return max(1, round(line) - other_lines)


def outcome_text(domain: Domain, cycle: CycleRow) -> Text:
    if cycle.contradicted:
        return plain(cell_text(f"≠ {cycle.verdict}"), theme.ALARM)
    if cycle.metric_after is None and not cycle.kept:
        crashed = "couldnt_run" if domain.settings.is_search else CRASH
        return state_text("crash" if cycle.verdict == crashed else "unmeasured")
    return state_text("kept" if cycle.kept else "rejected")


def change_cell(domain: Domain, change: float | None) -> Shown | None:
    """A signed change, which is muted unless it is a gain."""
    if change is None:
        return None
    text = gain_text(change)
    gain = -change if domain.polarity == LOWER else change
    is_gain = domain.polarity is not None and gain > 0
    return Shown(change, plain(text, theme.GOOD if is_gain else theme.MUTED))


def try_rows(
    workspace: Workspace, domain: Domain, cycles: Sequence[CycleRow]
) -> list[Row]:
    """A row for each try. Its key is its line in the ledger."""
    descriptions = domain.descriptions
    ledger = workspace.relative(domain.ledger_path)
    rows: list[Row] = []
    for cycle in cycles:
        when = Shown(cycle.ts, muted(f"{cycle.ts:%m-%d %H:%M}")) if cycle.ts else None
        # A proposer's own words say more than the paths that it changed.
        described = descriptions.get((cycle.loop_id, cycle.iteration))
        cells = (
            try_number(domain, cycle.line),
            cycle.metric_after,
            change_cell(domain, cycle.metric_delta),
            outcome_text(domain, cycle),
            described or cycle.artifact_edited or None,
            when,
            Shown(cycle.commit_sha, muted(cell_text(short_id(cycle.commit_sha)))),
        )
        rows.append(Row(str(cycle.line), cells, ledger, cycle.line))
    return rows
