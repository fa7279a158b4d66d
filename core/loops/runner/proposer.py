"""Running the proposer: the agent or script that makes one edit in each cycle."""

from ...base.environment import RUN_VARIABLE
from ...base.files.lines import ignore_error, read_rows
from ...base.files.records import FORMAT
from ...base.files.write import to_json
from ...base.process import CommandResult, fill_placeholders, run_command
from ...base.text import one_line
from ...base.values import Object
from ..gate.contract import Contract
from ..readers.snapshots import OracleReading
from .branch import PROPOSER_COMMITTER
from .journal import LoopJournal, LoopProgress

_REMEMBERED_REJECTIONS = 20
# What the proposer is told of each earlier rejection.
_REJECTION_FIELDS = (
    "reason",
    "diagnostic",
    "description",
    "paths",
    "before_metric",
    "after_metric",
    "stash",
)
_LONGEST_DESCRIPTION = 72


def _recent_rejections(contract: Contract) -> list[Object]:
    """The domain's last rejected edits, so that the proposer need not repeat them."""
    rejections: list[Object] = []
    for _, row in read_rows(contract.baseline.history_file, ignore_error):
        if row.get("verdict") == "reject":
            rejections.append({key: row.get(key) for key in _REJECTION_FIELDS})
    return rejections[-_REMEMBERED_REJECTIONS:]


def _brief(contract: Contract, progress: LoopProgress, before: OracleReading) -> Object:
    """What the proposer gets on stdin. Users' scripts rely on these keys."""
    baseline = contract.baseline
    return {
        "format": FORMAT,
        "domain": contract.domain,
        "loop_id": progress.loop_id,
        "iteration": progress.cycle_number,
        "metric": baseline.metric,
        "metric_polarity": baseline.polarity,
        "metric_value": before.value,
        "worst_item": before.worst_item,
        "worst_item_diagnostic": before.diagnostic,
        "allow_edit": baseline.allow_edit,
        "protected": contract.protected_globs,
        "rejections": _recent_rejections(contract),
    }


def run_proposer(
    contract: Contract, journal: LoopJournal, before: OracleReading
) -> CommandResult:
    """Let the proposer edit the work tree. `before` is the oracle's latest reading."""
    progress = journal.progress
    # Each is both a {placeholder} in the command and a GATEDECK_ variable.
    values = {
        "domain": contract.domain,
        "iteration": str(progress.cycle_number),
        "worst_item": before.worst_item,
    }
    env = {f"GATEDECK_{name.upper()}": value for name, value in values.items()}
    env["GATEDECK_WORST_ITEM"] = one_line(before.worst_item)
    env[RUN_VARIABLE] = progress.loop_id
    # This tells what the proposer does with git from what the operator does.
    env["GIT_COMMITTER_NAME"] = PROPOSER_COMMITTER
    return run_command(
        fill_placeholders(contract.settings.propose or [], values),
        cwd=contract.workspace.work_tree,
        timeout=contract.settings.propose_timeout_seconds,
        stdin=to_json(_brief(contract, progress, before)),
        env=env,
        on_start=journal.remember_child,
    )


def description_of(proposal: CommandResult) -> str:
    """The proposer's own account of its edit: the last line that it printed."""
    _, _, last_line = proposal.stdout.strip().rpartition("\n")
    return one_line(last_line, _LONGEST_DESCRIPTION)
