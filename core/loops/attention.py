"""What the loops and their signals put under "Needs you"."""

from collections.abc import Sequence
from dataclasses import replace

from ..base.text import count, first_few, number
from ..workspace.attention import Attention, Label
from ..workspace.roots import Workspace
from .health import LoopHealth
from .layout import SIGNALS
from .models import HaltMarker, HistoryEntry, Measurement
from .signals import Signal, group_repeats

_PATHS_IN_DETAIL = 20
_ENDINGS_TO_LOOK_AT = ("oscillating", "misfire", "aborted-oracle-unreliable")


def _measurement_evidence(last: Measurement) -> str:
    """The evidence of an item about a measurement.

    Stored dismissals hold a digest of exactly this text, so it must not change.
    """
    return f"Measured(date={last.date!r}, value={last.value!r}, at={last.at!r})"


class _DomainItems:
    """The items about one domain."""

    def __init__(self, workspace: Workspace, health: LoopHealth) -> None:
        self._workspace = workspace
        self._health = health
        self._domain = health.domain

    def all(self) -> list[Attention]:
        items = [
            self._changed_data(),
            self._regressed_or_stale(),
            self._contradicted(),
            self._stopped(),
        ]
        return [item for item in items if item]

    def _item(self, label: Label, title: str, detail: str, evidence: str) -> Attention:
        domain = self._domain
        path = domain.layout.baseline if domain.baseline.exists else domain.ledger_path
        return Attention(
            id=f"{label.lower()}:{domain.name}",
            label=label,
            title=f"{domain.name}: {title}",
            detail=detail,
            subject="loops",
            target=domain.name,
            evidence=evidence,
            path=self._workspace.relative(path),
        )

    def _changed_data(self) -> Attention | None:
        changed = list(self._domain.changed_pins)
        if not changed:
            return None
        title = f"protected {changed[0]} changed"
        if len(changed) > 1:
            title += f", and {len(changed) - 1} more"
        detail = (
            "The gate rejects every edit until these are put back, or you accept them "
            f"as they are: {first_few(changed, _PATHS_IN_DETAIL)}"
        )
        item = self._item("CHANGED", title, detail, evidence=" ".join(changed))
        remedy = ("gate", self._domain.name, "--repin")
        return replace(item, path=changed[0], remedy=remedy)

    def _regressed_or_stale(self) -> Attention | None:
        health = self._health
        last = health.last_measured
        if last is None:
            return None
        age = f"{count(health.age_days or 0, 'day')} old"
        evidence = _measurement_evidence(last)
        if health.regressed:
            baseline = number(self._domain.baseline_value)
            title = f"{number(last.value)} against baseline {baseline}"
            if health.stale:
                title += f", stale ({age})"
            return self._item("REGRESSED", title, self._last_measured(last), evidence)
        if health.stale:
            detail = f"{number(last.value)} on {last.date}."
            return self._item("STALE", f"last measurement is {age}", detail, evidence)
        return None

    def _last_measured(self, last: Measurement) -> str:
        domain = self._domain
        when = last.date or "at an unknown time"
        text = f"{domain.metric}, {domain.polarity}, last really measured {when}."
        if last.date:
            later = sum(
                snapshot.day > last.date for snapshot in domain.series.snapshots
            )
            if later:
                text += f" The {count(later, 'later snapshot')} measured nothing."
        return text

    def _contradicted(self) -> Attention | None:
        contradictions = self._health.contradictions
        if not contradictions:
            return None
        title = f"{count(contradictions, 'ledger verdict')} contradicted by the numbers"
        detail = f"The metric is {self._domain.polarity}."
        return self._item("DISAGREES", title, detail, str(contradictions))

    def _stopped(self) -> Attention | None:
        health = self._health
        for marker in health.halts:
            if marker.scope == "domain":
                detail = "Resume it from Loops."
                return self._item("HALTED", marker.reason, detail, marker.reason)
        if health.lock and health.lock.stale:
            holder = health.lock.holder
            detail = f"Lock held by {holder}."
            return self._item("HALTED", "the loop died", detail, holder)
        if health.domain.unfinished_search and not health.running:
            loop_id = health.domain.unfinished_search.progress.loop_id
            detail = "Starting it again carries on where it stopped."
            return self._item("HALTED", "the search was interrupted", detail, loop_id)
        run = health.last_run
        if run and run.row.get("changed_data") and not health.running:
            title = "stopped itself: protected data changed"
            return self._item("HALTED", title, run.reason, str(run.line))
        if run and run.outcome in _ENDINGS_TO_LOOK_AT and not self._went_on_after(run):
            title = f"stopped itself: {run.outcome}"
            return self._item("HALTED", title, run.reason, str(run.line))
        return None

    def _went_on_after(self, run: HistoryEntry) -> bool:
        """Whether a later run is under way. Between an agent's steps, nothing runs."""
        latest = self._domain.history[-1].row
        has_later_step = latest.get("loop_id") not in (None, run.row.get("loop_id"))
        return self._health.running or (has_later_step and "branch" in latest)


def _shared_halt(workspace: Workspace, marker: HaltMarker, domain: str) -> Attention:
    path = workspace.relative(marker.path)
    return Attention(
        id=f"halt:{marker.scope}",
        label="HALTED",
        title=f"every loop: {marker.reason}",
        detail=f"By {path}.",
        subject="loops",
        target=domain,
        evidence=marker.reason,
        path=path,
    )


def loop_items(workspace: Workspace, loops: Sequence[LoopHealth]) -> list[Attention]:
    """The items about loops that are regressed, stale, contradicted or halted."""
    items: list[Attention] = []
    # A marker that halts every loop is one item, however many loops there are.
    shared_markers: dict[HaltMarker, str] = {}
    for health in loops:
        items += _DomainItems(workspace, health).all()
        for marker in health.halts:
            if marker.scope != "domain":
                shared_markers[marker] = health.domain.name
    for marker, domain in shared_markers.items():
        items.append(_shared_halt(workspace, marker, domain))
    return items


def _ended_loop_ids(loops: Sequence[LoopHealth]) -> set[str]:
    return {
        str(entry.row.get("loop_id"))
        for health in loops
        for entry in health.domain.history
        # One that was stopped from outside has no item but its signal.
        if entry.kind == "run"
        and (entry.outcome != "killed" or entry.row.get("changed_data"))
    }


def _signal_item(repeats: Sequence[Signal]) -> Attention:
    first = repeats[0]
    latest = repeats[-1]
    return Attention(
        id=f"signal:{first.id}",
        label="SIGNAL",
        title=f"{first.severity}: {first.summary}",
        detail=f"{count(len(repeats), 'signal')} from {first.source}. {latest.details}",
        subject="signals",
        target=first.id,
        evidence=latest.id,
        path=SIGNALS,
    )


def signal_items(
    signals: Sequence[Signal], loops: Sequence[LoopHealth]
) -> list[Attention]:
    """An item for each group of open signals that are more than information."""
    # A loop that ended has an item of its own, so its signal would be a second one.
    ended = _ended_loop_ids(loops)
    signals = [signal for signal in signals if signal.halted_loop_id not in ended]
    groups = group_repeats(signals, "open")
    return [
        _signal_item(repeats) for repeats in groups if repeats[0].severity != "info"
    ]
