"""Phase 7: running the approved variants to their end, within the limits."""

from collections.abc import Sequence

from ...base import clock
from ...base.files.read import read_end
from ...base.files.records import FORMAT
from ...base.files.write import move, write_atomic, write_json
from ...base.text import number
from ...runs import actions as runs
from ...runs.models import Run
from ..records import DeployApproval
from ..roles.backends import Aborted
from . import building, deploy_gate, launching, variant_jobs
from .artifacts import COST_FILE, RESULT_FILE
from .variant_jobs import VariantJob
from .verification import Verification

_RETRIED = ("out-of-memory", "preempted", "lost")
_MAX_LOG = 32 * 2**20


def _finish(verification: Verification, job: VariantJob, tries: Sequence[Run]) -> None:
    """A variant that crashed keeps no result, so it can never be judged to disagree."""
    last, result = tries[-1], job.folder / RESULT_FILE
    fault = launching.fault_of(last, result)
    if fault and result.exists():
        move(result, job.folder / "result.partial")
    logs = [read_end(run.log, _MAX_LOG) if run.log.exists() else "" for run in tries]
    write_atomic(
        job.folder / "run.log",
        "".join(
            f"== {r.id}: {r.state}\n{log}" for r, log in zip(tries, logs, strict=True)
        ),
    )
    gpu_ids, approval = (
        last.started.gpu_ids if last.started else [],
        verification.state.approval,
    )
    ran_with = verification.digests(building.code_inputs(verification, job))
    cost = {
        "format": FORMAT,
        "run_id": last.id,
        "status": ("failed" if last.state == "done" else last.state)
        if fault
        else "done",
        "reason": fault,
        "attempts": len(tries),
        "started_at": next((run.started.at for run in tries if run.started), None),
        "ended_at": last.exit and last.exit.at,
        "gpu_ids": [int(gpu) if gpu.isdecimal() else gpu for gpu in gpu_ids],
        "gpu_provider": last.record.backend,
        "wall_clock_seconds": sum(run.seconds for run in tries),
        "gpu_seconds": launching.gpu_hours(tries) * 3600,
        "gpu_hours": launching.gpu_hours(tries),
        "input_digests": {
            path: approval.inputs.get(path, sha) if approval else sha
            for path, sha in ran_with.items()
        },
    }
    building.write_run_script(verification, job, gpu_ids)
    write_json(job.folder / COST_FILE, cost)
    verification.inform(
        f"[verify] {job.id} {f'did not finish: {fault}' if fault else 'done'}"
    )


class _Sweep:
    """Works through the variants under one approval."""

    def __init__(
        self,
        verification: Verification,
        approval: DeployApproval,
        all_jobs: Sequence[VariantJob],
        waiting: Sequence[VariantJob],
    ) -> None:
        self.verification, self.approval, self.waiting = (
            verification,
            approval,
            list(waiting),
        )
        self.slots = launching.gpu_slots(verification, len(waiting))
        self.tries = {
            job.id: variant_jobs.attempts(verification.workspace, job.record)
            for job in all_jobs
        }
        for job in waiting:
            if tries := self.tries[job.id]:
                tries[-1] = launching.reattach(verification, tries[-1])
                runs.set_paused(tries[-1], False)
                verification.inform(
                    f"[resume] picked up {job.id} as run {tries[-1].id}"
                )

    def _live(self) -> list[Run]:
        return [
            tries[-1] for tries in self.tries.values() if tries and not tries[-1].exit
        ]

    def _poll(self) -> None:
        polled = {
            run.id: run
            for run in runs.poll(
                self.verification.workspace, [run.id for run in self._live()]
            )
        }
        self.tries = {
            name: [polled.get(run.id, run) for run in tries]
            for name, tries in self.tries.items()
        }

    def _free_slot(self) -> list[str] | None:
        live = self._live()
        taken = {
            gpu
            for run in live
            for gpu in run.record.env.get("CUDA_VISIBLE_DEVICES", "").split(",")
        }
        free = [slot for slot in self.slots if taken.isdisjoint(slot)]
        return free[0] if free and len(live) < len(self.slots) else None

    def _wants_a_try(self, job: VariantJob) -> bool | None:
        """True to launch it now, False when it is over, and None while it runs or rests before a retry."""
        tries, settings = self.tries[job.id], self.verification.settings
        if not tries:
            return True
        ended = tries[-1].exit
        if ended is None:
            return None
        if (
            ended.ending == "stale"
        ):  # it never ran, and launching it again reopens the gate
            return True
        if ended.ending not in _RETRIED or len(tries) >= settings.attempts:
            return False
        return (
            clock.now() - ended.at
        ).total_seconds() >= settings.retry_seconds or None

    def _over_cap(self) -> str:
        used = launching.gpu_hours(
            [run for name in self.approval.variants for run in self.tries.get(name, ())]
        )
        if self.approval.hours is None or used < self.approval.hours:
            return ""
        for run in self._live():
            # A cluster charges for a job that has started whether it is suspended or not.
            if run.record.backend == "local" or not run.started:
                runs.set_paused(run, True)
        return f"Paused at the GPU-hour cap, after {number(used, 3)} GPU-hours."

    def run(self) -> str:
        """Returns why the operator must be asked again, or nothing when every variant has ended."""
        while True:
            self._poll()
            wants = {job.id: self._wants_a_try(job) for job in self.waiting}
            for job in [job for job in self.waiting if wants[job.id] is False]:
                _finish(self.verification, job, self.tries[job.id])
                self.waiting.remove(job)
            if not self.waiting:
                return ""
            if why := self._over_cap():
                return why
            for job in self.waiting:
                if wants[job.id] and (slot := self._free_slot()) is not None:
                    if path := deploy_gate.changed_input(
                        self.verification, self.approval, job
                    ):
                        return f"{path} changed after the last approval."
                    tries = self.tries[job.id]
                    tries.append(
                        launching.start(
                            self.verification,
                            job,
                            variant_jobs.run_id(job.record, len(tries) + 1),
                            slot,
                        )
                    )
                    self.verification.inform(
                        f"[verify] launched {job.id} as run {tries[-1].id}"
                    )
            runs.rest(self._live())


def _stop(verification: Verification, unwanted: Sequence[VariantJob]) -> None:
    for job in unwanted:
        tries = variant_jobs.attempts(verification.workspace, job.record)
        if tries and not job.is_finished:
            if tries[-1].live:
                runs.stop(verification.workspace, tries[-1].id)
            _finish(
                verification,
                job,
                [*tries[:-1], runs.wait(verification.workspace, tries[-1].id)],
            )


def _current(
    verification: Verification, picked: Sequence[str]
) -> tuple[list[VariantJob], list[VariantJob]]:
    """Every variant, and those that are ticked and unfinished."""
    all_jobs = [
        job for claim_id in picked for job in building.jobs_of(verification, claim_id)
    ]
    unticked = {
        f"{name}/{tag}"
        for name in picked
        if (record := verification.record(name))
        for tag in record.unticked
    }
    _stop(verification, [job for job in all_jobs if job.id in unticked])
    return all_jobs, [
        job for job in all_jobs if job.id not in unticked and not job.is_finished
    ]


def deploy(verification: Verification, picked: Sequence[str]) -> None:
    all_jobs, waiting = _current(verification, picked)
    for job in all_jobs:
        if job.is_finished:
            verification.skipped(7, f"{job.id} has run")
    if verification.options.sanity_first:
        launching.sanity_check(verification, waiting)
    why = ""
    while (found := _current(verification, picked))[1]:
        (all_jobs, waiting), approval = found, verification.state.approval
        if (
            approval
            and not why
            and {job.id for job in waiting} <= set(approval.variants)
        ):
            why = _Sweep(verification, approval, all_jobs, waiting).run()
            continue
        try:
            deploy_gate.open_gate(verification, all_jobs, waiting, why)
        except Aborted:
            _stop(verification, waiting)
            raise
        why = why if verification.state.approval is None else ""
