"""Scoring with judges: get a cap approved, spend under it, and keep the books."""

import math
from collections.abc import Generator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from ...base.errors import Refused
from ...base.files.locks import hold
from ...base.files.read import sha256_of
from ...base.process import command_line
from ...base.progress import Inform, OnProgress
from ...base.text import count, dollars
from ...base.values import digest
from ...checkpoints import actions as checkpoints
from ...checkpoints.models import Question
from ...config.load import CONFIG_NAME
from ...spend import approval
from ...spend.account import Account, CapReached
from ...spend.approval import SpendItem, SpendPlan
from ...workspace.actor import Actor
from ...workspace.roots import Workspace
from ..models import ScoredBy, ScoringRecord
from .models import ScoreRequest, ScorerOutcome
from .rows import Dataset, outcome_of, write_predictions
from .workload import JudgeWorkload, send

_CAP_OVER_ESTIMATE = 1.5


class InputsChanged(Exception):
    """The input or the config is no longer what was priced, so start again."""


def proposed_cap(items: Sequence[SpendItem]) -> float:
    """Suggest a cap in whole cents: the estimate and a margin, up to the worst case."""
    estimate = sum(item.estimate or 0 for item in items)
    worst_case = sum(item.worst_case or 0 for item in items)
    # Even the last call must be able to reserve its worst case.
    one_call = max((item.worst_case or 0) / (item.calls or 1) for item in items)
    cap = min(worst_case, _CAP_OVER_ESTIMATE * estimate + one_call)
    # Rounded first, so that floating-point noise does not add a cent.
    cents = math.ceil(round(100 * cap, 6))
    return max(1, cents) / 100


class PaidScoring:
    """The judges of one request, which share one approval and its cap."""

    def __init__(
        self,
        workspace: Workspace,
        request: ScoreRequest,
        dataset: Dataset,
        workloads: Sequence[JudgeWorkload],
    ) -> None:
        self._workspace = workspace
        self._request = request
        self._dataset = dataset
        self._workloads = workloads
        self._names = [workload.judge.name for workload in workloads]

    def run(
        self, actor: Actor, progress: OnProgress, inform: Inform
    ) -> list[ScorerOutcome]:
        """Score what is not cached, and write a prediction file for each judge."""
        with self._lock_judges():
            items: list[SpendItem] = []
            for workload in self._workloads:
                workload.load_cached()
                items.append(workload.price())
            # A missing key should show before the operator is asked for money.
            for workload in self._workloads:
                if workload.waiting:
                    workload.judge.vendor.require_ready()
            account = self._account(actor, items, inform)
            return self._spend(account, items, progress)

    @contextmanager
    def _lock_judges(self) -> Generator[None]:
        """Keep other processes off these judges, or a row would be paid for twice."""
        with ExitStack() as locks:
            for name in self._names:
                path = self._workspace.private("judges", digest(name)[:16])
                lock = locks.enter_context(hold(path, wait=False))
                if lock is None:
                    raise Refused(
                        f"another `gatedeck eval score` is using {name}; wait for it, "
                        "or stop it"
                    )
            yield

    def _job_id(self) -> str:
        """Name the work, so that an approval is not used for any other.

        Stored approvals hold this digest, so what goes into it must not change.
        """
        judges = [workload.judge for workload in self._workloads]
        identities = [
            (judge.name, judge.vendor.model, judge.vendor.price, judge.prompt_version)
            for judge in judges
        ]
        servers = [judge.settings.base_url for judge in judges]
        return f"score-{digest([self._dataset.sha256, identities, servers])[:12]}"

    def _resume_arguments(self) -> list[str]:
        return self._request.arguments(self._workspace, self._names)

    def _account(
        self, actor: Actor, items: list[SpendItem], inform: Inform
    ) -> Account | None:
        """Find the account to spend from, asking for a cap if there is any cost."""
        if not any(item.worst_case for item in items):
            # A free server needs no approval, but it gets the key all the same.
            for item in items:
                if item.key_warning:
                    inform(f"warning: {item.key_warning}")
            # An earlier run may have been killed after its last answer, and left its
            # account to be posted and closed.
            return approval.open_account(self._workspace, self._job_id())
        account = self._obtain_approval(actor, items, inform)
        inform(
            f"spending under {account.approval}: {dollars(account.spent())} of a cap "
            f"of {dollars(account.cap)} so far"
        )
        return account

    def _obtain_approval(
        self, actor: Actor, items: list[SpendItem], inform: Inform
    ) -> Account:
        workspace = self._workspace
        dataset = self._dataset
        config = workspace.config()

        def question() -> Question:
            # This is called again if a bound file changes during the wait.
            if workspace.config() != config:
                raise InputsChanged
            if sha256_of(dataset.path) != dataset.sha256:
                raise InputsChanged
            rows = count(len(dataset.rows), "row")
            judges = ", ".join(self._names)
            plan = SpendPlan(items=items, cap=proposed_cap(items))
            return Question(
                kind="spend",
                title=f"Score {rows} of {dataset.path.name} with {judges}",
                plan=plan.model_dump(mode="json"),
                bind=[workspace.relative(dataset.path), CONFIG_NAME],
                resume=self._resume_arguments(),
            )

        timeout = None if self._request.wait else 0
        ask = partial(checkpoints.ask, workspace, actor, timeout=timeout, inform=inform)
        return approval.obtain_account(workspace, self._job_id(), question, ask)

    def _spend(
        self, account: Account | None, items: list[SpendItem], progress: OnProgress
    ) -> list[ScorerOutcome]:
        estimates = {
            workload.judge.ledger_target: item.estimate or 0
            for workload, item in zip(self._workloads, items, strict=True)
        }
        results: list[ScorerOutcome] = []
        try:
            for workload in self._workloads:
                send(workload, account, partial(progress, workload.judge.name))
                results.append(self._write(workload))
        except CapReached as reached:
            assert account is not None
            waiting = sum(len(workload.waiting) for workload in self._workloads)
            rest = f"the other {count(waiting, 'call')}"
            command = command_line(self._resume_arguments())
            note = f"To ask for {rest}, score it again (p on Evaluation): {command}"
            account.close(estimates, note)
            raise Refused(
                f"{reached}. The answers so far are cached; run this again to ask for "
                f"{rest}"
            ) from None
        finally:
            if account:
                account.post(estimates)
        # Not in `finally`: an interrupted run goes on under the same approval.
        if account:
            account.stop()
        return results

    def _write(self, workload: JudgeWorkload) -> ScorerOutcome:
        """Write the predictions of one judge, with the rows that it left out."""
        judge = workload.judge
        dataset = self._dataset
        record = ScoringRecord(
            scored_by=ScoredBy(rung=judge.name, model=judge.vendor.model),
            left_out=dataset.left_out(workload.scores, workload.refusals),
        )
        path = None
        # A file of attacks that were all refused must count against the judge too.
        if workload.scores or workload.refusals:
            contamination = judge.settings.contamination_state or "vendor_black_box"
            path = write_predictions(
                self._workspace, dataset, record, workload.scores, contamination
            )
        # A failure comes first, since that is what the operator can mend.
        reasons = [*workload.failures.values(), *workload.refusals.values(), ""]
        return outcome_of(dataset, record, path, failure=reasons[0])
