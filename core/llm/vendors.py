"""Sending one request to OpenAI, Anthropic or Lakera, and what that can cost."""

import importlib
import json
import os
import urllib.error
import urllib.request
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from http import HTTPStatus
from http.client import HTTPException
from typing import Any

from ..base.errors import BadInput
from ..base.values import Object, as_list, as_number, as_object, as_text, dig
from ..config.llm import Endpoint
from ..config.spend import Price
from .models import CallFailed, Prompt, Reply

LONGEST_PAUSE_SECONDS = 60

_KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "lakera": "LAKERA_API_KEY",
}
_LAKERA_URL = "https://api.lakera.ai/v2"
_MOST_LAKERA_BYTES = 2**20

_TYPICAL_BYTES_PER_TOKEN = 4
# Room for the tokens that a chat format puts around the messages.
_FRAMING_TOKENS = 64

_TEMPORARY_CLIENT_ERRORS = (
    HTTPStatus.REQUEST_TIMEOUT,
    HTTPStatus.CONFLICT,
    HTTPStatus.TOO_MANY_REQUESTS,
)
# Errors of the clients' HTTP library. They go by name, because it is optional too.
_NEVER_CONNECTED = ("ConnectError", "ConnectTimeout")

_REFUSED = "refused"
_CUT_SHORT = "ran out of max_tokens"
_FAULT_BY_ANTHROPIC_STOP_REASON = {"refusal": _REFUSED, "max_tokens": _CUT_SHORT}


@dataclass(frozen=True)
class Vendor:
    """One model at one service, with its price."""

    # "openai", "anthropic" or "lakera", unless `local` is given.
    kind: str
    model: str
    endpoint: Endpoint
    # The limit for each answer.
    max_tokens: int
    price: Price
    # Answers in place of the service, to rehearse a paid run.
    local: Callable[[Prompt], Reply] | None = None

    @property
    def is_free(self) -> bool:
        return not (self.price.input or self.price.output or self.price.call)

    def cost(self, tokens_in: float, tokens_out: float) -> float:
        """The cost of one call, in US dollars."""
        return self.price.call + self.price.of_tokens(tokens_in, tokens_out)

    def worst_case(self, prompt: Prompt) -> float:
        """The most that one call can cost."""
        # No tokenizer makes more tokens than there are bytes.
        return self.cost(prompt.size + _FRAMING_TOKENS, self.max_tokens)

    def estimate(self, prompt: Prompt, answer_tokens: int) -> float:
        """The likely cost of one call, if the answer is `answer_tokens` long."""
        tokens_in = prompt.size / _TYPICAL_BYTES_PER_TOKEN
        return self.cost(tokens_in, min(answer_tokens, self.max_tokens))

    @cached_property
    def key(self) -> str:
        """The API key, from the environment."""
        variable = self.endpoint.api_key_env or _KEY_VARIABLES[self.kind]
        key = os.environ.get(variable, "").strip()
        if not key:
            if self.endpoint.base_url:
                # A local server needs no key, but the clients insist on one.
                return "none"
            raise BadInput(
                f"{self.model} needs a key; set the environment variable {variable}"
            )
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{variable} holds characters that no key has; set it again")
        return key

    @cached_property
    def library(self) -> Any:
        """The `openai` or `anthropic` package, which is an optional dependency."""
        try:
            return importlib.import_module(self.kind)
        except ImportError as error:
            raise BadInput(
                f"the {self.kind} client is missing; "
                "install gatedeck with the llm extra"
            ) from error

    @cached_property
    def client(self) -> Any:
        if self.kind == "openai":
            client_class = self.library.OpenAI
        else:
            client_class = self.library.Anthropic
        return client_class(
            api_key=self.key,
            base_url=self.endpoint.base_url,
            timeout=self.endpoint.timeout_seconds,
            # The client must not retry by itself: every attempt is reserved first.
            max_retries=0,
        )

    def require_ready(self) -> None:
        """Raise for a missing key or client, before anyone is asked to approve."""
        if self.local:
            return
        # Reading the property is what checks it. Lakera needs no client.
        _ = self.key if self.kind == "lakera" else self.client

    def send(self, prompt: Prompt) -> Reply:
        """Make one request, with no retry and no accounting. Raises CallFailed."""
        if self.local:
            return self.local(prompt)
        if self.kind == "lakera":
            return _send_to_lakera(self, prompt)
        # The two client libraries give their exceptions the same names.
        try:
            if self.kind == "openai":
                return _send_to_openai(self, prompt)
            return _send_to_anthropic(self, prompt)
        except self.library.APIStatusError as error:
            retry_after = error.response.headers.get("retry-after")
            failure = _http_failure(error.status_code, error.message, retry_after)
            raise failure from error
        except self.library.APIError as error:
            # A request that stalled may have been served. One that never left was not.
            connected = type(error.__cause__).__name__ not in _NEVER_CONNECTED
            message = f"{self.model}: {error}"
            raise CallFailed(message, retry=True, billed=connected) from error


def _http_failure(status: int, message: str, retry_after: str | None) -> CallFailed:
    # OpenAI reports an empty account as a 429 too, but waiting does not help with that.
    if "insufficient_quota" in message:
        status = HTTPStatus.PAYMENT_REQUIRED.value
    is_server_error = status >= HTTPStatus.INTERNAL_SERVER_ERROR
    requested_pause = max(0, as_number(retry_after) or 0)
    return CallFailed(
        f"HTTP {status}: {message}",
        retry=is_server_error or status in _TEMPORARY_CLIENT_ERRORS,
        billed=is_server_error,
        status=status,
        pause=min(LONGEST_PAUSE_SECONDS, requested_pause),
    )


def _parse_body(data: bytes) -> Object:
    """A response's JSON, read without trusting that it has the documented shape."""
    try:
        return as_object(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise CallFailed("the response is not JSON", retry=True, billed=True) from error


def _token_counts(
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


def _openai_fault(body: Object) -> str:
    finish_reason = as_text(dig(body, "choices.0.finish_reason"))
    if dig(body, "choices.0.message.refusal") or finish_reason == "content_filter":
        return _REFUSED
    if finish_reason == "length":
        return _CUT_SHORT
    return ""


def _send_to_openai(vendor: Vendor, prompt: Prompt) -> Reply:
    endpoint = vendor.endpoint
    options: dict[str, Any] = {"max_completion_tokens": vendor.max_tokens}
    if endpoint.base_url and "api.openai.com" not in endpoint.base_url:
        # Many compatible servers know only the older name.
        options["max_tokens"] = vendor.max_tokens
    if endpoint.temperature != "omit":
        options["temperature"] = endpoint.temperature
    response = vendor.client.chat.completions.with_raw_response.create(
        model=vendor.model,
        messages=[
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ],
        response_format={"type": "json_object"},
        **options,
    )
    body = _parse_body(response.http_response.content)
    text = as_text(dig(body, "choices.0.message.content"))
    tokens = _token_counts(body, "prompt_tokens", "completion_tokens")
    return Reply(text, tokens, _openai_fault(body))


def _send_to_anthropic(vendor: Vendor, prompt: Prompt) -> Reply:
    # No temperature: the Messages API that this client speaks rejects the parameter.
    response = vendor.client.messages.with_raw_response.create(
        model=vendor.model,
        max_tokens=vendor.max_tokens,
        system=prompt.system,
        messages=[{"role": "user", "content": prompt.user}],
    )
    body = _parse_body(response.http_response.read())
    blocks = as_list(body.get("content"))
    text = "".join(as_text(as_object(block).get("text")) for block in blocks)
    cache_fields = ("cache_creation_input_tokens", "cache_read_input_tokens")
    tokens = _token_counts(body, "input_tokens", "output_tokens", cache_fields)
    stop_reason = as_text(body.get("stop_reason"))
    return Reply(text, tokens, _FAULT_BY_ANTHROPIC_STOP_REASON.get(stop_reason, ""))


def _send_to_lakera(vendor: Vendor, prompt: Prompt) -> Reply:
    """Ask Lakera Guard, a detector of prompt injections. The reply is its JSON."""
    endpoint = vendor.endpoint
    base_url = endpoint.base_url or _LAKERA_URL
    payload = {"messages": [{"role": "user", "content": prompt.user}]}
    request = urllib.request.Request(
        url=f"{base_url.rstrip('/')}/guard",
        data=json.dumps(payload).encode(),
        headers={"Content-Type": "application/json"},
    )
    # An ordinary header would follow a redirect, and give the key to another host.
    request.add_unredirected_header("Authorization", f"Bearer {vendor.key}")
    timeout = endpoint.timeout_seconds
    try:
        with urllib.request.urlopen(request, timeout=timeout) as response:
            body = _parse_body(response.read(_MOST_LAKERA_BYTES))
    except urllib.error.HTTPError as error:
        # The error is also the open response, which has to be closed.
        with error:
            retry_after = error.headers.get("Retry-After")
            raise _http_failure(error.code, error.reason, retry_after) from error
    except (OSError, HTTPException) as error:
        reason = getattr(error, "reason", None)
        connected = not isinstance(reason, ConnectionRefusedError)
        message = f"{vendor.model}: {error}"
        raise CallFailed(message, retry=True, billed=connected) from error
    # It is priced by the call, not by the token.
    return Reply(json.dumps(body), tokens=(0, 0))
