"""Exactly what a deploy would run: each variant's command, and each bound file."""

import shlex

from rich.text import Text

from ...core.base.text import dollars
from ...core.operations.summaries import hours_text
from ...core.operations.viewing import BoundFile
from ...core.verify.records import DeployVariant
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink
from ..text import Shown, diff_text, facts, muted, paragraphs, plain, state_text
from ..viewer import viewed_file
from ..widgets.rows import Row
from .preview import findings_cell

VARIANT_COLUMNS = ("Run", "Variant", "GPUs", "GPU-hours", "Cost", "Review", "Swap")
_FILE_STATES_IN_ORDER = ("modified", "uncommitted", "not compared", "committed")


def variant_row(variant: DeployVariant, tick_box: str) -> Row:
    cost = variant.cost_usd
    cells = (
        tick_box,
        variant.id,
        variant.gpus,
        Shown(variant.gpu_hours, plain(hours_text(variant.gpu_hours))),
        None if cost is None else Shown(cost, plain(dollars(cost))),
        findings_cell(variant.findings),
        variant.swap,
    )
    return Row(variant.id, cells)


def variant_text(variant: DeployVariant) -> Text:
    command = variant.command
    if not isinstance(command, str):
        command = shlex.join(command)
    about = facts(
        ("Variant", variant.id),
        ("Swap", variant.swap),
        ("Why", variant.justification),
        *(("Review", plain(finding, theme.NEEDS_YOU)) for finding in variant.findings),
        ("Command", command or "not stated"),
    )
    return paragraphs(about, diff_text(variant.diff.strip("\n")))


def file_rows(files: list[BoundFile]) -> list[Row]:
    """The bound files, starting with those that differ from the last commit."""
    files = sorted(files, key=lambda file: _FILE_STATES_IN_ORDER.index(file.state))
    return [
        Row(each.name, (state_text(each.state), each.name), each.name) for each in files
    ]


def file_text(workspace: Workspace, file: BoundFile) -> list[Text]:
    """A bound file as it is now, under its changes since the last commit."""
    lines = viewed_file(workspace, FileLink(file.name)).lines
    if not file.diff:
        return lines
    return [diff_text(file.diff), Text(), muted("The whole file:"), *lines]
