"""Pricing the texts that one judge is to score, and sending them a few at a time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import Unchecked
from ...base.family import GRACE_SECONDS
from ...base.values import Object
from ...llm.calls import call_for_reply
from ...llm.models import CallFailed, PromptRefused, PromptTooLong, ServiceUnfit
from ...spend.account import Account, CapReached
from ...spend.approval import SpendItem
from . import cache
from .judge import Judge
from .rows import Dataset

# A wrong key, no credit or no such model: every other row would fail too.
_FATAL_HTTP_STATUSES = (401, 402, 403, 404)
_MAX_FAILURES_IN_A_ROW = 20
_PROGRESS_SECONDS = 0.2
_DOLLAR_PLACES = 9


@dataclass
class JudgeWorkload:
    """The texts that one judge is to score, and how far it has got.

    All is keyed by text, so rows with the same text share one call.
    """

    root: Path
    judge: Judge
    dataset: Dataset
    scores: dict[str, float] = field(default_factory=dict[str, float])
    # These two hold the messages. A refusal is final, and a failure is for this run.
    refusals: dict[str, str] = field(default_factory=dict[str, str])
    failures: dict[str, str] = field(default_factory=dict[str, str])

    @property
    def waiting(self) -> list[str]:
        """The texts that are still to be sent."""
        outcomes = self.scores.keys() | self.refusals.keys() | self.failures.keys()
        return [text for text in self.dataset.texts if text not in outcomes]

    def load_cached(self) -> None:
        """Take the answers and the refusals that were paid for earlier."""
        for text in self.waiting:
            outcome = cache.lookup(self.root, self.judge, text)
            if isinstance(outcome, cache.CachedAnswer):
                self.scores[text] = outcome.predicted_proba_class1
            elif outcome:
                self.refusals[text] = outcome.reason

    def price(self) -> SpendItem:
        """Price the waiting texts by their real prompts. Call `load_cached` first."""
        judge = self.judge
        vendor = judge.vendor
        prompts = [judge.prompt(text) for text in self.waiting]
        observed = None
        if prompts and (vendor.price.input or vendor.price.output):
            observed = cache.observed_usage(self.root, judge)
        usage = observed.usage if observed else judge.assumed_usage
        estimate = sum(vendor.estimate(prompt, usage) for prompt in prompts)
        worst_case = sum(vendor.worst_case(prompt) for prompt in prompts)
        rows = self.dataset.rows.values()
        known = self.scores.keys() | self.refusals.keys()
        figures: Object = {
            "rows": len(rows),
            "cached": sum(row.text in known for row in rows),
            "calls": len(prompts),
            "estimate": round(float(estimate), _DOLLAR_PLACES),
            "worst_case": round(float(worst_case), _DOLLAR_PLACES),
            "observed_calls": observed.calls if observed else None,
        }
        if not prompts:
            figures["key_warning"] = None  # the key goes nowhere
        return vendor.spend_item(judge.name).model_copy(update=figures)


class _CallPool:
    """Threads that send a workload's waiting texts, until the first fatal error.

    They are daemons, unlike those of a ThreadPoolExecutor, so that an interrupt need
    not wait for a stalled request.
    """

    def __init__(self, workload: JudgeWorkload, account: Account | None) -> None:
        self._workload = workload
        self._account = account
        self._queue = deque(workload.waiting)
        self._stopped = threading.Event()
        self._errors: list[Exception] = []
        self._failures_in_a_row = 0

    def _score(self, text: str) -> None:
        workload = self._workload
        judge = workload.judge
        try:
            probability, reply = call_for_reply(
                self._account,
                judge.vendor,
                judge.prompt(text),
                judge.probability,
                judge.ledger_target,
                self._stopped,
            )
        except PromptRefused as refusal:
            cache.store_refusal(workload.root, judge, text, str(refusal))
            workload.refusals[text] = str(refusal)
        except PromptTooLong as failure:
            workload.failures[text] = str(failure)
        except CallFailed as failure:
            self._note_failure(text, failure)
            return
        else:
            cache.store(workload.root, judge, text, reply, probability)
            workload.scores[text] = probability
        # The service has dealt with this very text, so it is not down.
        self._failures_in_a_row = 0

    def _note_failure(self, text: str, failure: CallFailed) -> None:
        """Leave the text unscored, and give up if the others would fail too."""
        self._workload.failures[text] = str(failure)
        self._failures_in_a_row += 1
        if (
            isinstance(failure, ServiceUnfit)
            or failure.status in _FATAL_HTTP_STATUSES
            or self._failures_in_a_row >= _MAX_FAILURES_IN_A_ROW
        ):
            name = self._workload.judge.name
            message = f"{name} was given up: {failure}; mend that and run this again"
            raise Unchecked(message) from failure

    def _work(self) -> None:
        while not self._stopped.is_set():
            try:
                text = self._queue.popleft()
            except IndexError:
                return
            try:
                self._score(text)
            except Exception as error:  # noqa: BLE001 - `run` raises it again
                self._errors.append(error)
                self._stopped.set()

    def run(self, concurrency: int, report_progress: Callable[[], None]) -> None:
        threads = [
            threading.Thread(target=self._work, daemon=True)
            for _ in range(min(concurrency, len(self._queue)))
        ]
        try:
            for thread in threads:
                thread.start()
            for thread in threads:
                while thread.is_alive():
                    thread.join(_PROGRESS_SECONDS)
                    report_progress()
        finally:
            self._stopped.set()
            # The answers in flight are paid for, so try to keep them. But be done well
            # before whoever is stopping this process kills it.
            deadline = time.monotonic() + GRACE_SECONDS / 2
            for thread in threads:
                if thread.is_alive():
                    thread.join(max(0, deadline - time.monotonic()))
        if self._errors:
            raise self._errors[0]


def send(
    workload: JudgeWorkload, account: Account | None, advance: Callable[[float], None]
) -> None:
    """Send every waiting text. `advance` gets the share of the texts that is done."""
    total = len(workload.dataset.texts)

    def report_progress() -> None:
        done = len(workload.scores) + len(workload.refusals) + len(workload.failures)
        advance(done / total)

    concurrency = workload.judge.settings.concurrency
    try:
        _CallPool(workload, account).run(concurrency, report_progress)
    except CapReached:
        # The calls in flight had each reserved their worst case, and will have used
        # less. Going one at a time can still spend what they left over.
        _CallPool(workload, account).run(1, report_progress)
