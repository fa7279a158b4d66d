"""What happened in the last day, in a few phrases for the morning after."""

from collections.abc import Sequence
from datetime import datetime, timedelta

from ..base import clock
from ..base.text import count, number
from ..checkpoints.models import Checkpoint
from ..loops.health import LoopHealth
from ..loops.readers.ledger import RECENT_CYCLES
from ..runs.models import Run
from ..verify.models import Claim


def tally_since(loop: LoopHealth, since: datetime) -> str | None:
    """Such as "kept 2 of 4 edits, 0.61 → 0.92". None if the loop has tried nothing."""
    recent = loop.domain.ledger.recent
    cycles = [cycle for cycle in recent if cycle.ts and cycle.ts >= since]
    if not cycles:
        return None
    kept = [cycle for cycle in cycles if cycle.kept]
    edits = count(len(cycles), "edit")
    if len(cycles) == RECENT_CYCLES:  # the day may have had more than are remembered
        edits = f"the last {edits}"
    text = f"kept {len(kept)} of {edits}"
    if kept:
        text += f", {number(kept[0].metric_before)} → {number(kept[-1].metric_after)}"
    return text


def _loop_news(loop: LoopHealth, since: datetime) -> str | None:
    tally = tally_since(loop, since)
    if tally is None:
        return None
    text = f"{loop.domain.name} {tally}"
    run = loop.last_run
    if run and run.at and run.at >= since and not loop.running:
        text += f", ended: {run.outcome}"
    return text


def _claim_news(claims: Sequence[Claim], since: datetime) -> str | None:
    changed = sum(claim.changed_ns >= since.timestamp() * 1e9 for claim in claims)
    return f"{count(changed, 'claim')} changed" if changed else None


def _decision_news(checkpoints: Sequence[Checkpoint], since: datetime) -> str | None:
    decisions = [each.decision for each in checkpoints if each.decision]
    made = sum(decision.decided.at >= since for decision in decisions)
    return f"{count(made, 'decision')} made" if made else None


def _run_news(runs: Sequence[Run], since: datetime) -> str | None:
    ended = [run for run in runs if run.exit and run.exit.at >= since]
    if not ended:
        return None
    text = f"{count(len(ended), 'run')} ended"
    broken = sum(run.broke for run in ended)
    if broken:
        text += f", {broken} badly"
    return text


def last_day(
    loops: Sequence[LoopHealth],
    claims: Sequence[Claim],
    checkpoints: Sequence[Checkpoint],
    runs: Sequence[Run],
) -> list[str]:
    since = clock.now() - timedelta(days=1)
    news = [
        *(_loop_news(loop, since) for loop in loops),
        _claim_news(claims, since),
        _decision_news(checkpoints, since),
        _run_news(runs, since),
    ]
    return [phrase for phrase in news if phrase]
