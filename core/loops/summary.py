"""A loop as `status` gives it: in JSON, and in sentences about how it was read."""

from ..base import clock
from ..base.process import command_line
from ..base.text import count, dollars, one_line
from ..base.values import Object, jsonable
from ..workspace.roots import Workspace
from .confirm.summary import ends_text, headline
from .health import GapReason, LoopHealth
from .logs.models import ChoiceBasis, LogReading, MetricCandidate

_LONGEST_REASON = 120
_MOST_REASONS = 4
_BASIS_WORDS: dict[ChoiceBasis, str] = {
    "config": "set in gatedeck.toml",
    "stated": "stated in the file",
    "default": "the format's default",
    "verdicts": "from the verdicts",
    "name": "from its name",
    "trend": "from its trend",
    "none": "unknown",
}


def log_file(loop: LoopHealth) -> str | None:
    """The path of the log that a loop was read from, if there is one."""
    domain = loop.domain
    if domain.log is None:
        return None
    return Workspace(domain.layout.root).relative(domain.log.path)


def candidate_text(candidate: MetricCandidate) -> str:
    """Such as "lower is better, explains 19 of 20 verdicts"."""
    if candidate.constant:
        return "never changes"
    text = (candidate.polarity or "direction unknown").replace("-", " ")
    if candidate.replayed:
        verdicts = count(candidate.replayed, "verdict")
        text += f", explains {candidate.explained} of {verdicts}"
    return text


def reading_text(log: LogReading) -> str:
    """Which columns of a log were taken for what, and why."""
    if log.column is None:
        return "no metric yet"
    parts = [f"metric {log.column} ({_BASIS_WORDS[log.metric_basis]})"]
    if log.polarity:
        direction = log.polarity.replace("-", " ")
        parts.append(f"{direction} ({_BASIS_WORDS[log.polarity_basis]})")
    if log.status_column:
        parts.append(f"verdicts in {log.status_column}")
    if log.earlier:
        parts.append(f"the last of {len(log.earlier) + 1} segments")
    return ", ".join(parts)


def guess_text(loop: LoopHealth) -> str:
    """Why a loop's reading is a guess, or "" if it is none."""
    log = loop.domain.log
    if log is None or not log.guessed:
        return ""
    return f"This is a guess: {'; '.join(log.doubts)}."


def settle_command(loop: LoopHealth) -> str:
    """The command that settles a guess as it stands."""
    domain = loop.domain
    column = domain.log.column if domain.log else None
    direction = "--lower" if domain.polarity == "lower-is-better" else "--higher"
    return command_line(["loop", "metric", domain.name, column or "COLUMN", direction])


def _gap_text(group: GapReason) -> str:
    text = f"{group.snapshots:,} {group.gap}"
    if group.reason:
        text += f' ("{one_line(group.reason, _LONGEST_REASON)}")'
    return text


def gaps_text(loop: LoopHealth) -> str:
    """The snapshots that measured nothing, grouped by the reason that they give."""
    groups = loop.gap_reasons
    parts = [_gap_text(group) for group in groups[:_MOST_REASONS]]
    others = sum(group.snapshots for group in groups[_MOST_REASONS:])
    if others:
        parts.append(f"{others:,} for other reasons")
    return ", ".join(parts)


def progress_text(loop: LoopHealth) -> str:
    """How the tries are going, and when their file was last written."""
    # In a ledger, an edit that the gate refused to measure has no value either.
    unmeasured = "crashed" if loop.domain.lists_tries else "went unmeasured"
    if loop.domain.settings.is_search:
        unmeasured = "failed"
    parts = [loop.tries.describe(unmeasured)]
    if loop.tries.total and loop.changed_at:
        parts.append(f"last written {clock.ago(loop.changed_at)}")
    return "; ".join(part for part in parts if part)


def cost_text(usd: float, tries_of_unknown_cost: int) -> str:
    """What a search's agent has cost. What is not known is never called nothing."""
    if not tries_of_unknown_cost:
        return f"the agent cost {dollars(usd)}"
    text = f"the cost of {count(tries_of_unknown_cost, 'try', 'tries')} is unknown"
    return f"{text}, and the rest cost {dollars(usd)}" if usd else text


def loop_notes(loop: LoopHealth) -> list[str]:
    """All the sentences about a loop that its row in a table has no room for."""
    notes: list[str] = []
    if loop.domain.log:
        notes.append(f"{log_file(loop)}: {reading_text(loop.domain.log)}.")
    if loop.domain.guessed:
        notes.append(f"{guess_text(loop)} Settle it with: {settle_command(loop)}")
    progress = progress_text(loop)
    if progress:
        notes.append(f"{progress[0].upper()}{progress[1:]}.")
    if loop.confirmation:
        notes.append(f"Its gain is {headline(loop.confirmation)}.")
    latest = loop.latest_confirmation
    if latest and latest != loop.confirmation:
        notes.append(f"The gain {ends_text(latest)} is {headline(latest)}.")
    if loop.gaps:
        total = count(len(loop.domain.series.snapshots), "snapshot")
        notes.append(f"Of {total}, these measured nothing: {gaps_text(loop)}.")
    return [*notes, *loop.domain.notes]


def _log_json(loop: LoopHealth) -> Object:
    log = loop.domain.log or LogReading(loop.domain.ledger_path)
    return {
        "file": log_file(loop),
        "guessed": log.guessed,
        "doubts": log.doubts,
        "candidates": loop.domain.candidates,
        "metric_from": log.metric_basis if log.column else None,
        "polarity_from": log.polarity_basis if log.column else None,
        "status_column": log.status_column,
        "kept": sum(each.kept for each in log.tries) if loop.domain.log else None,
        "earlier_segments": log.earlier,
    }


def _workers_json(loop: LoopHealth) -> list[Object]:
    """What each worker of a running search is doing."""
    search = loop.domain.unfinished_search
    if search is None or not loop.running:
        return []
    return [
        {
            "worker": each.worker,
            "iteration": each.number,
            "step": each.step,
            "since": each.since,
            "description": each.description,
        }
        for each in search.under_way
    ]


def loop_json(loop: LoopHealth) -> Object:
    domain = loop.domain
    last_measured = None
    if loop.last_measured:
        last = loop.last_measured
        last_measured = {"date": last.date, "value": last.value}
    lock = None
    if loop.lock:
        lock = {"holder": loop.lock.holder, "stale": loop.lock.stale}
    fields = {
        "domain": domain.name,
        "metric": domain.metric,
        "polarity": domain.polarity or "unknown",
        "baseline": domain.baseline_value,
        "threshold": domain.baseline.threshold,
        "snapshots": len(domain.series.snapshots),
        "measurements": loop.measurements,
        "gaps": loop.gaps,
        "gap_reasons": loop.gap_reasons,
        "last_measured": last_measured,
        "cycles": domain.ledger.cycles,
        "contradictions": loop.contradictions,
        "best": loop.best,
        "tries_since_best": loop.tries.since_best,
        "crashes": loop.tries.crashes,
        "crash_share": loop.tries.crash_share,
        "changed_at": loop.changed_at,
        "regressed": loop.regressed,
        "stale": loop.stale,
        "stuck": loop.stuck,
        "halted": bool(loop.halts),
        "halt_reasons": [halt.reason for halt in loop.halts],
        "lock": lock,
        "shape": loop.shape,
        "last_exit": loop.last_run.outcome if loop.last_run else None,
        "notes": domain.notes,
        "changed_protected_files": domain.changed_pins,
        "strategy": domain.settings.strategy,
        "claimed_gain": loop.claim.gain if loop.claim else None,
        "confirmation": loop.latest_confirmation,
        "operator_notes": [note.text for note in domain.operator_notes],
        "workers": _workers_json(loop),
    }
    return jsonable(fields | _log_json(loop))
