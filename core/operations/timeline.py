"""What has happened in a workspace, as dated events, from the records that it keeps."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from typing import Literal, NamedTuple

from ..base import clock
from ..base.text import count, dollars, number
from ..base.values import as_object, as_texts
from ..checkpoints.models import Checkpoint
from ..loops.confirm.summary import headline
from ..loops.health import LoopHealth
from ..loops.models import GOOD_ENDINGS, Cycle
from ..loops.rules import best_of
from ..verify.models import Claim
from ..workspace.attention import Subject
from . import kinds
from .run_standing import standing_of
from .status import Status

# Of each loop's snapshots and runs, and of the signals and costs.
_LATEST_OF_A_KIND = slice(-30, None)
_ALL_OF_A_KIND = slice(None)

EventTone = Literal["good", "bad", "needs-you", "neutral"]


class TimelineEvent(NamedTuple):
    """One thing that happened."""

    at: datetime
    # The screen that deals with it, and the row to select there.
    subject: Subject
    target: str
    # What it happened to, such as a loop's name or a claim's id.
    name: str
    text: str
    tone: EventTone = "neutral"
    # The line of a loop's ledger, for an event that is one try.
    line: int | None = None


def _record_tries(loop: LoopHealth) -> Iterator[Cycle]:
    """Yield the kept tries that beat all before them, of those still remembered."""
    domain = loop.domain
    cycles = domain.ledger.recent
    if domain.polarity is None or not cycles:
        return
    best = cycles[0].metric_before
    for cycle in cycles:
        if not cycle.kept or cycle.metric_after in (None, best):
            continue
        best = best_of([best, cycle.metric_after], domain.polarity)
        if best == cycle.metric_after:
            yield cycle


def _try_events(loop: LoopHealth) -> Iterator[TimelineEvent]:
    domain = loop.domain
    name = domain.name
    descriptions = domain.descriptions
    for cycle in _record_tries(loop):
        if cycle.ts:
            edit = descriptions.get((cycle.loop_id, cycle.iteration))
            text = f"new best {number(cycle.metric_after)}"
            if edit or cycle.artifact_edited:
                text += f", {edit or cycle.artifact_edited}"
            yield TimelineEvent(cycle.ts, "loops", name, name, text, "good", cycle.line)
    recent = domain.ledger.recent
    if recent and recent[-1].ts is None and loop.changed_at:
        # Its tries have no times, so all that can be dated is the last write.
        text = f"try {domain.ledger.cycles:,} logged; the best is {number(loop.best)}"
        yield TimelineEvent(loop.changed_at, "loops", name, name, text)


def _loop_events(loop: LoopHealth, wanted: slice) -> Iterator[TimelineEvent]:
    name = loop.domain.name
    yield from _try_events(loop)
    runs = [entry for entry in loop.domain.history if entry.kind == "run"]
    for run in runs[wanted]:
        if run.at:
            tone = "neutral" if run.outcome in GOOD_ENDINGS else "needs-you"
            text = f"run ended: {run.outcome}"
            yield TimelineEvent(run.at, "loops", name, name, text, tone)
    for each in loop.domain.confirmations[wanted]:
        tone = "good" if each.verdict == "confirmed" else "needs-you"
        yield TimelineEvent(each.at, "gain", name, name, headline(each), tone)
    for snapshot in loop.domain.series.snapshots[wanted]:
        text = f"snapshot measured {number(snapshot.value)}"
        if snapshot.value is None:
            text = f"snapshot measured nothing: {snapshot.reason or snapshot.gap}"
        yield TimelineEvent(snapshot.at, "loops", name, name, text)


def _claim_event(claim: Claim, state_before: str | None) -> TimelineEvent:
    text = f"updated: {claim.state}"
    if state_before and state_before != claim.state:
        text = f"{state_before} → {claim.state}"
    if claim.conclusion != "open":
        text += f", {claim.conclusion}"
    tone = "bad" if claim.standing == "disagrees" else "neutral"
    at = clock.from_ns(claim.changed_ns)
    return TimelineEvent(at, "claims", claim.id, claim.id, text, tone)


def _decision_words(checkpoint: Checkpoint) -> str:
    if not checkpoint.approved:
        return "rejected"
    plan = kinds.DEPLOY.plan_of(checkpoint)
    ticked = as_texts(as_object(checkpoint.answer).get("variants"))
    if plan and 0 < len(ticked) < len(plan.variants):
        return f"narrowed to {len(ticked)} of {len(plan.variants)}"
    return "approved"


def _checkpoint_events(checkpoint: Checkpoint) -> Iterator[TimelineEvent]:
    request = checkpoint.request
    about = ("inbox", checkpoint.id, request.kind)
    tone = "needs-you" if checkpoint.state == "pending" else "neutral"
    yield TimelineEvent(request.asked.at, *about, f"asked: {request.title}", tone)
    if checkpoint.decision:
        decided = checkpoint.decision.decided
        text = f"{_decision_words(checkpoint)} by {decided.by}: {request.title}"
        yield TimelineEvent(decided.at, *about, text)


def _run_events(status: Status) -> Iterator[TimelineEvent]:
    for run in status.runs:
        title = run.record.title
        tone = "bad" if run.broke else "neutral"
        if run.exit:
            standing = standing_of(status, run)
            if standing in ("said no", "stopped at its cap") and not run.broke:
                tone = "needs-you"
            text = f"{standing}: {title}"
            yield TimelineEvent(run.exit.at, "runs", run.id, "run", text, tone)
        else:
            at = run.record.created_at
            yield TimelineEvent(at, "runs", run.id, "run", f"started: {title}", tone)


def _other_events(status: Status, wanted: slice) -> Iterator[TimelineEvent]:
    for signal in status.signals[wanted]:
        if signal.at:
            text = f"{signal.severity}: {signal.summary}"
            yield TimelineEvent(signal.at, "signals", signal.id, "signal", text)
    for entry in status.books.entries[wanted]:
        at = clock.parse_time(entry.timestamp)
        if at:
            text = f"{entry.target} cost {dollars(entry.cost)}"
            yield TimelineEvent(at, "evaluation", "spend", "spend", text)
    provenance = status.evaluation.provenance
    if provenance:
        text = f"compared {count(len(status.evaluation.rungs), 'model')}"
        yield TimelineEvent(provenance.at, "evaluation", "", "evaluation", text)
    for harness in status.harnesses:
        check = harness.check
        if check.observation:
            tone = "bad" if check.state == "diverged" else "neutral"
            about = ("numeric", harness.name, harness.name)
            yield TimelineEvent(check.observation.at, *about, check.headline, tone)


def _events(
    status: Status, states_before: Mapping[str, str], wanted: slice
) -> list[TimelineEvent]:
    """The events, the oldest first."""
    events = [*_run_events(status), *_other_events(status, wanted)]
    for loop in status.loops:
        events += _loop_events(loop, wanted)
    for claim in status.tree.claims:
        if claim.changed_ns:
            events.append(_claim_event(claim, states_before.get(claim.id)))
    for checkpoint in status.checkpoints:
        events += _checkpoint_events(checkpoint)
    return sorted(events, key=lambda event: event.at)


def timeline(
    status: Status, states_before: Mapping[str, str] | None = None
) -> list[TimelineEvent]:
    """The events, the newest first. `states_before` has earlier states of claims."""
    # Reversed afterwards, so that of two in one second the later stays the newer.
    return _events(status, states_before or {}, _LATEST_OF_A_KIND)[::-1]


def events_since(status: Status, since: datetime) -> list[TimelineEvent]:
    """The events from `since` on, the oldest first, however many of a kind."""
    return [each for each in _events(status, {}, _ALL_OF_A_KIND) if each.at >= since]
