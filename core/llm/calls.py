"""Asking a vendor a question, with retries, within an approved cap.

Each attempt reserves its worst-case cost before it is sent, and settles the real cost
afterwards. So not even calls in parallel, or a crash, can take the spend past the cap.
"""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from ..base.errors import BadInput, ReadError, Refused
from ..base.files.read import parse_object
from ..base.files.records import describe_error
from ..base.values import Object
from ..spend.account import Account
from .models import CallFailed, Prompt, Reply
from .vendors import LONGEST_PAUSE_SECONDS, Vendor

T = TypeVar("T")

# Without a limit, a great many attempts would overflow a float.
_MOST_DOUBLINGS = 20


def json_in(text: str) -> Object:
    """Parse the JSON object in a model's reply, or raise ValueError.

    Models like to wrap it in a code fence or a sentence, so that is cut off first.
    """
    start = text.index("{") if "{" in text else 0
    end = text.rindex("}") + 1 if "}" in text else len(text)
    try:
        return parse_object(text[start:end], Path("the answer"))
    except ReadError as error:
        # The cure is left out, since it is advice on repairing a file.
        raise ValueError(f"it {error.cause}") from error


def _send_and_pay(
    account: Account | None, vendor: Vendor, prompt: Prompt, target: str
) -> Reply:
    if vendor.is_free:
        return vendor.send(prompt)
    assert account is not None, "a paid call needs an approval"
    reservation = account.reserve(target, vendor.worst_case(prompt))
    # Wherever the real cost is unknown, the worst case is booked.
    try:
        reply = vendor.send(prompt)
    except CallFailed as failure:
        account.settle(reservation, reservation.usd if failure.billed else 0)
        raise
    if reply.tokens:
        account.settle(reservation, vendor.cost(*reply.tokens))
    else:
        account.settle(reservation, reservation.usd)
    return reply


def _parse_reply(vendor: Vendor, reply: Reply, parse: Callable[[str], T]) -> T:
    if reply.fault:
        # The same prompt would only be refused, or cut short, again.
        raise CallFailed(f"{vendor.model} {reply.fault}", retry=False, billed=True)
    try:
        return parse(reply.text)
    except (ValueError, BadInput) as error:
        message = f"the answer of {vendor.model} is unusable: {describe_error(error)}"
        raise CallFailed(message, retry=True, billed=True) from error


def _is_worth_retrying(error: BaseException) -> bool:
    return isinstance(error, CallFailed) and error.retry


def _seconds_before_retry(first_pause: float, state: RetryCallState) -> float:
    """An exponential back-off, or the pause that the vendor asked for if longer."""
    doublings = min(_MOST_DOUBLINGS, state.attempt_number - 1)
    backoff = min(LONGEST_PAUSE_SECONDS, first_pause * 2**doublings)
    failure = state.outcome.exception() if state.outcome else None
    if isinstance(failure, CallFailed):
        return max(backoff, failure.pause)
    return backoff


def call(
    account: Account | None,
    vendor: Vendor,
    prompt: Prompt,
    parse: Callable[[str], T],
    target: str,
    stopped: threading.Event | None = None,
) -> T:
    """Send a prompt and return the parsed answer, or raise the last CallFailed.

    `account` pays, and may be None only if the vendor is free. `parse` raises
    ValueError for an answer that does not fit. `target` names the row in the cost
    ledger. Once `stopped` is set, the next attempt raises Refused instead.
    """
    stopped = stopped or threading.Event()

    def attempt() -> T:
        if stopped.is_set():
            raise Refused("stopped")
        reply = _send_and_pay(account, vendor, prompt, target)
        return _parse_reply(vendor, reply, parse)

    def sleep_unless_stopped(seconds: float) -> None:
        stopped.wait(seconds)

    endpoint = vendor.endpoint
    retrying = Retrying(
        sleep=sleep_unless_stopped,
        stop=stop_after_attempt(endpoint.attempts),
        wait=lambda state: _seconds_before_retry(endpoint.retry_seconds, state),
        retry=retry_if_exception(_is_worth_retrying),
        reraise=True,
    )
    return retrying(attempt)
