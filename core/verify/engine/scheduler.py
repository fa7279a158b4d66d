"""Running approved variants to their end, within the GPUs and the GPU-hour cap."""

from collections.abc import Sequence
from typing import Literal

from ...base import clock
from ...base.text import count, number
from ...runs import actions as runs
from ...runs.models import Run
from ..records import LaunchGrant
from . import deploy_gate, finishing, gpus, launching, outputs
from .variant_jobs import VariantJob, VariantTask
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
        self._slots = gpus.slots(verification, unfinished)
        self._tasks = [task for job in all_jobs for task in job.tasks]
        # By task id. Finished variants are here too, since they count towards the cap.
        self._attempts = {
            task.id: task.attempts(verification.workspace) for task in self._tasks
        }

    def run_until_blocked(self) -> str:
        """Work until every variant has ended, or the grant no longer serves.

        Returns why the operator must be asked again, which is empty in the first case.
        """
        self._pick_up_earlier_runs()
        while True:
            self._poll()
            steps = {task.id: self._next_step(task) for task in self._open_tasks()}
            self._finish({name for name, step in steps.items() if step == "finish"})
            if not self._unfinished:
                return ""

            used = self._hours_used()
            if self._grant.hours is not None and used >= self._grant.hours:
                return self._pause_at_cap(used)

            due = [task for task in self._open_tasks() if steps[task.id] == "launch"]
            obstacle = self._launch_what_fits(due)
            if obstacle:
                return obstacle
            runs.sleep_between_polls(self._live_runs())

    def _open_tasks(self) -> list[VariantTask]:
        return [task for job in self._unfinished for task in job.tasks]

    def _launch_what_fits(self, due: Sequence[VariantTask]) -> str:
        """Launch as many as there is room for. Returns any obstacle in the grant."""
        for task in due:
            slot = self._free_slot()
            if slot is None:
                break
            if self._would_clash(task):
                continue
            obstacle = self._obstacle_to_launch(task)
            if obstacle:
                return obstacle
            self._launch(task, slot)
        return ""

    def _would_clash(self, task: VariantTask) -> bool:
        """Whether a live run writes its results to the place where this one would."""
        place = outputs.shared_place(self._verification, task)
        if not place:
            return False
        live = self._live_runs()
        return any(
            outputs.shared_place(self._verification, other) == place
            for other in self._tasks
            if any(run in live for run in self._attempts[other.id])
        )

    def _obstacle_to_launch(self, task: VariantTask) -> str:
        """Why the grant does not serve for a task's next attempt. Empty if it does."""
        changed = deploy_gate.changed_input(self._verification, self._grant, task.job)
        if changed:
            return f"{changed} changed after the last approval."
        run_id = task.run_id(len(self._attempts[task.id]) + 1)
        if deploy_gate.was_launched(self._verification, self._grant, run_id):
            return f"{task.id} ran under the last approval, but its run is not here."
        return ""

    def _pick_up_earlier_runs(self) -> None:
        for task in self._open_tasks():
            attempts = self._attempts[task.id]
            if not attempts:
                continue
            run = launching.reattach(self._verification, attempts[-1])
            deploy_gate.note_launch(self._verification, self._grant, run)
            attempts[-1] = run
            runs.set_paused(run, False)  # in case the last approval's cap paused it
            self._verification.inform(f"[resume] picked up {task.id} as run {run.id}")

    def _live_runs(self) -> list[Run]:
        latest = [attempts[-1] for attempts in self._attempts.values() if attempts]
        return [run for run in latest if not run.exit]

    def _poll(self) -> None:
        live_ids = [run.id for run in self._live_runs()]
        polled = runs.poll(self._verification.workspace, live_ids)
        by_id = {run.id: run for run in polled}
        for task_id, attempts in self._attempts.items():
            self._attempts[task_id] = [by_id.get(run.id, run) for run in attempts]

    def _next_step(self, task: VariantTask) -> Literal["launch", "wait", "finish"]:
        settings = self._verification.settings
        attempts = self._attempts[task.id]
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

    def _finish(self, ended_ids: set[str]) -> None:
        """Read the results of the tasks that have ended, and finish their jobs."""
        for task in self._open_tasks():
            if task.id in ended_ids:
                # At once, since the next launch may write to the same place.
                outputs.collect(self._verification, task, self._attempts[task.id][-1])
        for job in list(self._unfinished):
            if all(task.id in ended_ids for task in job.tasks):
                by_task = [self._attempts[task.id] for task in job.tasks]
                finishing.finish_job(self._verification, job, by_task)
                self._unfinished.remove(job)

    def _hours_used(self) -> float:
        """The GPU-hours of the variants that the approval covers."""
        covered: list[Run] = []
        for task in self._tasks:
            if task.job.id in self._grant.variants:
                covered += self._attempts[task.id]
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

    def _launch(self, task: VariantTask, slot: list[str]) -> None:
        attempts = self._attempts[task.id]
        run = launching.start_variant(self._verification, task, len(attempts) + 1, slot)
        # Afterwards, since a kill in between leaves a run that the next engine notes.
        deploy_gate.note_launch(self._verification, self._grant, run)
        attempts.append(run)
        self._verification.inform(f"[verify] launched {task.id} as run {run.id}")
