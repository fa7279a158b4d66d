"""The checks in order, and the verdict that they add up to."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from ...base import clock
from ...base.errors import Unchecked
from ...base.files.records import FORMAT
from ...base.files.write import append_rows
from ...base.values import Object, exact
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from . import checks, goldens, optional_checks
from .contract import read_contract
from .edit import NOT_CONFIGURED, CheckResult, Edit, failed, passed
from .globs import first_match
from .oracle import measure


@dataclass(frozen=True)
class GateCheck:
    name: str
    reason: str
    run: Callable[[Edit], CheckResult]


@dataclass(frozen=True)
class GateVerdict:
    edit: Edit
    findings: list[tuple[GateCheck, CheckResult]]

    @property
    def failure(self) -> tuple[GateCheck, CheckResult] | None:
        return next(
            (pair for pair in self.findings if pair[1].status == "failed"), None
        )

    @property
    def diagnostic(self) -> str:
        if self.failure:
            return self.failure[1].diagnostic
        done = [
            check.name for check, finding in self.findings if finding.status == "passed"
        ]
        return f"checked {', '.join(done)}{'; no more is configured' if len(done) < len(self.findings) else ''}"

    def as_json(self) -> Object:
        edit, failure = self.edit, self.failure
        measured = any(
            check.name == "metric" and finding.status != "not reached"
            for check, finding in self.findings
        )
        return {
            "format": FORMAT,
            "domain": edit.contract.layout.domain,
            "verdict": "reject" if failure else "pass",
            "reason": failure[0].reason if failure else None,
            "before_metric": edit.before if measured else edit.given_before,
            "after_metric": edit.after if measured else None,
            "delta": float(exact(edit.after) - exact(edit.before))
            if measured
            else None,
            "metric_polarity": edit.contract.baseline.polarity,
            "diagnostic": self.diagnostic,
            "detail": failure[1].detail if failure else {},
            "checks": [
                {
                    "name": check.name,
                    "status": finding.status,
                    "diagnostic": finding.diagnostic,
                }
                for check, finding in self.findings
            ],
        }


OnFinding = Callable[[GateCheck, CheckResult], None]


def judge(
    edit: Edit,
    sequence: Sequence[GateCheck],
    *,
    run_all: bool = False,
    on_finding: OnFinding = lambda _check, _finding: None,
) -> GateVerdict:
    verdict = GateVerdict(edit, [])
    for check in sequence:
        finding = (
            CheckResult("not reached")
            if verdict.failure and not run_all
            else check.run(edit)
        )
        verdict.findings.append((check, finding))
        on_finding(check, finding)
    return verdict


def _cross_domain(edit: Edit) -> CheckResult:
    contract = edit.contract
    touched = [
        c.domain
        for c in contract.settings.cross
        if any(first_match(path, c.paths) for path in edit.paths)
    ]
    for domain in touched:
        other = read_contract(contract.workspace, domain, contract.commit)
        reading = measure(other, edit.actor)
        if reading.value is None:
            return failed(
                f"{domain} could not be measured: {reading.misfire}", domain=domain
            )
        theirs = Edit(
            other,
            edit.actor,
            edit.paths,
            given_after=reading.value,
            subject=edit.subject,
        )
        # The edit is this domain's, so the other's allow_edit has no say in it.
        if failure := judge(
            theirs, [check for check in CHECKS if check.name not in ("cross", "scope")]
        ).failure:
            return failed(
                f"{domain} rejects it: {failure[1].diagnostic}",
                domain=domain,
                reason=failure[0].reason,
            )
    if not contract.settings.cross:
        return NOT_CONFIGURED
    return passed(
        f"{', '.join(touched)} passed too"
        if touched
        else "no change concerns another domain"
    )


CHECKS = (
    GateCheck("metric", "metric_regression", checks.metric),
    GateCheck("snapshot", "snapshot_schema_break", checks.snapshot),
    GateCheck("traces", "trace_shape_regression", checks.trace_shapes),
    GateCheck("paths", "protected_path_modified", checks.paths),
    GateCheck("scope", "out_of_scope", checks.scope),
    GateCheck("build", "build_or_test_break", checks.build),
    GateCheck("numeric", "numeric_regression", goldens.numeric),
    GateCheck("cumulative", "cumulative_drift", optional_checks.cumulative),
    GateCheck("partitions", "partition_regression", optional_checks.partitions),
    GateCheck("latency", "latency_regression", optional_checks.latency),
    GateCheck("drift", "roundtrip_drift", optional_checks.drift),
    GateCheck("cross", "cross_domain_regression", _cross_domain),
)
PATH_CHECKS = tuple(check for check in CHECKS if check.name in ("paths", "scope"))


def _ran_commands(verdict: GateVerdict) -> bool:
    running = ("traces", "build", "numeric", "drift", "cross")
    return any(
        check.name in running and finding.status == "passed"
        for check, finding in verdict.findings
    )


def _with_side_effects(verdict: GateVerdict, on_finding: OnFinding) -> GateVerdict:
    """The gate's commands run the edited code, which may itself have rewritten a protected file."""
    finding = checks.paths(
        replace(verdict.edit, paths=verdict.edit.contract.edit_paths())
    )
    if finding.status != "failed":
        return verdict
    finding = replace(
        finding, diagnostic=f"{finding.diagnostic}; a command of the gate changed it"
    )
    on_finding(PATH_CHECKS[0], finding)
    return replace(
        verdict,
        findings=[
            (c, finding if c.name == "paths" else f) for c, f in verdict.findings
        ],
    )


def gate(
    workspace: Workspace,
    actor: Actor,
    domain: str,
    *,
    before: float | None = None,
    after: float | None = None,
    subject: str = "",
    scope: bool = False,
    measure_first: bool = False,
    run_all: bool = False,
    record: bool = False,
    on_finding: OnFinding = lambda _check, _finding: None,
) -> GateVerdict:
    """Judge the working tree against HEAD. Only `record` and configured commands write anything."""
    if record:
        actor.require_writable()
    contract = read_contract(workspace, domain)
    edit = Edit(contract, actor, contract.edit_paths(), before, after, subject, scope)
    if measure_first and after is None:
        reading = measure(contract, actor)
        if reading.value is None:
            raise Unchecked(f"the edit is unmeasured: {reading.misfire}")
        edit = replace(edit, given_after=reading.value)
    verdict = judge(edit, CHECKS, run_all=run_all, on_finding=on_finding)
    if not verdict.failure and (measure_first or _ran_commands(verdict)):
        verdict = _with_side_effects(verdict, on_finding)
    if record:
        append_rows(
            contract.baseline.history_file,
            {"timestamp": clock.iso(clock.now()), **verdict.as_json()},
        )
    return verdict
