"""The `spend` checkpoint: its plan, its answer, and getting an account from it."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field

from ..base.errors import BadInput, Refused
from ..base.files.records import Model, Record, validate
from ..base.files.source import Source
from ..checkpoints import actions, read
from ..checkpoints.models import Checkpoint, Question
from ..config.spend import Price
from ..workspace.actor import Actor
from ..workspace.roots import Workspace
from .account import Account, Bookkeeper

Ask = Callable[[Callable[[], Question], str], Checkpoint]


class SpendItem(Model):
    """One scorer or model. None is for what cannot be known beforehand."""

    name: str
    model: str
    price: Price
    rows: int | None = None
    cached: int | None = None
    calls: int | None = None
    estimate: float | None = None
    worst_case: float | None = None
    stand_in: bool = False


class SpendPlan(Record):
    """`cap` is the proposal. The answer, `{"cap": dollars}`, may change it."""

    items: list[SpendItem] = Field(min_length=1)
    cap: float = Field(gt=0)


class SpendAnswer(Model):
    model_config = ConfigDict(
        extra="forbid"
    )  # a misspelt cap must not approve the proposed one

    cap: float | None = Field(default=None, gt=0, strict=True)


def approved_cap(plan: SpendPlan, answer: Any) -> float:
    return (
        validate(SpendAnswer, {} if answer is None else answer, Path("the answer")).cap
        or plan.cap
    )


def price_of(workspace: Workspace, model: str) -> Price:
    price = workspace.config().spend.prices.get(model)
    if price is None or not (
        price.model_fields_set >= {"input", "output"}
        or price.model_fields_set == {"call"}
    ):
        raise BadInput(
            f'the price of {model} is unknown; add [spend.prices."{model}"] to gatedeck.toml with input and output '
            "in dollars per million tokens, or call in dollars (0 for a free server)"
        )
    return price


def _account(workspace: Workspace, checkpoint: Checkpoint) -> Account:
    plan = validate(
        SpendPlan, checkpoint.request.plan, read.folder_of(workspace, checkpoint.id)
    )
    return Account(workspace, checkpoint.id, approved_cap(plan, checkpoint.answer))


def stop(workspace: Workspace, actor: Actor, checkpoint_id: str) -> None:
    checkpoint = read.get(workspace, checkpoint_id)
    if checkpoint.request.kind != "spend" or not checkpoint.approved:
        raise BadInput(
            f"{checkpoint_id} is not an approved spend checkpoint; `gatedeck inbox` lists them"
        )
    actor.require_writable()
    _account(workspace, checkpoint).stop()
    if checkpoint.state == "approved":
        with suppress(
            Refused
        ):  # collected in this very instant, and then stopped above
            actions.withdraw(workspace, actor, checkpoint_id)


def _collected(workspace: Workspace, job: str) -> list[Checkpoint]:
    return [
        checkpoint
        for checkpoint in read.load_all(workspace, Source(workspace.root))
        if checkpoint.state == "used"
        and checkpoint.receipt
        and (checkpoint.receipt.run_id or "").startswith(f"{job}#")
    ]


def open_account(workspace: Workspace, job: str) -> Account | None:
    """The approval that an interrupted `job` collected and did not finish with."""
    closed = Bookkeeper(workspace).read().journal.closed
    return next(
        (
            _account(workspace, c)
            for c in _collected(workspace, job)
            if c.id not in closed
        ),
        None,
    )


def obtain(
    workspace: Workspace, job: str, make_question: Callable[[], Question], ask: Ask
) -> Account:
    """`job` must change whenever the work that was approved does."""
    if account := open_account(workspace, job):
        return account
    checkpoint = ask(make_question, f"{job}#{len(_collected(workspace, job)) + 1}")
    if not checkpoint.approved:
        raise Refused(checkpoint.rejection)
    return _account(workspace, checkpoint)
