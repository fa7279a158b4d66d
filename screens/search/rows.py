"""A search's workers and its kept edits, as the rows of two tables."""

from ...core.base.text import count, short_id
from ...core.loops.confirm.claim import ClaimedGain
from ...core.loops.confirm.models import GainConfirmation, GainInterval
from ...core.loops.confirm.rules import gain_of
from ...core.loops.confirm.summary import bounds_text, gain_text
from ...core.loops.health import LoopHealth
from ...core.loops.search.journal import try_log
from ...core.workspace.roots import Workspace
from .. import theme
from ..links import CommitLink
from ..text import Shown, age_cell, muted, plain, state_text, strong
from ..widgets.rows import Row

WORKER_COLUMNS = ("Worker", "Try", "Doing", "For", "Edit")
EDIT_COLUMNS = ("Edit", "Claimed", "Again", "95% interval", "Carries")


def worker_rows(workspace: Workspace, loop: LoopHealth) -> list[Row]:
    """A row for each worker of a running search. Its path is the log to follow."""
    search = loop.domain.unfinished_search
    if search is None or not loop.running or search.progress.exit_status:
        return []
    progress = search.progress

    def log_of(number: int) -> str:
        return workspace.relative(try_log(workspace, progress.loop_id, number))

    if progress.start_value is None:
        since = age_cell(progress.began_at)
        cells = (1, None, state_text("measuring"), since, "the unedited code")
        return [Row("1", cells, log_of(0))]
    by_worker = {record.worker: record for record in search.under_way}
    rows: list[Row] = []
    for worker in range(1, progress.workers + 1):
        record = by_worker.get(worker)
        if record is None:
            cells = (worker, None, muted("between tries"), None, None)
            rows.append(Row(str(worker), cells, log_of(0)))
            continue
        step = state_text("recording" if record.step == "decided" else record.step)
        edit = record.description or None
        cells = (worker, record.number, step, age_cell(record.since), edit)
        rows.append(Row(str(worker), cells, log_of(record.number)))
    return rows


def _gain_cell(gain: float | None) -> Shown | None:
    return None if gain is None else Shown(gain, plain(gain_text(gain)))


def _measured_cells(interval: GainInterval | None) -> tuple[object, ...]:
    if interval is None:
        return None, None, None
    is_real = muted("unclear")
    if interval.ci_lo > 0:
        is_real = plain("yes", theme.GOOD)
    elif interval.ci_hi < 0:
        is_real = plain("harms", theme.ALARM)
    return _gain_cell(interval.gain), muted(bounds_text(interval)), is_real


def _commit_gain(loop: LoopHealth, commit: str) -> GainInterval | None:
    """The latest measurement of one commit's own gain."""
    for confirmation in reversed(loop.domain.confirmations):
        for each in confirmation.commits:
            if commit and each.commit.startswith(commit.lower()):
                return each
    return None


def _whole_row(
    claim: ClaimedGain | None, confirmation: GainConfirmation | None, since: str
) -> Row:
    title = "the whole change"
    last = confirmation.to_commit if confirmation else ""
    claimed = confirmation.claimed_gain if confirmation else None
    if claim:
        title = f"{count(len(claim.edits), 'edit')} in all"
        last = claim.best.commit
        claimed = claim.gain
    *measured, is_real = _measured_cells(confirmation)
    if confirmation and confirmation.verdict == "overfit":
        is_real = state_text("overfit")
    cells = (strong(title), _gain_cell(claimed), *measured, is_real)
    link = CommitLink(last, since) if last and since else None
    return Row("whole", cells, link=link)


def edit_rows(
    loop: LoopHealth, confirmation: GainConfirmation | None, start: str
) -> list[Row]:
    """The whole change since the commit `start`, and then each kept edit."""
    claim = loop.claim
    if claim is None and confirmation is None:
        return []
    rows = [_whole_row(claim, confirmation, start)]
    if claim is None:
        return rows
    for position, edit in enumerate(claim.edits):
        cells = (
            edit.description or short_id(edit.commit),
            _gain_cell(gain_of(edit.before, edit.after, claim.polarity)),
            *_measured_cells(_commit_gain(loop, edit.commit)),
        )
        link = CommitLink(edit.commit) if edit.commit else None
        rows.append(Row(str(position), cells, link=link))
    return rows
