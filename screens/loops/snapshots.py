"""A domain's dated snapshots as the rows of a table, and the preview of one."""

from datetime import date, timedelta

from rich.text import Text

from ...core.base.values import as_text
from ...core.loops.domain import Domain
from ...core.loops.models import Snapshot
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink, file_link
from ..text import cell_text, facts, joined, plain
from ..viewer import viewed_file
from ..widgets.rows import Row
from .tries import change_cell

COLUMNS = ("Date", "Value", "Change", "Why not measured")
_EPOCH = date(1970, 1, 1)
# Days since then that stay within the years 1 to 9999, which is all a `date` holds.
_EARLIEST_DAY = -719_000
_LATEST_DAY = 2_932_000


def day_number(snapshot: Snapshot) -> int:
    """Where a snapshot is on a chart's axis."""
    return (snapshot.day - _EPOCH).days


def day_label(day: float) -> str:
    return str(_EPOCH + timedelta(days=max(_EARLIEST_DAY, min(day, _LATEST_DAY))))


def key_of(snapshot: Snapshot) -> str:
    return str(snapshot.path)


def _gap_text(snapshot: Snapshot) -> Text:
    gap = plain(snapshot.gap, theme.NEEDS_YOU)
    return joined(gap, cell_text(snapshot.reason), separator=": ")


def snapshot_rows(workspace: Workspace, domain: Domain) -> list[Row]:
    """The newest first. A change is from the last one that measured anything."""
    rows: list[Row] = []
    previous: float | None = None
    for snapshot in domain.series.snapshots:
        change = None
        if snapshot.value is not None:
            if previous is not None:
                change = change_cell(domain, snapshot.value - previous)
            previous = snapshot.value
        cells = (str(snapshot.day), snapshot.value, change, _gap_text(snapshot))
        rows.append(Row(key_of(snapshot), cells, workspace.relative(snapshot.path)))
    return rows[::-1]


def snapshot_text(workspace: Workspace, snapshot: Snapshot) -> list[Text]:
    """What was read from a snapshot, above the file itself."""
    path = workspace.relative(snapshot.path)
    gap = joined(plain(snapshot.gap, theme.NEEDS_YOU), snapshot.reason, separator=": ")
    about = facts(
        ("Value", as_text(snapshot.value)),
        ("Not measured", gap),
        ("File", file_link(path)),
    )
    return [about, Text(), *viewed_file(workspace, FileLink(path)).lines]
