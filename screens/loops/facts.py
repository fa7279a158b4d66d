"""A loop in words: its halts, its last run, its gaps, and what keeps failing."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base import clock
from ...core.base.text import count, number
from ...core.loops.confirm.summary import gain_text, headline
from ...core.loops.health import GapReason, LoopHealth
from ...core.loops.models import GOOD_ENDINGS
from ...core.loops.summary import guess_text, progress_text, reading_text
from ...core.operations.status import Status
from ...core.workspace.roots import Workspace
from ...store import loop_queries
from ...store.loop_queries import Frequency
from .. import theme
from ..context import ScreenContext
from ..links import FileLink, SubjectLink, file_link, linked
from ..text import facts, joined, plain, state_text

_MOST_GAP_REASONS = 8


def find_loop(status: Status, name: str) -> LoopHealth | None:
    return next((loop for loop in status.loops if loop.domain.name == name), None)


def last_ledger_line(loop: LoopHealth) -> int:
    """The line of the ledger that holds the newest cycle, or 0 if there is none."""
    recent = loop.domain.ledger.recent
    return recent[-1].line if recent else 0


def has_stopped_early(loop: LoopHealth) -> bool:
    run = loop.last_run
    return run is not None and run.outcome not in GOOD_ENDINGS and not loop.running


def has_gain_to_review(loop: LoopHealth) -> bool:
    domain = loop.domain
    return bool(loop.claim or domain.confirmations or domain.settings.is_search)


def _gain_text(loop: LoopHealth) -> Text | None:
    """What is known of the gain, as a link to its screen."""
    link = SubjectLink("gain", loop.domain.name)
    if loop.confirmation:
        return linked(headline(loop.confirmation), link)
    if loop.claim and loop.domain.settings.oracle:
        return linked(f"{gain_text(loop.claim.gain)} claimed, and untested", link)
    return None


def metric_text(loop: LoopHealth) -> str:
    """Such as "val_bpb, lower is better"."""
    domain = loop.domain
    metric = domain.metric or (domain.log and domain.log.column) or "no metric"
    if domain.guessed:
        metric += " (guessed)"
    return f"{metric}, {(domain.polarity or 'direction unknown').replace('-', ' ')}"


def _lock_text(loop: LoopHealth) -> str:
    if loop.lock is None:
        return ""
    if loop.lock.stale:
        return f"stale (U removes it), {loop.lock.holder}"
    return loop.lock.holder


def _last_run_text(loop: LoopHealth) -> Text:
    run = loop.last_run
    is_news = loop.shape and not (run and run.outcome == loop.shape)
    shape = state_text(loop.shape) if is_news else None
    ending = ""
    if run:
        ending = f"ended {run.outcome}"
        if run.reason:
            ending += f" ({run.reason})"
        ending += f", {clock.ago(run.at)}"
    return joined(shape, ending, separator="; ")


def _measured_text(loop: LoopHealth) -> Text | str:
    last = loop.last_measured
    if last is None:
        return plain("never", theme.NEEDS_YOU)
    latest = number(last.value, 6)
    if last.date:
        latest += f" on {last.date}"
    tries = loop.domain.ledger.measurements
    snapshots = loop.measurements - tries
    sources = [count(snapshots, "snapshot")] if snapshots else []
    if tries:
        sources.append(count(tries, "try", "tries"))
    return f"{latest}; values from {' and '.join(sources)}"


def _gap_text(workspace: Workspace, loop: LoopHealth, group: GapReason) -> Text:
    """Some snapshots that give one reason, linked to the latest of them."""
    latest = next(
        snapshot
        for snapshot in reversed(loop.domain.series.snapshots)
        if (snapshot.gap, snapshot.reason) == (group.gap, group.reason)
    )
    link = FileLink(workspace.relative(latest.path), subject=group.reason)
    amount = linked(f"{group.snapshots:,} {group.gap}", link)
    return joined(amount, group.reason, separator=": ")


def _gaps_text(workspace: Workspace, loop: LoopHealth) -> Text:
    groups = loop.gap_reasons
    lines = [_gap_text(workspace, loop, group) for group in groups[:_MOST_GAP_REASONS]]
    others = sum(group.snapshots for group in groups[_MOST_GAP_REASONS:])
    return joined(*lines, f"{others:,} for other reasons" if others else None)


def _last_verdict_text(loop: LoopHealth) -> Text:
    """The latest recorded verdict of the gate, with what its value rested on."""
    for entry in reversed(loop.domain.history):
        if entry.kind == "gate":
            after = entry.grounds.get("after")
            return joined(
                state_text(entry.outcome), entry.reason, after, separator="; "
            )
    return Text()


def _tally_text(tally: Sequence[Frequency]) -> str:
    return ", ".join(f"{name} ×{times}" for name, times in tally)


def _files_text(workspace: Workspace, loop: LoopHealth) -> Text:
    domain = loop.domain
    paths = [domain.layout.baseline] if domain.baseline.exists else []
    if domain.ledger.recent:
        paths.append(domain.ledger_path)
    if domain.log and not domain.lists_tries:
        paths.append(domain.log.path)
    return joined(*(file_link(workspace.relative(path)) for path in paths))


def loop_facts(context: ScreenContext, loop: LoopHealth) -> Text:
    """A line for each fact that there is about a loop, the most urgent first."""
    workspace = context.workspace
    domain = loop.domain
    halts = [
        joined(
            plain(halt.reason, theme.NEEDS_YOU),
            file_link(workspace.relative(halt.path)),
        )
        for halt in loop.halts
    ]
    guess = f"{guess_text(loop)} M settles it." if domain.guessed else ""
    contradicted = count(loop.contradictions, "verdict") if loop.contradictions else ""
    reasons = loop_queries.rejection_reasons(context.database, domain.name)
    worst_items = loop_queries.recurring_worst_items(
        context.database, domain.name, last_ledger_line(loop)
    )
    baseline = domain.baseline_value
    last_run = _last_run_text(loop)
    table = facts(
        *(("Halted", halt) for halt in halts),
        ("Changed pins", plain(", ".join(domain.changed_pins), theme.ALARM)),
        ("Contradicted", plain(contradicted, theme.ALARM)),
        ("Stopped", last_run if has_stopped_early(loop) else None),
        ("Lock", _lock_text(loop)),
        ("Gain", _gain_text(loop)),
        ("Measured", _measured_text(loop)),
        ("Not measured", _gaps_text(workspace, loop)),
        ("Metric", metric_text(loop)),
        ("Baseline", None if baseline is None else number(baseline, 6)),
        ("Best", None if loop.best is None else number(loop.best, 6)),
        ("Last run", None if has_stopped_early(loop) else last_run),
        ("Last verdict", _last_verdict_text(loop)),
        ("Tries", progress_text(loop)),
        ("Your notes", joined(*(note.text for note in domain.operator_notes))),
        ("Gate rejected", _tally_text(reasons)),
        ("Often worst", _tally_text(worst_items)),
        ("Read as", reading_text(domain.log) if domain.log else None),
        ("Files", _files_text(workspace, loop)),
    )
    notes = [plain(note, theme.NEEDS_YOU) for note in domain.notes]
    return joined(plain(guess, theme.NEEDS_YOU), table, *notes)
