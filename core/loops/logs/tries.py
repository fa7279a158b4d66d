"""Making cycles of a log's rows, once its columns are known."""

from collections.abc import Callable, Sequence

from ...config.loops import Polarity
from ..models import CRASH, Cycle
from ..rules import DELTA_DECIMALS, best_of
from . import columns, names
from .models import ColumnValues, LogSegment, TryOutcome
from .verdicts import VerdictColumn

_UNDER_WAY = ("running", "pending", "queued", "started", "planned", "in_progress")


def _first_column(
    segment: LogSegment, fits: Callable[[str, Sequence[str]], bool]
) -> list[str]:
    """The cells of the first column that fits, or empty ones if none does."""
    for name in segment.columns:
        texts = segment.texts(name)
        if fits(name, texts):
            return texts
    return [""] * len(segment.rows)


def _descriptions(segment: LogSegment) -> list[str]:
    """The cells of the column that is called so, or else of the wordiest."""
    for name in names.DESCRIPTION_COLUMNS:
        if name in segment.columns:
            return segment.texts(name)
    all_texts = [segment.texts(name) for name in segment.columns]
    spaces = [sum(text.count(" ") for text in texts) for texts in all_texts]
    if not any(spaces):
        return [""] * len(segment.rows)
    return all_texts[spaces.index(max(spaces))]


def _against_best(
    cycles: Sequence[Cycle], polarity: Polarity | None
) -> tuple[Cycle, ...]:
    """Compare each try with the best that was kept before it."""
    best: float | None = None
    compared: list[Cycle] = []
    for cycle in cycles:
        delta = None
        if best is not None and cycle.metric_after is not None:
            delta = round(cycle.metric_after - best, DELTA_DECIMALS)
        compared.append(cycle._replace(metric_before=best, metric_delta=delta))
        if not cycle.kept:
            continue
        if polarity:
            best = best_of([best, cycle.metric_after], polarity)
        else:
            # With no way to tell better from worse, the latest kept stands in.
            best = cycle.metric_after
    return tuple(compared)


def make_tries(
    segment: LogSegment,
    status: VerdictColumn | None,
    measured: ColumnValues,
    *,
    domain: str,
    metric: str,
    polarity: Polarity | None,
) -> tuple[Cycle, ...]:
    """A cycle for each row. Without a status, every measured try counts as kept."""
    commits = _first_column(segment, columns.is_commit)
    times = _first_column(segment, columns.is_time)
    descriptions = _descriptions(segment)
    cycles: list[Cycle] = []
    for index, row in enumerate(segment.rows):
        value = measured[index]
        verdict = row.cells.get(status.name, "").lower() if status else ""
        says_kept = status is None or status.outcomes[index] is TryOutcome.KEPT
        cycle = Cycle(
            line=row.line,
            loop_id=domain,
            iteration=index + 1,
            ts=columns.time_of(times[index]),
            oracle_status="error" if value is None else "ok",
            metric_name=metric,
            metric_before=None,
            metric_after=value,
            metric_delta=None,
            verdict=verdict if value is not None or verdict in _UNDER_WAY else CRASH,
            worst_item="",
            artifact_edited=descriptions[index],
            commit_sha=commits[index],
            kept=says_kept and value is not None,
        )
        cycles.append(cycle)
    return _against_best(cycles, polarity)
