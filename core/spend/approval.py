"""The `spend` checkpoint: its plan, its answer, and getting an account from it.

A job here is a name for one piece of paid work, which is the same each time that work
is tried. By it, work that was interrupted finds its approval again.
"""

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
from .account import Account
from .bookkeeper import Bookkeeper

# `checkpoints.actions.ask`, with all but its `make_question` and `collector_id` given.
Ask = Callable[[Callable[[], Question], str], Checkpoint]


class SpendItem(Model):
    """One scorer or model in a plan. None is for what cannot be known beforehand."""

    name: str
    model: str
    price: Price
    rows: int | None = None
    # How many of the rows have an answer on disk already, and so cost nothing.
    cached: int | None = None
    calls: int | None = None
    # These two are in US dollars, for all the calls.
    estimate: float | None = None
    worst_case: float | None = None
    # A rehearsal, which reaches no vendor.
    stand_in: bool = False


class SpendPlan(Record):
    """What a spend checkpoint asks to pay for."""

    items: list[SpendItem] = Field(min_length=1)
    # The cap that is proposed, in US dollars.
    cap: float = Field(gt=0)


class SpendAnswer(Model):
    """The operator's answer, which may give a cap in place of the proposed one."""

    # A misspelt "cap" must not approve the proposed one.
    model_config = ConfigDict(extra="forbid")

    cap: float | None = Field(default=None, gt=0, strict=True)


def approved_cap(plan: SpendPlan, answer: Any) -> float:
    """The cap in the answer, or else the plan's. Raises BadInput for a bad answer."""
    if answer is None:
        return plan.cap
    return validate(SpendAnswer, answer, Path("the answer")).cap or plan.cap


def price_of(workspace: Workspace, model: str) -> Price:
    """A model's price from gatedeck.toml. Without one, no cap could be enforced."""
    price = workspace.config().spend.known_price(model)
    if price is None:
        raise BadInput(
            f'the price of {model} is unknown; add [spend.prices."{model}"] to '
            "gatedeck.toml with input and output in dollars per million tokens, "
            "or call in dollars (0 for a free server)"
        )
    return price


def _account_for(workspace: Workspace, checkpoint: Checkpoint) -> Account:
    folder = read.folder_of(workspace, checkpoint.id)
    plan = validate(SpendPlan, checkpoint.request.plan, folder)
    return Account(workspace, checkpoint.id, approved_cap(plan, checkpoint.answer))


def stop(workspace: Workspace, actor: Actor, checkpoint_id: str) -> None:
    """End an approval: work under it sends nothing more, and none can start."""
    checkpoint = read.get(workspace, checkpoint_id)
    if checkpoint.request.kind != "spend" or not checkpoint.approved:
        raise BadInput(
            f"{checkpoint_id} is not an approved spend checkpoint; "
            "`gatedeck inbox` lists them"
        )
    actor.require_writable()
    Bookkeeper(workspace).close(checkpoint_id)
    if checkpoint.receipt is None:
        # This is refused if some work has just collected it, but that is stopped above.
        with suppress(Refused):
            actions.withdraw(workspace, actor, checkpoint_id)


def _collected_by(workspace: Workspace, job: str) -> list[Checkpoint]:
    """List the approvals that `job` has collected, each under a run id `job#N`."""
    collected: list[Checkpoint] = []
    source = Source(workspace.root)
    for checkpoint in read.load_all(workspace, source, of_all_work_trees=True):
        if checkpoint.is_foreign:
            continue
        if checkpoint.state == "used" and checkpoint.receipt:
            collector_id = checkpoint.receipt.run_id or ""
            if collector_id.startswith(f"{job}#"):
                collected.append(checkpoint)
    return collected


def open_account(workspace: Workspace, job: str) -> Account | None:
    """Return the account that an interrupted `job` has left open, if there is one."""
    closed = Bookkeeper(workspace).remember().journal.closed
    for checkpoint in _collected_by(workspace, job):
        if checkpoint.id not in closed:
            return _account_for(workspace, checkpoint)
    return None


def obtain_account(
    workspace: Workspace, job: str, make_question: Callable[[], Question], ask: Ask
) -> Account:
    """Return the open account of `job`, or else ask the operator for a new one.

    `job` must change whenever the work does, or new work would use an old approval.
    """
    account = open_account(workspace, job)
    if account:
        return account
    # A run id that was used before would get its old, closed approval again.
    attempt = len(_collected_by(workspace, job)) + 1
    checkpoint = ask(make_question, f"{job}#{attempt}")
    if not checkpoint.approved:
        raise Refused(checkpoint.rejection)
    return _account_for(workspace, checkpoint)
