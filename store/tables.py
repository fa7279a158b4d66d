"""Turning a Status into the rows of the tables in schema.sql.

Rows are inserted by position, so each function here gives its values in the order of
its table's columns. The first is the owner: the domain, claim, run or other thing whose
rows are replaced together when it changes.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from ..core.base import clock
from ..core.base.errors import Problem
from ..core.base.files.records import Model
from ..core.base.values import as_text, dig, grouped
from ..core.checkpoints.models import Checkpoint
from ..core.evaluation.read import EvaluationResults
from ..core.loops.domain import Domain
from ..core.loops.health import LoopHealth
from ..core.loops.logs.models import LogReading
from ..core.loops.models import Cycle, HistoryEntry, Snapshot
from ..core.loops.signals import Signal, SignalState
from ..core.loops.summary import log_file
from ..core.numeric.read import HarnessState
from ..core.operations.status import Status
from ..core.runs.models import Run
from ..core.spend.cost_ledger import CostRow
from ..core.verify.models import Claim
from .database import SqlRow
from .ledgers import cycle_rows


@dataclass(frozen=True)
class Feed:
    """What one table should hold."""

    # What each owner's rows are made from. They are made again only when it changes.
    by_owner: Mapping[str, Any]
    # Makes them, given the owner and that value.
    rows: Callable[[str, Any], Iterable[SqlRow]]


class _SignalInState(NamedTuple):
    """A signal with its state, which changes with time while the signal does not."""

    signal: Signal
    state: SignalState


def _domain_rows(name: str, loop: LoopHealth) -> Iterable[SqlRow]:
    domain = loop.domain
    last_value = None
    last_date = None
    if loop.last_measured:
        last_value = loop.last_measured.value
        last_date = loop.last_measured.date
    yield (
        name,
        domain.metric,
        domain.polarity,
        domain.baseline_value,
        domain.baseline.threshold,
        last_value,
        last_date,
        loop.best,
        loop.regressed,
        loop.stale,
        bool(loop.halts),
        loop.shape,
        log_file(loop),
        domain.guessed,
        domain.log.status_column if domain.log else None,
        loop.tries.since_best,
        loop.tries.crash_share,
        loop.changed_at,
    )


def _snapshot_rows(domain: str, snapshots: Sequence[Snapshot]) -> Iterable[SqlRow]:
    for snapshot in snapshots:
        yield (
            domain,
            snapshot.day,
            snapshot.at,
            snapshot.value,
            snapshot.gap or None,
            snapshot.path.name,
            snapshot.reason or None,
        )


def _rows_on_no_line(domain: str, cycles: Sequence[Cycle]) -> Iterable[SqlRow]:
    for _domain, _line, *columns in cycle_rows(domain, cycles):
        yield (domain, None, *columns)


def _log_rows(name: str, domain: Domain) -> Iterable[SqlRow]:
    tries = domain.log.tries if domain.log else ()
    if domain.lists_tries:
        return cycle_rows(name, tries)
    return _rows_on_no_line(name, tries)


def _try_number_rows(domain: str, log: LogReading) -> Iterable[SqlRow]:
    for column, values in log.numbers.items():
        for cycle, value in zip(log.tries, values, strict=True):
            if value is not None:
                yield (domain, cycle.line, cycle.iteration, column, value, cycle.kept)


def _history_rows(domain: str, entries: Sequence[HistoryEntry]) -> Iterable[SqlRow]:
    for entry in entries:
        yield (
            domain,
            entry.line,
            entry.kind,
            entry.at,
            entry.outcome,
            entry.reason or None,
            entry.diagnostic,
            entry.before,
            entry.after,
            as_text(entry.row.get("loop_id")) or None,
            as_text(entry.row.get("iteration")) or None,
            as_text(entry.row.get("stash")) or None,
            as_text(entry.row.get("evidence")) or None,
            as_text(dig(entry.row, "candidate.tree")) or None,
        )


def _signal_rows(signal_id: str, current: _SignalInState) -> Iterable[SqlRow]:
    signal = current.signal
    yield (
        signal_id,
        signal.at,
        signal.severity,
        signal.source,
        signal.summary,
        signal.details,
        current.state,
        signal.line,
    )


def _claim_rows(claim_id: str, claim: Claim) -> Iterable[SqlRow]:
    assessment = claim.assessment
    yield (
        claim_id,
        assessment.state,
        claim.reported.value if claim.reported else None,
        claim.agrees,
        assessment.robustness,
        assessment.main_integrity,
        assessment.phase,
        assessment.headline,
        claim.statement,
        claim.standing,
        claim.conclusion,
        claim.main_metric or None,
    )


def _audit_check_rows(claim_id: str, claim: Claim) -> Iterable[SqlRow]:
    """For each audit, a row for its overall verdict and then one for each check."""
    audits_by_stage = {
        "main": claim.evidence.main_audits,
        "variants": claim.evidence.variant_audits,
    }
    for stage, audits in audits_by_stage.items():
        for audit in audits.present:
            yield (
                claim_id,
                stage,
                audit.kind,
                "overall",
                audit.verdict.value or "unknown",
                audit.verdict.field,
                audit.verdict.path,
            )
            for check in audit.checks:
                yield (
                    claim_id,
                    stage,
                    audit.kind,
                    check.name,
                    check.status,
                    check.details,
                    audit.verdict.path,
                )


def _variant_rows(claim_id: str, claim: Claim) -> Iterable[SqlRow]:
    for outcome in claim.assessment.outcomes:
        variant = outcome.variant
        yield (
            claim_id,
            variant.tag,
            variant.dimension,
            variant.support.value if variant.support else None,
            outcome.agrees,
            outcome.integrity,
            outcome.left_out or None,
            variant.gpu_hours.value if variant.gpu_hours else None,
            outcome.is_unknown,
            variant.judgment.source if variant.judgment else None,
            variant.confirmed_by or None,
        )


def _checkpoint_rows(checkpoint_id: str, checkpoint: Checkpoint) -> Iterable[SqlRow]:
    request = checkpoint.request
    decided_at = None
    decided_by = None
    note = None
    if checkpoint.decision:
        decided_at = checkpoint.decision.decided.at
        decided_by = checkpoint.decision.decided.by
        note = checkpoint.decision.note
    yield (
        checkpoint_id,
        request.kind,
        request.title,
        checkpoint.state,
        request.asked.at,
        request.asked.by,
        decided_at,
        decided_by,
        note,
    )


def _run_rows(run_id: str, run: Run) -> Iterable[SqlRow]:
    ended_at = None
    exit_code = None
    if run.exit:
        ended_at = run.exit.at
        exit_code = run.exit.exit_code
    yield (
        run_id,
        run.record.title,
        run.state,
        run.record.backend,
        run.record.created_at,
        ended_at,
        exit_code,
        run.job.job_id if run.job else None,
    )


def _evaluation_rows(_rung: str, records: Sequence[Model]) -> Iterable[SqlRow]:
    """The rows of any eval_ table, whose columns are its records' fields in order."""
    for record in records:
        yield tuple(vars(record).values())


def _spend_rows(target: str, entries: Sequence[CostRow]) -> Iterable[SqlRow]:
    for entry in entries:
        yield (
            target,
            entry.line or None,
            entry.timestamp,
            entry.estimate,
            entry.actual,
            entry.gpu_hours,
            entry.api_calls,
            entry.notes,
        )


def _golden_rows(name: str, harness: HarnessState) -> Iterable[SqlRow]:
    for result in (harness.check, harness.gate):
        if result is None:
            continue
        yield (
            name,
            result.origin,
            result.state,
            result.observation.at if result.observation else None,
            result.headline,
        )


def _problem_rows(path: str, problems: Sequence[Problem]) -> Iterable[SqlRow]:
    for problem in problems:
        yield (path, problem.line, problem.message)


def _loop_feeds(loops: Sequence[LoopHealth]) -> dict[str, Feed]:
    health = {loop.domain.name: loop for loop in loops}
    domains = [loop.domain for loop in loops]
    snapshots = {domain.name: domain.series.snapshots for domain in domains}
    history = {domain.name: domain.history for domain in domains}
    with_log = {domain.name: domain for domain in domains if domain.log}
    logs = {domain.name: domain.log for domain in domains if domain.log}
    only_in_journal = {
        domain.name: domain.only_in_journal
        for domain in domains
        if domain.only_in_journal
    }
    return {
        "domains": Feed(health, _domain_rows),
        "snapshots": Feed(snapshots, _snapshot_rows),
        "log_rows": Feed(with_log, _log_rows),
        "try_numbers": Feed(logs, _try_number_rows),
        "journal_rows": Feed(only_in_journal, _rows_on_no_line),
        "history": Feed(history, _history_rows),
    }


def _rung_of(record: Model) -> str:
    """The model that a record is about. It is the first field: `rung` or `rung_a`."""
    return next(iter(vars(record).values()))


def _evaluation_feeds(evaluation: EvaluationResults) -> dict[str, Feed]:
    # These are as the screens show them: from every file, or worked out if not stored.
    records_by_name = vars(evaluation.battery) | {
        "metrics": evaluation.metrics,
        "slices": evaluation.summaries,
        "marginals": evaluation.other_files.marginals,
    }
    return {
        f"eval_{name}": Feed(grouped(records, _rung_of), _evaluation_rows)
        for name, records in records_by_name.items()
    }


def feeds(status: Status, previous: Status | None) -> dict[str, Feed]:
    """The feed of each table that may have changed since `previous` was indexed."""
    now = clock.now()
    signals = {
        signal.id: _SignalInState(signal, signal.state(now))
        for signal in status.signals
    }
    claims = {claim.id: claim for claim in status.tree.claims}
    checkpoints = {checkpoint.id: checkpoint for checkpoint in status.checkpoints}
    runs = {run.id: run for run in status.runs}
    spend = grouped(status.books.entries, lambda entry: entry.target)
    harnesses = {harness.name: harness for harness in status.harnesses}
    problems = grouped(status.problems, lambda problem: problem.path)
    by_table = {
        **_loop_feeds(status.loops),
        "signals": Feed(signals, _signal_rows),
        "claims": Feed(claims, _claim_rows),
        "audit_checks": Feed(claims, _audit_check_rows),
        "variants": Feed(claims, _variant_rows),
        "checkpoints": Feed(checkpoints, _checkpoint_rows),
        "runs": Feed(runs, _run_rows),
        "spend": Feed(spend, _spend_rows),
        "goldens": Feed(harnesses, _golden_rows),
        "problems": Feed(problems, _problem_rows),
    }
    # An evaluation has thousands of records and seldom changes. Until it does, core
    # hands back the very same object, and there is no need to group them again.
    if previous is None or status.evaluation is not previous.evaluation:
        by_table |= _evaluation_feeds(status.evaluation)
    return by_table
