"""The gate's checks, in the order in which they run.

The last one is defined here too, because it runs the others for another domain.
"""

from .build import check_build
from .contract import read_contract
from .drift import check_embedding_drift
from .edit import Edit
from .evidence import MetricEvidence
from .globs import first_match
from .goldens import check_goldens
from .metric import check_cumulative_loss, check_metric
from .models import NOT_CONFIGURED, CheckResult, failed, passed
from .oracle import measure
from .paths import check_protected_paths, check_scope
from .snapshots import check_latency, check_partitions, check_required_fields
from .survey import take_candidate
from .traces import check_traces
from .verdict import GateCheck, run_checks


def _failure_in_domain(edit: Edit, domain: str) -> CheckResult | None:
    """Measure and gate the edit by another domain's rules. None if it passes."""
    edit.require_runnable()
    base = None if edit.contract.is_at_head else edit.contract.commit
    contract = read_contract(edit.contract.workspace, domain, base)
    candidate = take_candidate(contract)
    run = measure(candidate, edit.actor)
    if run.reading.value is None or run.changed:
        why = run.reading.misfire or f"{run.changed[0]} changed meanwhile"
        return failed(
            f"{domain} could not be measured: {why}", detail={"domain": domain}
        )
    same_edit = Edit(
        candidate,
        edit.actor,
        known_after=MetricEvidence(run.reading.value, "measured"),
        subject=edit.subject,
    )
    # The edit is not that domain's, so its allow_edit has no say. Nor are its own
    # cross-domain rules followed, since two domains may name each other.
    checks = [check for check in ALL_CHECKS if check not in (SCOPE, CROSS_DOMAIN)]
    verdict = run_checks(same_edit, checks)
    if verdict.passed:
        return None
    return failed(
        f"{domain} rejects it: {verdict.diagnostic}",
        detail={"domain": domain, "reason": verdict.reason},
    )


def check_other_domains(edit: Edit) -> CheckResult:
    """Fail if the edit touches code that another domain shares, and fails its gate."""
    others = edit.contract.settings.cross
    if not others:
        return NOT_CONFIGURED
    affected = [
        other.domain
        for other in others
        if any(first_match(path, other.paths) for path in edit.paths)
    ]
    if not affected:
        return passed("no change concerns another domain")
    for domain in affected:
        failure = _failure_in_domain(edit, domain)
        if failure:
            return failure
    return passed(f"{', '.join(affected)} passed too")


METRIC = GateCheck(name="metric", reason="metric_regression", run=check_metric)
PROTECTED_PATHS = GateCheck(
    name="paths", reason="protected_path_modified", run=check_protected_paths
)
SCOPE = GateCheck(name="scope", reason="out_of_scope", run=check_scope)
CROSS_DOMAIN = GateCheck(
    name="cross",
    reason="cross_domain_regression",
    run=check_other_domains,
    runs_commands=True,
)

# A check is listed under its `name`, and a rejection gives its `reason`. Both, and the
# order, are released: they are part of the verdict's JSON.
ALL_CHECKS: tuple[GateCheck, ...] = (
    METRIC,
    GateCheck(
        name="snapshot", reason="snapshot_schema_break", run=check_required_fields
    ),
    GateCheck(
        name="traces",
        reason="trace_shape_regression",
        run=check_traces,
        runs_commands=True,
    ),
    PROTECTED_PATHS,
    SCOPE,
    GateCheck(
        name="build", reason="build_or_test_break", run=check_build, runs_commands=True
    ),
    GateCheck(
        name="numeric",
        reason="numeric_regression",
        run=check_goldens,
        runs_commands=True,
    ),
    GateCheck(name="cumulative", reason="cumulative_drift", run=check_cumulative_loss),
    GateCheck(name="partitions", reason="partition_regression", run=check_partitions),
    GateCheck(name="latency", reason="latency_regression", run=check_latency),
    GateCheck(
        name="drift",
        reason="roundtrip_drift",
        run=check_embedding_drift,
        runs_commands=True,
    ),
    CROSS_DOMAIN,
)
