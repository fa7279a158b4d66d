"""A Status as rows. Each table is a map from owner to what its rows are made from, and how."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..core.base import clock
from ..core.base.errors import Problem
from ..core.base.files.records import Model
from ..core.base.values import as_text, grouped
from ..core.checkpoints.models import Checkpoint
from ..core.loops.health import LoopHealth
from ..core.loops.models import HistoryEntry, Snapshot
from ..core.loops.signals import Signal
from ..core.numeric.read import HarnessState
from ..core.operations.status import Status
from ..core.runs.models import Run
from ..core.spend.books import CostRow
from ..core.verify.models import Claim
from .ledgers import cycle_rows

Rows = Iterable[Sequence[object]]


@dataclass(frozen=True)
class Feed:
    owners: Mapping[str, Any]
    rows: Callable[[str, Any], Rows]


def _domain(name: str, loop: LoopHealth) -> Rows:
    domain, last = loop.domain, loop.last_measured
    contract = (
        domain.metric,
        domain.polarity,
        domain.baseline_value,
        domain.baseline.threshold,
    )
    latest = (last.value, last.date) if last else (None, None)
    yield (
        name,
        *contract,
        *latest,
        loop.best,
        loop.regressed,
        loop.stale,
        bool(loop.halts),
        loop.shape,
    )


def _snapshots(name: str, snapshots: Sequence[Snapshot]) -> Rows:
    return ((name, s.day, s.at, s.value, s.gap or None, s.path.name) for s in snapshots)


def _history(name: str, entries: Sequence[HistoryEntry]) -> Rows:
    for e in entries:
        link = (
            as_text(e.row.get(key)) or None for key in ("loop_id", "iteration", "stash")
        )
        yield (
            name,
            e.line,
            e.kind,
            e.at,
            e.outcome,
            e.reason or None,
            e.diagnostic,
            e.before,
            e.after,
            *link,
        )


def _signal(signal_id: str, found: tuple[Signal, str]) -> Rows:
    s, state = found
    yield signal_id, s.at, s.severity, s.source, s.summary, s.details, state, s.line


def _claim(claim_id: str, claim: Claim) -> Rows:
    found, reported = claim.assessment, claim.reported.value if claim.reported else None
    verdicts = (
        found.state,
        reported,
        claim.agrees,
        found.robustness,
        found.main_integrity,
    )
    yield claim_id, *verdicts, found.phase, found.headline, claim.statement


def _audit_checks(claim_id: str, claim: Claim) -> Rows:
    for stage, audits in (
        ("main", claim.evidence.main_audits),
        ("variants", claim.evidence.variant_audits),
    ):
        for audit in audits.present:
            verdict = audit.verdict
            yield (
                claim_id,
                stage,
                audit.kind,
                "overall",
                verdict.value or "unknown",
                verdict.field,
                verdict.path,
            )
            yield from (
                (claim_id, stage, audit.kind, c.name, c.status, c.details, verdict.path)
                for c in audit.checks
            )


def _variants(claim_id: str, claim: Claim) -> Rows:
    for o in claim.assessment.outcomes:
        v = o.variant
        supports, hours = (
            v.support and v.support.value,
            v.gpu_hours and v.gpu_hours.value,
        )
        yield (
            claim_id,
            v.tag,
            v.dimension,
            supports,
            o.agrees,
            o.integrity,
            o.left_out or None,
            hours,
        )


def _checkpoint(checkpoint_id: str, checkpoint: Checkpoint) -> Rows:
    request, decision = checkpoint.request, checkpoint.decision
    decided = (
        (decision.decided.at, decision.decided.by, decision.note)
        if decision
        else (None, None, None)
    )
    yield (
        checkpoint_id,
        request.kind,
        request.title,
        checkpoint.state,
        request.asked.at,
        request.asked.by,
        *decided,
    )


def _run(run_id: str, run: Run) -> Rows:
    ended = (run.exit.at, run.exit.exit_code) if run.exit else (None, None)
    yield (
        run_id,
        run.record.title,
        run.state,
        run.record.backend,
        run.record.created_at,
        *ended,
        run.job and run.job.job_id,
    )


def _records(_owner: str, records: Sequence[Model]) -> Rows:
    return (tuple(vars(record).values()) for record in records)


def _by_rung(records: Sequence[Model]) -> Feed:
    return Feed(grouped(records, lambda record: next(iter(record))[1]), _records)


def _spend(target: str, entries: Sequence[CostRow]) -> Rows:
    return (
        (
            target,
            e.line or None,
            e.timestamp,
            e.estimate,
            e.actual,
            e.gpu_hours,
            e.api_calls,
            e.notes,
        )
        for e in entries
    )


def _golden(name: str, harness: HarnessState) -> Rows:
    for result in filter(None, (harness.check, harness.gate)):
        yield (
            name,
            result.origin,
            result.state,
            result.observation and result.observation.at,
            result.headline,
        )


def _problems(path: str, problems: Sequence[Problem]) -> Rows:
    return ((path, problem.line, problem.message) for problem in problems)


def feeds(status: Status) -> dict[str, Feed]:
    now = clock.now()
    domains = {loop.domain.name: loop.domain for loop in status.loops}
    claims = {claim.id: claim for claim in status.tree.claims}
    battery = vars(status.evaluation.battery) | {"slices": status.evaluation.summaries}
    return {
        "domains": Feed({loop.domain.name: loop for loop in status.loops}, _domain),
        "snapshots": Feed(
            {name: domain.series.snapshots for name, domain in domains.items()},
            _snapshots,
        ),
        "ledger_rows": Feed(
            {name: domain.tries for name, domain in domains.items() if domain.tries},
            cycle_rows,
        ),
        "history": Feed(
            {name: domain.history for name, domain in domains.items()}, _history
        ),
        "signals": Feed(
            {signal.id: (signal, signal.state(now)) for signal in status.signals},
            _signal,
        ),
        "claims": Feed(claims, _claim),
        "audit_checks": Feed(claims, _audit_checks),
        "variants": Feed(claims, _variants),
        "checkpoints": Feed(
            {checkpoint.id: checkpoint for checkpoint in status.checkpoints},
            _checkpoint,
        ),
        "runs": Feed({run.id: run for run in status.runs}, _run),
        **{f"eval_{name}": _by_rung(records) for name, records in battery.items()},
        "spend": Feed(
            grouped(status.books.entries, lambda entry: entry.target), _spend
        ),
        "goldens": Feed(
            {harness.name: harness for harness in status.harnesses}, _golden
        ),
        "problems": Feed(
            grouped(status.problems, lambda problem: problem.path), _problems
        ),
    }
