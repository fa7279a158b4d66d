"""A domain's health, judged from what was really measured and not from any claim."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from ..base import clock
from ..base.files.locks import is_held
from ..base.files.source import modified_ns_of
from ..workspace.journal import PrivateJournal
from . import noise, rules
from .confirm.claim import ClaimedGain, claimed_gain
from .confirm.models import REFUTING_VERDICTS, GainConfirmation
from .domain import Domain
from .halts import DomainLock, active_halts, read_lock
from .models import LOWER, Cycle, HaltMarker, HistoryEntry, LedgerSummary, Measurement
from .progress import TryCounts, count_tries
from .search.journal import search_lock
from .search.rules import shape_of_search

_TREND_POINTS = 120
_WORRYING_SHAPES = ("misfiring", "oscillating", "worsening")


def health_words(states: Sequence[str], shape: str | None) -> list[str]:
    """A loop's states, and how its last run went if that is a cause for concern."""
    if shape not in _WORRYING_SHAPES:
        return list(states)
    return [*(state for state in states if state != "ok"), shape]


@dataclass(frozen=True)
class GapReason:
    """Some snapshots that measured nothing, and that all give one reason."""

    gap: str
    # In their own words. Empty if they give none.
    reason: str
    snapshots: int


@dataclass(frozen=True)
class LoopHealth:
    """A domain, with all that can be concluded about it at one moment."""

    domain: Domain
    # In the snapshots and the ledger together.
    measurements: int
    last_measured: Measurement | None
    # The age of that measurement, if it has a date.
    age_days: int | None
    # The best value of a snapshot or a kept cycle.
    best: float | None
    # Whether the last measurement is worse than the baseline by over the threshold.
    regressed: bool
    # How many verdicts in the ledger their own numbers contradict.
    contradictions: int
    # See `noise.noise_threshold`.
    noise: float | None
    # How the latest run went. See `rules.shape_of`.
    shape: str | None
    # The widest in scope first.
    halts: tuple[HaltMarker, ...]
    lock: DomainLock | None
    tries: TryCounts
    # When its log, its ledger or else its latest reading was last written.
    changed_at: datetime | None
    claim: ClaimedGain | None = None
    # Whether a search holds its own lock, which git cannot clean away.
    is_searching: bool = False

    @property
    def confirmation(self) -> GainConfirmation | None:
        """The latest confirmation of the gain that it claims now."""
        for each in reversed(self.domain.confirmations):
            if self.claim and self.claim.is_tested_by(each):
                return each
        return None

    @property
    def latest_confirmation(self) -> GainConfirmation | None:
        """The latest, whichever commits it compared."""
        return next(reversed(self.domain.confirmations), None)

    @property
    def gain_is_refuted(self) -> bool:
        confirmation = self.confirmation or self.latest_confirmation
        return confirmation is not None and confirmation.verdict in REFUTING_VERDICTS

    @property
    def stuck(self) -> bool:
        """Whether a log has long had no new best. A ledger has its `shape` instead."""
        return self.domain.lists_tries and self.tries.is_stuck

    @property
    def stale(self) -> bool:
        is_only_a_log = self.domain.log and not self.domain.baseline.exists
        if is_only_a_log or self.domain.settings.is_search:
            # A search that has ended is not overdue.
            return False
        return self.age_days is not None and self.age_days > rules.STALE_DAYS

    @property
    def running(self) -> bool:
        return self.is_searching or (self.lock is not None and not self.lock.stale)

    @cached_property
    def last_run(self) -> HistoryEntry | None:
        """The summary of the last run that ended."""
        for entry in reversed(self.domain.history):
            if entry.kind == "run":
                return entry
        return None

    @property
    def states(self) -> list[str]:
        """The domain's state for a table cell, as one word or several."""
        words: list[str] = []
        if self.regressed:
            words.append("regressed")
        if self.stale:
            words.append("stale")
        if self.halts:
            words.append("halted")
        if self.running:
            words.append("running")
        if self.stuck:
            words.append("stuck")
        if self.domain.guessed:
            words.append("guessed")
        if self.confirmation and not self.running:
            words.append(self.confirmation.verdict)
        if words:
            return words
        if self.last_measured is None:
            return ["unmeasured"]
        if self.domain.baseline_value is None:
            return ["no baseline"]
        return ["ok"]

    @property
    def gaps(self) -> Counter[str]:
        """How many snapshots measured nothing, by the reason why."""
        snapshots = self.domain.series.snapshots
        return Counter(snapshot.gap for snapshot in snapshots if snapshot.gap)

    @property
    def gap_reasons(self) -> list[GapReason]:
        """The snapshots that measured nothing, in groups, the largest first."""
        snapshots = self.domain.series.snapshots
        groups = Counter((each.gap, each.reason) for each in snapshots if each.gap)
        return [
            GapReason(gap, reason, size) for (gap, reason), size in groups.most_common()
        ]

    @property
    def trend(self) -> list[float | None]:
        """Recent values for a sparkline, which end at the last measurement.

        They come from the cycles or from the snapshots, whichever there are more of. A
        cycle gives what stood after it, so a rejected edit is no fall. A snapshot that
        measured nothing gives None.
        """
        snapshots = self.domain.series.snapshots
        cycles = self.domain.ledger.recent
        values = [snapshot.value for snapshot in snapshots]
        if len(cycles) > len(snapshots):
            values = _standing_values(cycles)
        while values and values[-1] is None:
            values.pop()
        last = self.last_measured
        if last and values[-1:] != [last.value]:
            values.append(last.value)
        return values[-_TREND_POINTS:]


def _standing_values(cycles: Sequence[Cycle]) -> list[float | None]:
    """What stood before the first cycle, if that is known, and after each."""
    standing = cycles[0].metric_before
    values: list[float | None] = [] if standing is None else [standing]
    for cycle in cycles:
        value = _standing_value(cycle)
        if value is not None:
            standing = value
        values.append(standing)
    return values


def _standing_value(cycle: Cycle) -> float | None:
    """Return metric_after if the edit was kept, otherwise metric_before."""
    return cycle.metric_after if cycle.kept else cycle.metric_before


def _last_in_ledger(ledger: LedgerSummary) -> Measurement | None:
    """What the tree measured when the ledger ends, once rejected edits are undone."""
    # A rejected cycle may have no metric_before. The last kept one then still stands.
    for cycle in (ledger.last_measured, ledger.last_kept):
        if cycle is None:
            continue
        value = _standing_value(cycle)
        if value is not None:
            day = cycle.ts.date() if cycle.ts else None
            return Measurement(day, value, cycle.ts)
    return None


def _last_in_snapshots(domain: Domain) -> Measurement | None:
    for snapshot in reversed(domain.series.snapshots):
        if snapshot.value is not None:
            return Measurement(snapshot.day, snapshot.value, snapshot.at)
    return None


def _whole_seconds(measurement: Measurement) -> int:
    """When it was taken, as finely as a ledger records that. 0 if it is not known."""
    if measurement.at is None:
        return 0
    return int(measurement.at.timestamp())


def _last_measured(domain: Domain) -> Measurement | None:
    from_ledger = _last_in_ledger(domain.ledger)
    from_snapshots = _last_in_snapshots(domain)
    if from_ledger is None or from_snapshots is None:
        return from_ledger or from_snapshots or domain.lone_reading
    # The ledger wins a tie, since only it knows whether the measured edit stayed.
    if _whole_seconds(from_ledger) >= _whole_seconds(from_snapshots):
        return from_ledger
    return from_snapshots


def _best(domain: Domain, snapshot_values: Sequence[float]) -> float | None:
    if domain.polarity is None:
        return None
    ledger = domain.ledger
    values = [*snapshot_values, ledger.lowest_kept, ledger.highest_kept]
    return rules.best_of(values, domain.polarity)


def _is_unsure(domain: Domain) -> bool:
    """Whether a log's reading is too weak to raise an alarm from.

    Without verdicts, nothing says that the last try is what the tree now holds.
    """
    if domain.log is None or not domain.lists_tries:
        return False
    return domain.log.guessed or domain.log.status_column is None


def _is_regressed(domain: Domain, last: Measurement | None) -> bool:
    if last is None or domain.polarity is None or domain.baseline_value is None:
        return False
    if _is_unsure(domain):
        return False
    if domain.settings.is_search and domain.baseline.threshold is None:
        return False  # a noisy start may well fall short of the baseline's one run
    threshold = domain.baseline.threshold or 0
    return rules.exceeds(domain.baseline_value, last.value, domain.polarity, threshold)


def _contradictions(domain: Domain) -> int:
    if domain.polarity is None or _is_unsure(domain):
        return 0
    if domain.polarity == LOWER:
        return domain.ledger.wrong_if_lower
    return domain.ledger.wrong_if_higher


def _noise(domain: Domain) -> float | None:
    """As the gate finds it, except that a viewer does not ask git about commits."""
    settings = domain.settings.noise
    if settings is None:
        return None
    measured = noise.noise_threshold(noise.measured_repeats(domain.measured), settings)
    if measured is not None:
        return measured
    repeats = noise.snapshot_repeats(domain.series.snapshots, domain.ledger.recent, ())
    return noise.noise_threshold(repeats, settings)


def _shape_of_latest_run(domain: Domain) -> str | None:
    recent = domain.ledger.recent
    # A log is not divided into runs, and the rules for stopping do not apply.
    if domain.polarity is None or not recent or domain.lists_tries:
        return None
    loop_id = recent[-1].loop_id
    run = [cycle for cycle in recent if cycle.loop_id == loop_id]
    if domain.settings.is_search:
        return shape_of_search(run, domain.polarity, domain.settings)
    limits = rules.limits_for(domain.baseline, domain.settings)
    return rules.shape_of(run, domain.polarity, limits)


def _changed_at(domain: Domain) -> datetime | None:
    times_ns = [snapshot.modified_ns for snapshot in domain.series.snapshots]
    for path in (domain.ledger_path, domain.layout.last):
        times_ns.append(modified_ns_of(path) or 0)
    newest_ns = max(times_ns)
    return clock.from_ns(newest_ns) if newest_ns else None


def assess(domain: Domain, now: datetime, journal: PrivateJournal) -> LoopHealth:
    """Judge a domain as of `now`.

    Its halts and its lock are read here, afresh each time, because a marker can expire
    and a lock's holder can die with no change to any file.
    """
    snapshots = domain.series.snapshots
    snapshot_values = [each.value for each in snapshots if each.value is not None]
    if domain.lone_reading:
        snapshot_values.append(domain.lone_reading.value)
    last = _last_measured(domain)
    age_days = None
    if last and last.date:
        age_days = (now.date() - last.date).days
    return LoopHealth(
        domain=domain,
        measurements=len(snapshot_values) + domain.ledger.measurements,
        last_measured=last,
        age_days=age_days,
        best=_best(domain, snapshot_values),
        regressed=_is_regressed(domain, last),
        contradictions=_contradictions(domain),
        noise=_noise(domain),
        shape=_shape_of_latest_run(domain),
        halts=active_halts(journal, domain.layout, domain.baseline),
        lock=read_lock(domain.baseline.lock_file),
        tries=count_tries(domain),
        changed_at=_changed_at(domain),
        claim=claimed_gain(domain),
        is_searching=domain.unfinished_search is not None
        and is_held(search_lock(journal, domain.name)),
    )
