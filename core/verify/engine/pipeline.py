"""The order of the phases, and how a run ends."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import GatedeckError, Refused, Waiting
from ...base.files.locks import hold
from ...base.files.source import Source
from ...checkpoints import actions as checkpoints
from ...workspace.notify import notify
from ...workspace.roots import Workspace
from .. import layout
from ..models import Claim
from ..read import read_tree
from ..roles.backends import RESUME, Aborted
from . import (
    audits,
    begin,
    building,
    deploying,
    judging,
    planning,
    stage_halts,
    targets,
    writeup,
)
from .verification import Say, Study


@dataclass(frozen=True)
class Result:
    targets: list[Claim]

    @property
    def complete(self) -> bool:
        """PASS and FAIL are both outcomes. Only a claim with no verdict leaves the run short."""
        return all(claim.state != "PENDING" for claim in self.targets)


def _stage_2(study: Study, ids: list[str]) -> list[str]:
    study.enter(3)
    picked = planning.pick(study, ids)
    for claim_id in picked:
        planning.plan_swaps(study, claim_id)
    study.enter(4)
    for claim_id in picked:
        planning.critique(study, claim_id)
    study.enter(5)
    for claim_id in picked:
        building.implement_all(study, claim_id)
    study.enter(6)
    for job in (
        job
        for claim_id in picked
        if study.options.code_review
        for job in building.jobs_of(study, claim_id)
    ):
        building.review(study, job)
    study.enter(7)
    writeup.write_robustness(study)
    deploying.deploy(study, picked)
    stage_halts.halt_after(study, 2, picked)
    return picked


def _stage_3(study: Study, picked: list[str]) -> None:
    study.enter(8)
    for claim_id in picked:
        judging.judge(study, claim_id)
    study.enter(9)
    audits.audit_variants(study, picked)
    _stamp(study)
    for claim_id in picked:
        judging.log_variant_audit(study, study.claim(claim_id))


def _stamp(study: Study) -> None:
    for claim in study.reread().claims:
        judging.stamp(study, claim)
    study.reread()


def _audit_only(study: Study, ids: list[str]) -> None:
    for claim_id in planning.admitted(study, ids):
        study.amend(claim_id, skip_reason="swap_variants_false")
    study.reread()
    for claim in map(study.claim, ids):
        reason = "swap_variants_false" if claim.state == "INTEGRITY_ONLY" else "-"
        study.say(
            f"[audit-only] claim={claim.id} main_experiment_integrity={claim.assessment.main_integrity} "
            f"verdict={claim.state} stage2_skip_reason={reason} swap_variants_run=false"
        )


def _phases(study: Study) -> list[str]:
    study.enter(1)
    ids = targets.identify(study)
    study.enter(2)
    audits.audit_main(study, ids)
    _stamp(study)
    writeup.write_robustness(study)
    writeup.write_integrity(study)
    if not study.options.swap_variants:
        _audit_only(study, ids)
        return ids
    stage_halts.halt_after(study, 1, ids)
    if planning.admitted(study, ids):
        _stage_3(study, _stage_2(study, ids))
    else:
        study.say(
            f"[verify] Stage 1 admitted 0/{len(ids)} claims — all FAIL → INCONCLUSIVE."
        )
    return ids


def _conclude(study: Study, aborted: Aborted | None = None) -> None:
    study.enter(study.state.phase if aborted else 10)
    _stamp(study)
    writeup.write_robustness(study)
    if not aborted:
        study.enter(11)
    # A run that is stopped at a halt has no report yet, but an earlier one must not be left to contradict it.
    if not aborted or aborted.kind == "deploy" or study.tree.shared.report_path:
        writeup.write_integrity(study)
        writeup.write_report(study, partial=bool(aborted))
    study.panel.finish(for_good=True)
    checkpoints.withdraw_others(study.workspace, RESUME)
    study.save(status="aborted" if aborted else "done", message=str(aborted or ""))


def _run(study: Study) -> Result:
    try:
        ids = _phases(study)
        _conclude(study)
    except Aborted as aborted:
        _conclude(study, aborted)
        raise
    except Waiting:
        raise
    except GatedeckError as error:
        with suppress(GatedeckError):
            study.save(
                status="failed", message=str(error).replace(f"{study.root}/", "")
            )
            key, title = (
                f"{study.state.run_id} {error}",
                f"Verification stopped in phase {study.state.phase}",
            )
            notify(study.workspace, "run-failed", key, title, study.state.message)
        raise
    finally:
        with suppress(GatedeckError):
            study.panel.finish(for_good=False)
    return Result([study.claim(claim_id) for claim_id in ids])


def verify(
    workspace: Workspace, request: begin.Request, say: Say = lambda _: None
) -> Result:
    """Raises Waiting at a checkpoint when `request.wait` is off, and Refused when the operator says no."""
    config, source = workspace.config(), Source(workspace.root)
    if not read_tree(source, config.verify).claims:
        faults = [
            f"{p.place}: {p.message}" for p in source.problems if p.path == layout.PLAN
        ]
        cure = f"list the claims in {layout.PLAN}, in a table with the columns Claim, Tests and Pass criterion"
        raise targets.no_targets(faults[0] if faults else cure)
    workspace.prepare()
    with hold(workspace.private(layout.ENGINE_LOCK), wait=False) as locked:
        if locked is None:
            raise Refused(
                "another verification is running in this workspace; `gatedeck status` shows it"
            )
        source.begin()
        tree = read_tree(source, config.verify)
        state, aside = begin.begin(workspace, config.verify, tree, request, say)
        study = Study(workspace, config, state, say, wait=request.wait)
        if not request.fresh:
            study.require_readable(layout.RUN_STATE)
        if tree.shared.run is None or tree.shared.run.run_id != state.run_id:
            _start_anew(study, aside)
        return _run(study)


def _start_anew(study: Study, aside: list[Path]) -> None:
    named = study.options.claim
    if named and aside:  # from here on the last report is out of date for this claim
        study.save(working=layout.natural_order({*study.state.working, named}))
    begin.clear(study.workspace, aside, study.say)
    study.reread()
    if (
        named and study.tree.claim(named) and study.record(named)
    ):  # naming a claim takes back a narrowing
        study.save(working=layout.natural_order({*study.state.working, named}))
        study.amend(named, unticked=[], skip_reason=None)
