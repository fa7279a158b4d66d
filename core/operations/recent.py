"""What happened in the last day, in a few phrases for the morning after."""

from datetime import datetime, timedelta

from ..base import clock
from ..base.text import count, number
from ..loops.health import LoopHealth
from ..loops.readers.ledger import RECENT_CYCLES
from .status import Status


def _loop_news(loop: LoopHealth, since: datetime) -> str:
    cycles = [
        cycle for cycle in loop.domain.ledger.recent if cycle.ts and cycle.ts >= since
    ]
    if not cycles:
        return ""
    kept = [cycle for cycle in cycles if cycle.kept]
    among = "of the last" if len(cycles) == RECENT_CYCLES else "of"
    text = f"{loop.domain.name} kept {len(kept)} {among} {count(len(cycles), 'edit')}"
    if kept:
        text += f", {number(kept[0].metric_before)} → {number(kept[-1].metric_after)}"
    run = loop.last_run
    return (
        f"{text}, ended: {run.outcome}"
        if run and run.at and run.at >= since and not loop.running
        else text
    )


def last_day(status: Status) -> list[str]:
    since = clock.now() - timedelta(days=1)
    claims = sum(
        claim.changed_ns >= since.timestamp() * 1e9 for claim in status.tree.claims
    )
    decisions = sum(
        bool(c.decision and c.decision.decided.at >= since) for c in status.checkpoints
    )
    ended = [run for run in status.runs if run.exit and run.exit.at >= since]
    broken = sum(run.broke for run in ended)
    news = [
        *(_loop_news(loop, since) for loop in status.loops),
        claims and f"{count(claims, 'claim')} changed",
        decisions and f"{count(decisions, 'decision')} made",
        ended
        and f"{count(len(ended), 'run')} ended{f', {broken} badly' if broken else ''}",
    ]
    return [item for item in news if isinstance(item, str) and item]
