"""One request to one vendor. The clients' own retries are off, since every try must be reserved first."""

import importlib
import json
import os
import urllib.error
import urllib.request
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from http.client import HTTPException
from typing import Any

from ..base.errors import BadInput
from ..base.values import as_list, as_number, as_object, as_text, dig
from ..config.llm import Endpoint
from ..config.spend import Price
from .models import CallFailed, Prompt, Reply

_KEY_VARIABLES = {
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "lakera": "LAKERA_API_KEY",
}
_LAKERA = "https://api.lakera.ai/v2"
_FRAMING_TOKENS = 64
_BYTES_PER_TOKEN = 4


@dataclass(frozen=True)
class Vendor:
    """`local` answers in place of a service, for a rehearsal."""

    kind: str
    model: str
    endpoint: Endpoint
    max_tokens: int
    price: Price
    local: Callable[[Prompt], Reply] | None = None

    @property
    def is_free(self) -> bool:
        return not (self.price.input or self.price.output or self.price.call)

    def cost(self, tokens_in: float, tokens_out: float) -> float:
        return (
            self.price.call
            + (tokens_in * self.price.input + tokens_out * self.price.output) / 1e6
        )

    def worst_case(self, prompt: Prompt) -> float:
        """No tokenizer makes more tokens than there are bytes."""
        return self.cost(prompt.size + _FRAMING_TOKENS, self.max_tokens)

    def estimate(self, prompt: Prompt, answer_tokens: int) -> float:
        return self.cost(
            prompt.size / _BYTES_PER_TOKEN, min(answer_tokens, self.max_tokens)
        )

    @cached_property
    def key(self) -> str:
        name = self.endpoint.api_key_env or _KEY_VARIABLES[self.kind]
        key = os.environ.get(name, "").strip()
        if not key and not self.endpoint.base_url:
            raise BadInput(
                f"{self.model} needs a key; set the environment variable {name}"
            )
        if not (key.isascii() and key.isprintable()):
            raise BadInput(f"{name} holds characters that no key has; set it again")
        return key or "none"  # a local server needs none, but the clients insist on one

    @cached_property
    def library(self) -> Any:
        try:
            return importlib.import_module(self.kind)
        except ImportError as error:
            raise BadInput(
                f"the {self.kind} client is missing; install gatedeck with the llm extra"
            ) from error

    @cached_property
    def client(self) -> Any:
        make = self.library.OpenAI if self.kind == "openai" else self.library.Anthropic
        endpoint = self.endpoint
        return make(
            api_key=self.key,
            base_url=endpoint.base_url,
            timeout=endpoint.timeout_seconds,
            max_retries=0,
        )

    def require_ready(self) -> None:
        """Raises for a missing key or client, before anyone is asked to approve."""
        if self.local is None:
            _ = self.key if self.kind == "lakera" else self.client

    def send(self, prompt: Prompt) -> Reply:
        if self.local:
            return self.local(prompt)
        if self.kind == "lakera":
            return _lakera(self, prompt)
        try:
            return (_openai if self.kind == "openai" else _anthropic)(self, prompt)
        except self.library.APIStatusError as error:
            raise _http_failure(
                error.status_code,
                error.message,
                error.response.headers.get("retry-after"),
            ) from error
        except self.library.APIError as error:
            # A stalled request may have been served, but one that never connected was not.
            connected = type(error.__cause__).__name__ not in (
                "ConnectError",
                "ConnectTimeout",
            )
            raise CallFailed(
                f"{self.model}: {error}", retry=True, billed=connected
            ) from error


def _http_failure(status: int, message: str, retry_after: str | None) -> CallFailed:
    out_of_credit = (
        "insufficient_quota" in message
    )  # also a 429, but waiting does not help
    retry = (status in (408, 409, 429) or status >= 500) and not out_of_credit
    pause = min(60, max(0, as_number(retry_after) or 0))
    status = 402 if out_of_credit else status
    return CallFailed(
        f"HTTP {status}: {message}",
        retry=retry,
        billed=status >= 500,
        status=status,
        pause=pause,
    )


def _body(data: bytes) -> dict[str, Any]:
    try:
        return as_object(json.loads(data))
    except (ValueError, RecursionError) as error:
        raise CallFailed("the response is not JSON", retry=True, billed=True) from error


def _tokens(body: object, inputs: list[str], output: str) -> tuple[float, float] | None:
    counts = [as_number(dig(body, f"usage.{name}")) for name in (output, *inputs)]
    if (
        counts[0] is None
        or counts[1] is None
        or any((amount or 0) < 0 for amount in counts)
    ):
        return None
    return sum(amount or 0 for amount in counts[1:]), counts[0]


def _openai(vendor: Vendor, prompt: Prompt) -> Reply:
    endpoint = vendor.endpoint
    options: dict[str, Any] = {"max_completion_tokens": vendor.max_tokens}
    if endpoint.base_url and "api.openai.com" not in endpoint.base_url:
        options["max_tokens"] = (
            vendor.max_tokens
        )  # many compatible servers know only the older name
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
    body = _body(response.http_response.content)
    finish = as_text(dig(body, "choices.0.finish_reason"))
    refused = dig(body, "choices.0.message.refusal") or finish == "content_filter"
    fault = (
        "refused" if refused else "ran out of max_tokens" if finish == "length" else ""
    )
    text = as_text(dig(body, "choices.0.message.content"))
    return Reply(text, _tokens(body, ["prompt_tokens"], "completion_tokens"), fault)


def _anthropic(vendor: Vendor, prompt: Prompt) -> Reply:
    # No temperature: the Messages API that this client speaks rejects the parameter.
    response = vendor.client.messages.with_raw_response.create(
        model=vendor.model,
        max_tokens=vendor.max_tokens,
        system=prompt.system,
        messages=[{"role": "user", "content": prompt.user}],
    )
    body = _body(response.http_response.read())
    text = "".join(
        as_text(as_object(block).get("text")) for block in as_list(body.get("content"))
    )
    fault = {"refusal": "refused", "max_tokens": "ran out of max_tokens"}.get(
        as_text(body.get("stop_reason")), ""
    )
    inputs = ["input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens"]
    return Reply(text, _tokens(body, inputs, "output_tokens"), fault)


def _lakera(vendor: Vendor, prompt: Prompt) -> Reply:
    payload = json.dumps(
        {"messages": [{"role": "user", "content": prompt.user}]}
    ).encode()
    url = f"{(vendor.endpoint.base_url or _LAKERA).rstrip('/')}/guard"
    request = urllib.request.Request(url, payload, {"Content-Type": "application/json"})
    request.add_unredirected_header("Authorization", f"Bearer {vendor.key}")
    try:
        with urllib.request.urlopen(
            request, timeout=vendor.endpoint.timeout_seconds
        ) as response:
            return Reply(json.dumps(_body(response.read(2**20))), (0, 0))
    except urllib.error.HTTPError as error:
        with error:
            raise _http_failure(
                error.code, error.reason, error.headers.get("Retry-After")
            ) from error
    except (OSError, HTTPException) as error:
        refused = isinstance(getattr(error, "reason", None), ConnectionRefusedError)
        raise CallFailed(
            f"{vendor.model}: {error}", retry=True, billed=not refused
        ) from error
