"""Running approved variants to their end, within the GPUs and the GPU-hour cap."""

from collections.abc import Sequence
from typing import Literal

from ...base import clock
from ...base.text import count, number
from ...runs import actions as runs
from ...runs.models import Run
from ..records import LaunchGrant
from . import deploy_gate, gpus, launching
from .variant_jobs import VariantJob
from .verification import Verification

# The endings that may be the machine's fault and not the variant's.
_ENDINGS_TO_RETRY = ("out-of-memory", "preempted", "lost")


class VariantScheduler:
    """Launches, watches and retries the `unfinished` variants under one grant.

    The runs are detached, so a new scheduler picks up those of one that was killed.
    """

    def __init__(
        self,
        verification: Verification,
        grant: LaunchGrant,
        all_jobs: Sequence[VariantJob],
        unfinished: Sequence[VariantJob],
    ) -> None:
        self._verification = verification
        self._grant = grant
        self._unfinished = list(unfinished)
        self._slots = gpus.slots(verification, len(unfinished))
        # By job id. Finished variants are here too, since they count towards the cap.
        self._attempts = {
            job.id: job.attempts(verification.workspace) for job in all_jobs
        }

    def run_until_blocked(self) -> str:
        """Work until every variant has ended, or the grant no longer serves.

        Returns why the operator must be asked again, which is empty in the first case.
        """
        self._pick_up_earlier_runs()
        while True:
            self._poll()
            steps = {job.id: self._next_step(job) for job in self._unfinished}
            for job in list(self._unfinished):
                if steps[job.id] == "finish":
                    self._finish(job)
            if not self._unfinished:
                return ""

            used = self._hours_used()
            if self._grant.hours is not None and used >= self._grant.hours:
                return self._pause_at_cap(used)

            due = [job for job in self._unfinished if steps[job.id] == "launch"]
            for job in due:
                slot = self._free_slot()
                if slot is None:
                    break
                obstacle = self._obstacle_to_launch(job)
                if obstacle:
                    return obstacle
                self._launch(job, slot)
            runs.sleep_between_polls(self._live_runs())

    def _obstacle_to_launch(self, job: VariantJob) -> str:
        """Why the grant does not serve for the job's next attempt. Empty if it does."""
        changed = deploy_gate.changed_input(self._verification, self._grant, job)
        if changed:
            return f"{changed} changed after the last approval."
        run_id = job.run_id(len(self._attempts[job.id]) + 1)
        if deploy_gate.was_launched(self._verification, self._grant, run_id):
            return f"{job.id} ran under the last approval, but its run is not here."
        return ""

    def _pick_up_earlier_runs(self) -> None:
        for job in self._unfinished:
            attempts = self._attempts[job.id]
            if not attempts:
                continue
            run = launching.reattach(self._verification, attempts[-1])
            deploy_gate.note_launch(self._verification, self._grant, run)
            attempts[-1] = run
            runs.set_paused(run, False)  # in case the last approval's cap paused it
            self._verification.inform(f"[resume] picked up {job.id} as run {run.id}")

    def _live_runs(self) -> list[Run]:
        latest = [attempts[-1] for attempts in self._attempts.values() if attempts]
        return [run for run in latest if not run.exit]

    def _poll(self) -> None:
        live_ids = [run.id for run in self._live_runs()]
        polled = runs.poll(self._verification.workspace, live_ids)
        by_id = {run.id: run for run in polled}
        for job_id, attempts in self._attempts.items():
            self._attempts[job_id] = [by_id.get(run.id, run) for run in attempts]

    def _next_step(self, job: VariantJob) -> Literal["launch", "wait", "finish"]:
        settings = self._verification.settings
        attempts = self._attempts[job.id]
        if not attempts:
            return "launch"
        ended = attempts[-1].exit
        if ended is None:
            return "wait"
        if ended.ending == "stale":
            # Its files changed while it was queued, so it never ran. The check before
            # the next launch finds that change, and opens the gate again.
            return "launch"
        if ended.ending not in _ENDINGS_TO_RETRY or len(attempts) >= settings.attempts:
            return "finish"
        seconds_since = (clock.now() - ended.at).total_seconds()
        if seconds_since < settings.retry_seconds:
            return "wait"
        return "launch"

    def _finish(self, job: VariantJob) -> None:
        launching.finish_variant(self._verification, job, self._attempts[job.id])
        self._unfinished.remove(job)

    def _hours_used(self) -> float:
        """The GPU-hours of the variants that the approval covers."""
        covered: list[Run] = []
        for job_id in self._grant.variants:
            covered += self._attempts.get(job_id, [])
        return gpus.hours_used(covered)

    def _pause_at_cap(self, used: float) -> str:
        """Suspend what can be suspended, and say how things really stand."""
        local_ids: list[str] = []
        running_on: list[Run] = []
        for run in self._live_runs():
            if run.record.backend == "local":
                runs.set_paused(run, True)
                local_ids.append(run.id)
            elif run.started:
                # A cluster charges for a job that has started, suspended or not.
                running_on.append(run)
            else:
                runs.set_paused(run, True)
        running_on += runs.wait_until_paused(self._verification.workspace, local_ids)

        the_cap = f"the GPU-hour cap, after {number(used, 3)} GPU-hours"
        if not running_on:
            return f"Paused at {the_cap}."
        still_running = count(len(running_on), "run")
        return f"Reached {the_cap}, with {still_running} that could not be suspended."

    def _free_slot(self) -> list[str] | None:
        """A slot that no live run is using. An empty slot is a free one too."""
        live = self._live_runs()
        if len(live) >= len(self._slots):
            return None
        taken: set[str] = set()
        for run in live:
            taken.update(run.record.env.get("CUDA_VISIBLE_DEVICES", "").split(","))
        for slot in self._slots:
            if taken.isdisjoint(slot):
                return slot
        return None

    def _launch(self, job: VariantJob, slot: list[str]) -> None:
        attempts = self._attempts[job.id]
        run = launching.start_variant(self._verification, job, len(attempts) + 1, slot)
        # Afterwards, since a kill in between leaves a run that the next engine notes.
        deploy_gate.note_launch(self._verification, self._grant, run)
        attempts.append(run)
        self._verification.inform(f"[verify] launched {job.id} as run {run.id}")
