"""OpenAI's chat completions, and the many servers that speak a dialect of them.

Three options differ between those servers: the name of the limit on tokens, the format
of the response, and whether a temperature is allowed. Each has a first choice, which is
given up for the next once the server has rejected it.
"""

import re
from collections.abc import Collection, Iterator
from http import HTTPStatus
from typing import Any

from ..base.values import Object, as_list, as_number, as_object, as_text, dig
from .answers import fault_in, is_json_object
from .destination import Destination
from .models import Prompt, Reply
from .responses import ServerError, token_counts

_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com")
# Some servers report a request that fails their validation as an error of their own.
_REJECTING_STATUSES = (
    HTTPStatus.BAD_REQUEST,
    HTTPStatus.UNPROCESSABLE_ENTITY,
    HTTPStatus.INTERNAL_SERVER_ERROR,
    HTTPStatus.NOT_IMPLEMENTED,
)
_NOT_SUPPORTED = re.compile(
    r"unsupported|not support|unrecogni[sz]ed|unknown|not (permitted|allowed)|instead",
    re.IGNORECASE,
)
_ABOUT_THE_FORMAT = re.compile(
    r"response.?format|json.?(schema|object|mode)|structured.output", re.IGNORECASE
)
# Strict mode takes only a part of JSON Schema. These are safe on every such server.
_STRICT_KEYWORDS = {
    "type",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "enum",
    "anyOf",
    "title",
    "description",
}


def _subschemas(schema: Object) -> Iterator[Object]:
    yield from map(as_object, as_object(schema.get("properties")).values())
    yield from map(as_object, as_list(schema.get("anyOf")))
    if "items" in schema:
        yield as_object(schema["items"])


def _fits_strict_mode(schema: Object) -> bool:
    """Whether every value has a type, and every object a fixed set of required keys."""
    if not schema.keys() <= _STRICT_KEYWORDS or not schema.keys() & {"type", "anyOf"}:
        return False
    if "object" in as_text(schema.get("type")):
        keys = set(as_object(schema.get("properties")))
        is_closed = schema.get("additionalProperties") is False
        if not is_closed or keys != set(as_list(schema.get("required"))):
            return False
    return all(_fits_strict_mode(each) for each in _subschemas(schema))


def _response_format(prompt: Prompt, rejected: Collection[str]) -> Object | None:
    if prompt.schema is not None and "json_schema" not in rejected:
        # Any other schema is sent unchanged, as a guide. Rewritten for strict mode, it
        # could no longer hold a free-form object.
        strict = _fits_strict_mode(prompt.schema)
        named = {"name": "answer", "strict": strict, "schema": prompt.schema}
        return {"type": "json_schema", "json_schema": named}
    if "json_object" not in rejected:
        return {"type": "json_object"}
    return None


def _limit_field(destination: Destination, rejected: Collection[str]) -> str:
    configured = destination.endpoint.token_limit_field
    if configured:
        return configured
    is_openai = destination.is_vendors_own or destination.host.endswith(_AZURE_HOSTS)
    if is_openai or "max_tokens" in rejected:
        return "max_completion_tokens"
    # A server that lacks the newer name ignores it, and then writes without a limit.
    # One that has dropped the older name says so.
    return "max_tokens"


def request(
    destination: Destination,
    model: str,
    max_tokens: int,
    prompt: Prompt,
    rejected: Collection[str],
) -> Object:
    """The body of a request, without the choices that the server has `rejected`."""
    endpoint = destination.endpoint
    body: Object = {
        "model": model,
        "messages": [
            {"role": "system", "content": prompt.system},
            {"role": "user", "content": prompt.user},
        ],
        _limit_field(destination, rejected): max_tokens,
    }
    # A temperature that the operator wrote is never given up.
    is_wanted = (
        "temperature" in endpoint.model_fields_set or "temperature" not in rejected
    )
    if is_wanted and endpoint.temperature != "omit":
        body["temperature"] = endpoint.temperature
    if endpoint.effort:
        body["reasoning_effort"] = endpoint.effort
    response_format = _response_format(prompt, rejected)
    if response_format:
        body["response_format"] = response_format
    return body


def rejected_choice(sent: Object, error: ServerError) -> str | None:
    """Name the choice in a request that an error objects to, if it is one of ours."""
    if error.status not in _REJECTING_STATUSES or error.is_from_filter:
        return None
    complaint = f"{error.field} {error.reason}"
    if "response_format" in sent and _ABOUT_THE_FORMAT.search(complaint):
        return as_text(dig(sent, "response_format.type"))
    if not _NOT_SUPPORTED.search(complaint):
        return None
    # Only a server that names the newer limit itself can be trusted to keep to it.
    if "max_tokens" in sent and "max_completion_tokens" in complaint:
        return "max_tokens"
    if "temperature" in sent and "temperature" in complaint:
        return "temperature"
    return None


def post(client: Any, body: Object) -> Any:
    """Send a request with the official client, and return the HTTP response."""
    completions = client.chat.completions.with_raw_response
    response = completions.create(
        model=body["model"], messages=body["messages"], extra_body=body
    )
    return response.http_response


def _text_of(content: object) -> str:
    """A message's text. Some servers give it in parts, of which thinking is one."""
    parts = [as_object(part) for part in as_list(content)]
    if not parts:
        return as_text(content)
    return "".join(
        as_text(part.get("text")) for part in parts if part.get("type") == "text"
    )


def reply(body: Object) -> Reply:
    message = as_object(dig(body, "choices.0.message"))
    finish_reason = as_text(dig(body, "choices.0.finish_reason"))
    tokens = token_counts(body, "prompt_tokens", "completion_tokens")
    text = _text_of(message.get("content"))
    refusal = message.get("refusal")
    if refusal or finish_reason == "content_filter":
        return Reply(as_text(refusal) or text, tokens, "refused")

    reasoning = as_text(message.get("reasoning_content") or message.get("reasoning"))
    if not text.strip() and is_json_object(reasoning):
        # LM Studio holds a model's thinking to the schema, and then leaves it there.
        text = reasoning
    hidden = as_number(dig(body, "usage.completion_tokens_details.reasoning_tokens"))
    thought = bool(reasoning or hidden)
    fault = fault_in(text, reached_limit=finish_reason == "length", thought=thought)
    return Reply(text, tokens, fault)
