"""A question to a vendor: reserved, sent, settled, parsed, and tried again within bounds."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from ..base.errors import BadInput, FileError, Refused
from ..base.files.read import parse_object
from ..base.files.records import explain
from ..base.values import Object
from ..spend.account import Account
from .models import CallFailed, Prompt, Reply
from .vendors import Vendor

T = TypeVar("T")


def json_in(text: str) -> Object:
    """The object in a reply, which models like to wrap in a code fence or a sentence."""
    try:
        return parse_object(
            text[max(0, text.find("{")) : text.rfind("}") + 1 or None],
            Path("the answer"),
        )
    except FileError as error:
        raise ValueError(f"it {error.message.partition(';')[0]}") from error


def _paid(
    account: Account | None, vendor: Vendor, prompt: Prompt, target: str
) -> Reply:
    if vendor.is_free:
        return vendor.send(prompt)
    assert account is not None, "a paid call needs an approval"
    reservation = account.reserve(target, vendor.worst_case(prompt))
    try:
        reply = vendor.send(prompt)
    except CallFailed as failure:
        account.settle(reservation, reservation.usd if failure.billed else 0)
        raise
    account.settle(
        reservation, vendor.cost(*reply.tokens) if reply.tokens else reservation.usd
    )
    return reply


def call(
    account: Account | None,
    vendor: Vendor,
    prompt: Prompt,
    parse: Callable[[str], T],
    target: str,
    stopped: threading.Event | None = None,
) -> T:
    """`parse` raises ValueError for an answer that does not fit. `target` names the row in the ledger."""
    stopped = stopped or threading.Event()

    def attempt() -> T:
        if stopped.is_set():
            raise Refused("stopped")
        reply = _paid(account, vendor, prompt, target)
        if reply.fault:
            raise CallFailed(f"{vendor.model} {reply.fault}", retry=False, billed=True)
        try:
            return parse(reply.text)
        except (ValueError, BadInput) as error:
            why = explain(error)
            raise CallFailed(
                f"the answer of {vendor.model} is unusable: {why}",
                retry=True,
                billed=True,
            ) from error

    def pause(state: RetryCallState) -> float:
        failure = state.outcome.exception() if state.outcome else None
        backoff = min(
            60, vendor.endpoint.retry_seconds * 2 ** min(20, state.attempt_number - 1)
        )
        return max(backoff, failure.pause if isinstance(failure, CallFailed) else 0)

    def sleep(seconds: float) -> None:
        stopped.wait(seconds)

    return Retrying(
        sleep=sleep,
        stop=stop_after_attempt(vendor.endpoint.attempts),
        wait=pause,
        retry=retry_if_exception(
            lambda error: isinstance(error, CallFailed) and error.retry
        ),
        reraise=True,
    )(attempt)
