"""The lines under a loop's chart: its halts, its last run, and what keeps failing."""

from collections.abc import Sequence

from rich.text import Text

from ...core.base import clock
from ...core.base.text import count, number
from ...core.loops.health import LoopHealth
from ...core.loops.summary import (
    gaps_text,
    guess_text,
    log_file,
    progress_text,
    reading_text,
)
from ...store import loop_queries
from ...store.database import SqlRow
from ..context import ScreenContext
from ..text import joined, labelled, plain, state_text
from .plots import last_ledger_line


def _lock_text(loop: LoopHealth) -> str:
    if loop.lock is None:
        return ""
    if loop.lock.stale:
        return f"stale (U removes it), {loop.lock.holder}"
    return loop.lock.holder


def _last_run_text(loop: LoopHealth) -> Text:
    shape = state_text(loop.shape) if loop.shape else None
    ending = ""
    run = loop.last_run
    if run:
        ending = f"ended {run.outcome}"
        if run.reason:
            ending += f" ({run.reason})"
        ending += f", {clock.ago(run.at)}"
    return joined(shape, ending, separator="; ")


def _measurements_text(loop: LoopHealth) -> Text:
    latest = "never"
    last = loop.last_measured
    if last:
        latest = number(last.value, 6)
        if last.date:
            latest += f" on {last.date}"
    parts = [latest, f"{loop.measurements:,} in all"]
    gaps = gaps_text(loop)
    if gaps:
        parts.append(f"no measurement: {gaps}")
    return joined(*parts, separator="; ")


def _last_verdict_text(loop: LoopHealth) -> Text:
    """The latest recorded verdict of the gate, with what its value rested on."""
    for entry in reversed(loop.domain.history):
        if entry.kind == "gate":
            after = entry.grounds.get("after")
            return joined(
                state_text(entry.outcome), entry.reason, after, separator="; "
            )
    return Text()


def _tally_text(tally: Sequence[SqlRow]) -> str:
    return ", ".join(f"{name} ×{times}" for name, times in tally)


def loop_facts(context: ScreenContext, loop: LoopHealth) -> Text:
    """A line for each fact that there is about a loop."""
    database = context.database
    name = loop.domain.name
    lines: list[Text | None] = []
    for halt in loop.halts:
        marker = context.workspace.relative(halt.path)
        lines.append(labelled("Halted", plain(f"{halt.reason} ({marker})", "yellow")))
    changed = plain(", ".join(loop.domain.changed_pins), "bold red")
    lines.append(labelled("Protected, and changed", changed))
    if loop.domain.guessed:
        lines.append(plain(f"{guess_text(loop)} M settles it.", "yellow"))
    lines.append(labelled("Lock", _lock_text(loop)))
    lines.append(labelled("Last run", _last_run_text(loop)))
    lines.append(labelled("Last verdict", _last_verdict_text(loop)))
    lines.append(labelled("Measured", _measurements_text(loop)))
    lines.append(labelled("Tries", progress_text(loop)))
    if loop.domain.log:
        lines.append(labelled(log_file(loop) or "", reading_text(loop.domain.log)))
    if loop.contradictions:
        lines.append(labelled("Contradicted", count(loop.contradictions, "verdict")))

    reasons = loop_queries.rejection_reasons(database, name)
    lines.append(labelled("Rejected for", _tally_text(reasons)))
    worst = loop_queries.recurring_worst_items(database, name, last_ledger_line(loop))
    lines.append(labelled("Recurring worst items", _tally_text(worst)))
    lines += [plain(note, "yellow") for note in loop.domain.notes]
    return joined(*lines)
