"""What the responses of all services share: JSON, counts of tokens, and errors."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from http import HTTPStatus

from ..base.masking import REDACTED
from ..base.values import Object, as_number, as_object, as_text, dig
from .models import CallFailed, PromptRefused, PromptTooLong

LONGEST_PAUSE_SECONDS = 60

_TEMPORARY_CLIENT_ERRORS = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_MANY_REQUESTS,
)
# Each kind of server has its own place for the reason, and for a code.
_REASON_PATHS = ("error.message", "message", "detail", "error")
_CODE_PATHS = (
    "error.code",
    "error.type",
    "error.innererror.code",
    "error.inner_error.code",
    "code",
)

_FILTER_STATUSES = (
    HTTPStatus.OK,
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.FORBIDDEN,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.UNAVAILABLE_FOR_LEGAL_REASONS,
)
_FILTER_CODES = {
    "content_filter",
    "content_policy_violation",
    "responsibleaipolicyviolation",
    "invalid_prompt",
    "bio_policy",
    "cyber_policy",
    "moderation_blocked",
    "data_inspection_failed",
}
# Anthropic and most gateways give no code. A bare "policy" would not do, since an
# account that is closed for breaking one is no fault of this prompt.
_FILTER_WORDS = re.compile(
    r"content (management|filtering) policy|ContentPolicyViolation|safety system"
    r"|(prompt|input|content|request) (was|has been) flagged|content exists risk"
    r"|limited access to this content|(blocked|filtered) by .{0,20}content filter",
    re.IGNORECASE,
)
_TOO_LONG_WORDS = re.compile(
    r"context[ _](length|size|window)|prompt is too long", re.IGNORECASE
)


def parse_body(data: bytes) -> Object:
    """A response's JSON, read without trusting that it has the documented shape."""
    try:
        return as_object(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise CallFailed("the response is not JSON", retry=True, billed=True) from error


def token_counts(
    body: Object, input_field: str, output_field: str, cache_fields: Sequence[str] = ()
) -> tuple[float, float] | None:
    """The input and output tokens in a response's `usage`, if they are believable.

    `cache_fields` are optional counts that add to the input.
    """

    def usage(field: str) -> float | None:
        return as_number(dig(body, f"usage.{field}"))

    tokens_in = usage(input_field)
    tokens_out = usage(output_field)
    if tokens_in is None or tokens_out is None:
        return None
    cached = [usage(field) or 0 for field in cache_fields]
    if min(tokens_in, tokens_out, *cached) < 0:
        return None
    return sum([tokens_in, *cached]), tokens_out


@dataclass(frozen=True)
class ServerError:
    """An error response, in the server's own words."""

    status: int
    reason: str
    codes: frozenset[str]
    # The field of the request that it blames, if it names one.
    field: str
    # The seconds that it asks us to wait.
    pause: float

    @property
    def message(self) -> str:
        return f"HTTP {self.status}: {self.reason or 'no reason was given'}"

    @property
    def is_from_filter(self) -> bool:
        """Whether a content filter rejected this one prompt."""
        if self.status not in _FILTER_STATUSES:
            return False
        return bool(self.codes & _FILTER_CODES or _FILTER_WORDS.search(self.reason))

    @property
    def _is_about_length(self) -> bool:
        if self.status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE:
            return True
        words = " ".join([self.reason, *self.codes])
        is_bad_request = self.status == HTTPStatus.BAD_REQUEST
        return is_bad_request and bool(_TOO_LONG_WORDS.search(words))

    def as_failure(self) -> CallFailed:
        status = self.status
        # With OK, a gateway passes on an error that came after the work had begun.
        was_begun = (
            status == HTTPStatus.OK or status >= HTTPStatus.INTERNAL_SERVER_ERROR
        )
        if self.is_from_filter:
            message = f"a content filter refused it ({self.message})"
            return PromptRefused(message, billed=was_begun, status=status)
        if self._is_about_length:
            return PromptTooLong(self.message, retry=False, billed=False, status=status)
        # OpenAI reports an empty account as a 429 too, but waiting does not help.
        if "insufficient_quota" in " ".join([self.reason, *self.codes]):
            status = HTTPStatus.PAYMENT_REQUIRED.value
        return CallFailed(
            self.message,
            retry=was_begun or status in _TEMPORARY_CLIENT_ERRORS,
            billed=was_begun,
            status=status,
            pause=self.pause,
        )


def read_error(
    status: int, data: bytes, retry_after: str | None, key: str
) -> ServerError:
    """Read an error response. Servers like to quote `key` in it, so that is masked."""
    try:
        body = parse_body(data)
    except CallFailed:
        body = {}  # a proxy's page, whose text is the reason
    reasons = [as_text(dig(body, path)) for path in _REASON_PATHS]
    reason = next(filter(None, reasons), data.decode(errors="replace").strip())
    if key:
        reason = re.sub(rf"(?<!\w){re.escape(key)}(?!\w)", REDACTED, reason)
    requested_pause = max(0, as_number(retry_after) or 0)
    return ServerError(
        status=status,
        reason=reason,
        codes=frozenset(as_text(dig(body, path)).lower() for path in _CODE_PATHS),
        field=as_text(dig(body, "error.param")),
        pause=min(LONGEST_PAUSE_SECONDS, requested_pause),
    )
