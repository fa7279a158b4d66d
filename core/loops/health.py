"""A domain's health, from its last real measurement and never from what a snapshot claims."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from ..base.values import Object, jsonable
from . import rules
from .halts import DomainLock, active_halts, read_lock
from .models import LOWER, Cycle, HaltMarker, HistoryEntry, Measurement
from .read import Domain

_TREND_POINTS = 120


@dataclass(frozen=True)
class LoopHealth:
    domain: Domain
    measurements: int
    last_measured: Measurement | None
    age_days: int | None
    best: float | None
    regressed: bool
    contradictions: int
    noise: float | None
    shape: str | None
    halts: tuple[HaltMarker, ...]
    lock: DomainLock | None

    @property
    def stale(self) -> bool:
        return self.age_days is not None and self.age_days > rules.STALE_DAYS

    @property
    def running(self) -> bool:
        return self.lock is not None and not self.lock.stale

    @property
    def last_run(self) -> HistoryEntry | None:
        return next(
            (entry for entry in reversed(self.domain.history) if entry.kind == "run"),
            None,
        )

    @property
    def words(self) -> list[str]:
        flags = {
            "regressed": self.regressed,
            "stale": self.stale,
            "halted": self.halts,
            "running": self.running,
        }
        usual = (
            "unmeasured"
            if not self.last_measured
            else "no baseline"
            if self.domain.baseline_value is None
            else "ok"
        )
        return [word for word, applies in flags.items() if applies] or [usual]

    @property
    def gaps(self) -> Counter[str]:
        return Counter(
            snapshot.gap for snapshot in self.domain.series.snapshots if snapshot.gap
        )

    @property
    def trend(self) -> list[float | None]:
        """Recent values, with None where nothing was measured."""
        snapshots, cycles = self.domain.series.snapshots, self.domain.ledger.recent
        values = (
            [c.metric_after for c in cycles]
            if len(cycles) > len(snapshots)
            else [s.value for s in snapshots]
        )
        return values[-_TREND_POINTS:]

    def as_json(self) -> Object:
        domain, last = self.domain, self.last_measured
        return jsonable(
            {
                "domain": domain.name,
                "metric": domain.metric,
                "polarity": domain.polarity or "unknown",
                "baseline": domain.baseline_value,
                "threshold": domain.baseline.threshold,
                "snapshots": len(domain.series.snapshots),
                "measurements": self.measurements,
                "gaps": self.gaps,
                "last_measured": {"date": last.date, "value": last.value}
                if last
                else None,
                "cycles": domain.ledger.cycles,
                "contradictions": self.contradictions,
                "best": self.best,
                "regressed": self.regressed,
                "stale": self.stale,
                "halted": bool(self.halts),
                "halt_reasons": [halt.reason for halt in self.halts],
                "lock": {"holder": self.lock.holder, "stale": self.lock.stale}
                if self.lock
                else None,
                "shape": self.shape,
                "last_exit": self.last_run.outcome if self.last_run else None,
                "notes": domain.notes,
            }
        )


def standing_value(cycle: Cycle) -> float | None:
    """What the tree measures after this cycle. A rejected edit's value left with the edit."""
    return cycle.metric_after if cycle.kept else cycle.metric_before


def _last_measured(domain: Domain) -> Measurement | None:
    found: list[Measurement] = []
    cycle = domain.ledger.last_measured
    if cycle and standing_value(cycle) is None:
        cycle = domain.ledger.last_kept
    if cycle and (value := standing_value(cycle)) is not None:
        found.append(
            Measurement(cycle.ts.date() if cycle.ts else None, value, cycle.ts)
        )
    for snapshot in reversed(domain.series.snapshots):
        if snapshot.value is not None:
            found.append(Measurement(snapshot.day, snapshot.value, snapshot.at))
            break
    # Ledger times are whole seconds, and on a tie the ledger knows whether the edit stayed.
    return max(found, key=lambda m: int(m.at.timestamp()) if m.at else 0, default=None)


def measured_values(domain: Domain) -> list[float]:
    """Real measurements of trees that stayed, oldest first: the snapshots, or else the ledger's."""
    snapshots = [
        snapshot.value
        for snapshot in domain.series.snapshots
        if snapshot.value is not None
    ]
    cycles = [
        c.metric_after
        for c in domain.ledger.recent
        if c.kept and c.metric_after is not None
    ]
    return max(snapshots, cycles, key=len)


def latest_run(cycles: Sequence[Cycle]) -> list[Cycle]:
    return [cycle for cycle in cycles if cycle.loop_id == cycles[-1].loop_id]


def assess(domain: Domain, now: datetime) -> LoopHealth:
    last, ledger, polarity = _last_measured(domain), domain.ledger, domain.polarity
    snapshots = [
        snapshot.value
        for snapshot in domain.series.snapshots
        if snapshot.value is not None
    ]
    regressed, best, shape = False, None, None
    if polarity:
        best = rules.best_of(
            [*snapshots, ledger.lowest_kept, ledger.highest_kept], polarity
        )
        if last and domain.baseline_value is not None:
            regressed = rules.exceeds(
                domain.baseline_value,
                last.value,
                polarity,
                domain.baseline.threshold or 0,
            )
        if ledger.recent and not domain.tries:
            limits = rules.limits_for(domain.baseline, domain.settings)
            shape = rules.shape_of(latest_run(ledger.recent), polarity, limits)
    return LoopHealth(
        domain=domain,
        measurements=len(snapshots) + ledger.measurements,
        last_measured=last,
        age_days=(now.date() - last.date).days if last and last.date else None,
        best=best,
        regressed=regressed,
        contradictions=0
        if not polarity
        else ledger.wrong_if_lower
        if polarity == LOWER
        else ledger.wrong_if_higher,
        noise=rules.noise_threshold(measured_values(domain), domain.settings.noise),
        shape=shape,
        halts=active_halts(domain.layout, domain.baseline),
        lock=read_lock(domain.baseline.lock_file),
    )
