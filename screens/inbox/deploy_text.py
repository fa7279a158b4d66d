"""Exactly what a deploy would run: each variant's command, and each bound file."""

import shlex
from collections.abc import Collection

from rich.text import Text

from ...core.base.text import count, dollars
from ...core.operations.summaries import hours_text
from ...core.operations.viewing import BoundFile
from ...core.verify.records import DeployVariant
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import FileLink, file_link
from ..text import Shown, diff_text, facts, joined, muted, paragraphs, plain, state_text
from ..viewer import viewed_file
from ..widgets.rows import Row
from .preview import findings_cell

VARIANT_COLUMNS = ("Run", "Variant", "GPUs", "GPU-hours", "Cost", "Review", "Swap")


def variant_row(variant: DeployVariant, tick_box: str) -> Row:
    cost = variant.cost_usd
    cells = (
        tick_box,
        variant.id,
        variant.gpus,
        Shown(variant.gpu_hours, plain(hours_text(variant.gpu_hours))),
        None if cost is None else Shown(cost, plain(dollars(cost))),
        findings_cell(variant),
        variant.swap,
    )
    return Row(variant.id, cells)


def _command_of(variant: DeployVariant) -> str:
    command = variant.command
    return command if isinstance(command, str) else shlex.join(command)


def script_of(variant: DeployVariant, files: list[BoundFile]) -> BoundFile | None:
    """The first bound file that a variant's command names."""
    by_name = {file.name: file for file in files}
    words = (
        word.strip("'\"").removeprefix("./") for word in _command_of(variant).split()
    )
    return next((by_name[word] for word in words if word in by_name), None)


def variant_text(variant: DeployVariant) -> Text:
    reviews = [
        plain(each, theme.NEEDS_YOU if each in variant.real_findings else "")
        for each in variant.findings
    ]
    about = facts(
        ("Command", _command_of(variant) or "not stated"),
        ("Swap", variant.swap),
        ("Why", variant.justification),
        *(("Review", review) for review in reviews),
        ("Variant", variant.id),
    )
    return paragraphs(about, diff_text(variant.diff.strip("\n")))


def file_rows(files: list[BoundFile], changed: Collection[str]) -> list[Row]:
    """First those `changed` since the request, and then the modified."""

    def rank(file: BoundFile) -> tuple[bool, bool, int]:
        return file.name not in changed, not file.diff, file.name.count("/")

    rows: list[Row] = []
    for file in sorted(files, key=rank):
        state = "changed" if file.name in changed else file.state
        rows.append(Row(file.name, (state_text(state), file.name), file.name))
    return rows


def files_title(files: list[BoundFile], changed: Collection[str]) -> str:
    title = count(len(files), "covered file")
    if changed:
        return f"{title}, {len(changed)} changed since the request"
    modified = sum(file.state == "modified" for file in files)
    return f"{title}, {modified} modified" if modified else title


def file_text(workspace: Workspace, file: BoundFile) -> list[Text]:
    """A bound file as it is now, under its changes since the last commit."""
    lines = viewed_file(workspace, FileLink(file.name)).lines
    name = joined(file_link(file.name), state_text(file.state), separator=", ")
    if not file.diff:
        return [name, *lines]
    return [name, diff_text(file.diff), Text(), muted("The whole file:"), *lines]
