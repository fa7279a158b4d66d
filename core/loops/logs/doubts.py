"""The reasons why a log's reading may be wrong. Each is a clause, or else empty."""

from collections.abc import Sequence

from ...base.text import count, number
from ...config.loops import LoopSettings, Polarity
from ..models import Cycle
from ..rules import best_of
from .choices import MetricChoice
from .metric_column import is_direction_sure
from .models import ColumnValues, TryOutcome
from .verdicts import VerdictColumn

_RIVALS_NAMED = 3


def about_column(choice: MetricChoice) -> str:
    if choice.rivals:
        rivals = " or ".join(each.name for each in choice.rivals[:_RIVALS_NAMED])
        return f"the metric could also be {rivals}"
    if choice.basis == "name" and choice.chosen.prior < 0:
        return f"{choice.chosen.name} does not look like a metric"
    return ""


def about_direction(choice: MetricChoice, settings: LoopSettings) -> str:
    if settings.polarity or is_direction_sure(choice.chosen):
        return ""
    return "little shows whether higher or lower is better"


def about_bare_table(
    choice: MetricChoice, status: VerdictColumn | None, tries: Sequence[Cycle]
) -> str:
    if status or choice.basis != "name" or not tries:
        return ""
    if any(cycle.commit_sha or cycle.artifact_edited for cycle in tries):
        return ""
    return "no status, commit or description shows that these are tries"


def about_unknown_status(
    tries: Sequence[Cycle],
    status: VerdictColumn | None,
    polarity: Polarity | None,
    settings: LoopSettings,
) -> str:
    """A doubt if the best value would be another, did some unknown word mean "kept".

    An operator who has chosen the metric has seen this, and it is not raised again.
    """
    if status is None or polarity is None or settings.metric or settings.status_column:
        return ""
    counted = [
        cycle
        for cycle, outcome in zip(tries, status.outcomes, strict=True)
        if cycle.kept or outcome is TryOutcome.UNKNOWN
    ]
    best = best_of([cycle.metric_after for cycle in counted], polarity)
    holders = [cycle for cycle in counted if cycle.metric_after == best]
    if best is None or any(cycle.kept for cycle in holders):
        return ""
    word = f"the status {holders[0].verdict!r}" if holders[0].verdict else "no status"
    return f"{number(best, 6)} has {word}, which was not taken as kept"


def notes(
    tries: Sequence[Cycle], status: VerdictColumn | None, written: ColumnValues
) -> tuple[str, ...]:
    """Sentences on what is no doubt, but may surprise. `written` is the metric's."""
    if not tries:
        return ()
    if status is None:
        return ("No column says which tries were kept, so the best is of them all.",)
    lines = [
        cycle.line
        for cycle, outcome, value in zip(tries, status.outcomes, written, strict=True)
        if outcome is TryOutcome.KEPT and value == 0 and cycle.metric_after is None
    ]
    if not lines:
        return ()
    rows = count(len(lines), "kept row")
    return (f"The 0 in {rows}, from line {lines[0]}, is taken as no measurement.",)
