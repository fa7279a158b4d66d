"""How a loop's tries are going: how many crash, and how long since one was a gain."""

from typing import NamedTuple

from ..base.text import count
from .domain import Domain
from .models import CRASH, Cycle
from .rules import best_of

# A loop is stuck once this many tries in a row have brought no new best.
_STUCK_AFTER_TRIES = 20


class TryCounts(NamedTuple):
    """Counts over a domain's cycles."""

    total: int = 0
    # The cycles that measured nothing.
    crashes: int = 0
    # The cycles after the first that reached the best kept value. None if there is no
    # such cycle, or if it lies further back than a ledger's summary goes.
    since_best: int | None = None
    crashes_since_best: int = 0

    @property
    def crash_share(self) -> float | None:
        return self.crashes / self.total if self.total else None

    @property
    def is_stuck(self) -> bool:
        return self.since_best is not None and self.since_best >= _STUCK_AFTER_TRIES

    def describe(self, unmeasured: str) -> str:
        """Such as "30 tries since the best (15 crashed); 47% of all 32 crashed".

        `unmeasured` is the word for what such a try did, there "crashed".
        """
        parts: list[str] = []
        if self.since_best == 0:
            parts.append("the latest try is the best")
        elif self.since_best:
            tries = count(self.since_best, "try", "tries")
            text = f"{tries} since the best"
            if self.crashes_since_best:
                text += f" ({self.crashes_since_best:,} {unmeasured})"
            parts.append(text)
        if self.crashes:
            parts.append(
                f"{self.crash_share:.0%} of {count(self.total, 'cycle')} {unmeasured}"
            )
        return "; ".join(parts)


def _is_under_way(log_try: Cycle) -> bool:
    return log_try.metric_after is None and log_try.verdict != CRASH


def count_tries(domain: Domain) -> TryCounts:
    ledger = domain.ledger
    crashes = ledger.cycles - ledger.measurements
    if domain.log:
        crashes -= sum(map(_is_under_way, domain.log.tries))
    if domain.polarity is None:
        return TryCounts(ledger.cycles, crashes)
    best = best_of([ledger.lowest_kept, ledger.highest_kept], domain.polarity)
    cycles = domain.log.tries if domain.log and domain.lists_tries else ledger.recent
    for index, cycle in enumerate(cycles):
        if cycle.kept and best is not None and cycle.metric_after == best:
            later = cycles[index + 1 :]
            later_crashes = sum(each.metric_after is None for each in later)
            if domain.lists_tries:
                later_crashes -= sum(map(_is_under_way, later))
            return TryCounts(ledger.cycles, crashes, len(later), later_crashes)
    return TryCounts(ledger.cycles, crashes)
