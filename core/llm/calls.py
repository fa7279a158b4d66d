"""Asking a vendor a question, with retries, within an approved cap.

Each attempt reserves its worst-case cost before it is sent, and settles the real cost
afterwards. So not even calls in parallel, or a crash, can take the spend past the cap.
"""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt

from ..base.errors import BadInput, Refused
from ..base.files.records import describe_error
from ..base.text import one_line
from ..spend.account import Account
from .models import (
    CallFailed,
    Prompt,
    PromptRefused,
    Reply,
    RequestRevised,
    ServiceUnfit,
)
from .responses import LONGEST_PAUSE_SECONDS
from .vendors import Vendor

T = TypeVar("T")

# Without a limit, a great many attempts would overflow a float.
_MOST_DOUBLINGS = 20
_LONGEST_QUOTE = 200


def _require_limit_is_kept(vendor: Vendor) -> None:
    if vendor.overruns:
        message = (
            f"{vendor.model} wrote {vendor.overruns[0]:,.0f} tokens under a limit of "
            f"{vendor.max_tokens:,}, so no cap can be kept; set token_limit_field to "
            "the name that its server honours, or raise max_tokens"
        )
        raise ServiceUnfit(message, retry=False, billed=False)


def _send_and_pay(
    account: Account | None, vendor: Vendor, prompt: Prompt, target: str
) -> Reply:
    if vendor.is_free:
        return vendor.send(prompt)
    assert account is not None, "a paid call needs an approval"
    _require_limit_is_kept(vendor)
    reservation = account.reserve(target, vendor.worst_case(prompt))
    # Wherever the real cost is unknown, the worst case is booked.
    try:
        reply = vendor.send(prompt)
    except CallFailed as failure:
        account.settle(reservation, reservation.usd if failure.billed else 0)
        raise
    if reply.tokens is None:
        account.settle(reservation, reservation.usd)
        return reply
    tokens_in, tokens_out = reply.tokens
    cost = vendor.cost(tokens_in, tokens_out)
    if cost > reservation.usd and tokens_out > vendor.max_tokens:
        # This answer is paid for, and is kept. It is the next call that is not made.
        vendor.overruns.append(tokens_out)
    account.settle(reservation, cost)
    return reply


def _failure_of(vendor: Vendor, reply: Reply) -> CallFailed:
    """The error for a reply with a fault. The same prompt would only meet it again."""
    if reply.fault == "refused":
        words = one_line(reply.text, _LONGEST_QUOTE)
        message = f"{vendor.model} refused"
        return PromptRefused(f"{message}: {words}" if words else message, billed=True)
    message = f"{vendor.model} ran out of max_tokens ({vendor.max_tokens:,})"
    if reply.fault == "still thinking":
        message += " by thinking; raise max_tokens, or set a lower effort"
    else:
        message += "; raise it, or set a lower effort if this model thinks"
    return CallFailed(message, retry=False, billed=True)


def _parse_reply(vendor: Vendor, reply: Reply, parse: Callable[[str], T]) -> T:
    if reply.fault:
        raise _failure_of(vendor, reply)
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


def call_for_reply(
    account: Account | None,
    vendor: Vendor,
    prompt: Prompt,
    parse: Callable[[str], T],
    target: str,
    stopped: threading.Event | None = None,
) -> tuple[T, Reply]:
    """Send a prompt. Return the parsed answer and its reply, or raise CallFailed.

    `account` pays, and may be None only if the vendor is free. `parse` raises
    ValueError for an answer that does not fit. `target` names the row in the cost
    ledger. Once `stopped` is set, the next attempt raises Refused instead.
    """
    stopped = stopped or threading.Event()

    def attempt() -> tuple[T, Reply]:
        # A revised request uses up no attempt. There are only a few revisions to make.
        while not stopped.is_set():
            with suppress(RequestRevised):
                reply = _send_and_pay(account, vendor, prompt, target)
                return _parse_reply(vendor, reply, parse), reply
        raise Refused("stopped")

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


def call(
    account: Account | None,
    vendor: Vendor,
    prompt: Prompt,
    parse: Callable[[str], T],
    target: str,
    stopped: threading.Event | None = None,
) -> T:
    """As `call_for_reply`, for a caller that needs only the parsed answer."""
    answer, _reply = call_for_reply(account, vendor, prompt, parse, target, stopped)
    return answer
