"""Anthropic's Messages API."""

from typing import Any

from ..base.values import Object, as_list, as_object, as_text
from ..config.llm import Effort
from .answers import fault_in
from .models import Prompt, Reply
from .responses import token_counts

_CACHE_FIELDS = ("cache_creation_input_tokens", "cache_read_input_tokens")
_THINKING_BLOCKS = ("thinking", "redacted_thinking")


def request(
    model: str, max_tokens: int, effort: Effort | None, prompt: Prompt
) -> Object:
    # No temperature: the Messages API that this client speaks rejects the parameter.
    body: Object = {
        "model": model,
        "max_tokens": max_tokens,
        "system": prompt.system,
        "messages": [{"role": "user", "content": prompt.user}],
    }
    if effort == "none":
        body["thinking"] = {"type": "disabled"}
    elif effort:
        # Anthropic's scale starts at low.
        body["output_config"] = {"effort": "low" if effort == "minimal" else effort}
    return body


def post(client: Any, body: Object) -> Any:
    """Send a request with the official client, and return the HTTP response."""
    response = client.messages.with_raw_response.create(
        model=body["model"],
        max_tokens=body["max_tokens"],
        messages=body["messages"],
        extra_body=body,
    )
    return response.http_response


def reply(body: Object) -> Reply:
    blocks = [as_object(block) for block in as_list(body.get("content"))]
    text = "".join(as_text(block.get("text")) for block in blocks)
    tokens = token_counts(body, "input_tokens", "output_tokens", _CACHE_FIELDS)
    stop_reason = body.get("stop_reason")
    if stop_reason == "refusal":
        return Reply(text, tokens, "refused")
    thought = any(block.get("type") in _THINKING_BLOCKS for block in blocks)
    fault = fault_in(text, reached_limit=stop_reason == "max_tokens", thought=thought)
    return Reply(text, tokens, fault)
