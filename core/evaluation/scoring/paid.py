"""Pricing a judge's uncached rows, and sending them a few at a time."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import Unchecked
from ...base.process import GRACE_SECONDS
from ...llm.calls import call
from ...llm.vendors import CallFailed
from ...spend.account import Account, CapReached
from ...spend.approval import SpendItem
from . import cache
from .judge import ANSWER_TOKENS, Judge
from .rows import Dataset

_FOR_EVERY_ROW = (401, 402, 403, 404)  # a wrong key, no credit or no such model
_FAILURES_IN_A_ROW = 20


@dataclass
class Work:
    """One judge on one dataset. Both maps are keyed by text."""

    root: Path
    judge: Judge
    dataset: Dataset
    scores: dict[str, float] = field(default_factory=dict[str, float])
    failures: dict[str, str] = field(default_factory=dict[str, str])

    @property
    def waiting(self) -> list[str]:
        return [
            text
            for text in self.dataset.texts
            if text not in self.scores and text not in self.failures
        ]

    def price(self) -> SpendItem:
        """Look in the cache, and price the real text of the rest. Rows with the same text share a call."""
        found = (
            (text, cache.lookup(self.root, self.judge, text)) for text in self.waiting
        )
        self.scores |= {text: score for text, score in found if score is not None}
        vendor, prompts = (
            self.judge.vendor,
            [self.judge.prompt(text) for text in self.waiting],
        )
        return SpendItem(
            name=self.judge.name,
            model=vendor.model,
            price=vendor.price,
            rows=len(self.dataset.rows),
            cached=sum(row.text in self.scores for row in self.dataset.rows.values()),
            calls=len(prompts),
            estimate=round(
                sum(vendor.estimate(prompt, ANSWER_TOKENS) for prompt in prompts), 9
            ),
            worst_case=round(sum(vendor.worst_case(prompt) for prompt in prompts), 9),
            stand_in=vendor.local is not None,
        )


class _Crew:
    """Daemon threads, so that an interrupt need not wait for a stalled request."""

    def __init__(self, work: Work, account: Account | None) -> None:
        self._work, self._account = work, account
        self._queue = deque(work.waiting)
        self._stopped = threading.Event()
        self._errors: list[Exception] = []
        self._failures_in_a_row = 0

    def _score(self, text: str) -> None:
        work, judge = self._work, self._work.judge
        try:
            reply, probability = call(
                self._account,
                judge.vendor,
                judge.prompt(text),
                lambda reply: (reply, judge.probability(reply)),
                judge.target,
                self._stopped,
            )
        except CallFailed as failure:
            work.failures[text] = str(failure)
            self._failures_in_a_row += 1
            if (
                failure.status in _FOR_EVERY_ROW
                or self._failures_in_a_row >= _FAILURES_IN_A_ROW
            ):
                raise Unchecked(
                    f"{judge.name} was given up: {failure}; mend that and run this again"
                ) from failure
        else:
            cache.store(work.root, judge, text, reply, probability)
            work.scores[text], self._failures_in_a_row = probability, 0

    def _serve(self) -> None:
        while not self._stopped.is_set():
            try:
                text = self._queue.popleft()
            except IndexError:
                return
            try:
                self._score(text)
            except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
                self._errors.append(error)
                self._stopped.set()

    def run(self, workers: int, tick: Callable[[], None]) -> None:
        threads = [
            threading.Thread(target=self._serve, daemon=True)
            for _ in range(min(workers, len(self._queue)))
        ]
        try:
            for thread in threads:
                thread.start()
            while alive := [thread for thread in threads if thread.is_alive()]:
                alive[0].join(0.2)
                tick()
        finally:
            self._stopped.set()
            deadline = (
                time.monotonic() + GRACE_SECONDS / 2
            )  # answers in flight are paid for, so try to keep them
            for thread in filter(threading.Thread.is_alive, threads):
                thread.join(max(0, deadline - time.monotonic()))
        if self._errors:
            raise self._errors[0]


def send(work: Work, account: Account | None, advance: Callable[[float], None]) -> None:
    total = len(work.dataset.texts)

    def tick() -> None:
        advance((len(work.scores) + len(work.failures)) / total)

    try:
        _Crew(work, account).run(work.judge.settings.concurrency, tick)
    except CapReached:
        # Calls in flight held their worst case. One at a time, what they left over can still be used.
        _Crew(work, account).run(1, tick)
