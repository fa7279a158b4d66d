"""The requests that real servers reject, for the stand-in in `vendor`.

OpenAI-compatible servers come in these dialects:

    "openai"            either limit, but not both; strict schemas are checked
    "openai-reasoning"  also rejects `max_tokens`, and any temperature but 1
    "lm-studio"         ignores `max_completion_tokens`, and rejects `json_object`
    "json-mode-only"    ignores `max_completion_tokens`, and rejects `json_schema`
    "new-limit-only"    ignores `max_tokens`
"""

import math

_OPENAI_FIELDS = {
    *("model", "messages", "max_tokens", "max_completion_tokens", "temperature"),
    *("response_format", "reasoning_effort", "seed", "top_p", "service_tier", "user"),
}
_ANTHROPIC_FIELDS = {
    "model",
    "messages",
    "system",
    "max_tokens",
    "output_config",
    "thinking",
}
_LAKERA_FIELDS = {"messages", "breakdown", "project_id", "payload", "metadata"}
_IGNORED_LIMIT = {
    "lm-studio": "max_completion_tokens",
    "json-mode-only": "max_completion_tokens",
    "new-limit-only": "max_tokens",
}


def honoured_limit(body, dialect):
    names = {"max_tokens", "max_completion_tokens"} - {_IGNORED_LIMIT.get(dialect)}
    return min(body.get(name, math.inf) for name in names)


def _error(message, param=None):
    return 400, {
        "error": {"message": message, "type": "invalid_request_error", "param": param}
    }


def _breaks_strict_mode(node):
    if isinstance(node, list):
        return any(map(_breaks_strict_mode, node))
    if not isinstance(node, dict):
        return False
    if node.get("type") == "object":
        is_all_required = set(node.get("properties", ())) == set(
            node.get("required", ())
        )
        if node.get("additionalProperties") is not False or not is_all_required:
            return True
    return "default" in node or any(map(_breaks_strict_mode, node.values()))


def _format_rejection(body, dialect):
    response_format = body.get("response_format", {"type": "text"})
    kind = response_format["type"]
    if kind == "json_object" and dialect == "lm-studio":
        return 400, {"error": "'response_format.type' must be 'json_schema' or 'text'"}
    if kind != "json_schema":
        return None
    if dialect == "json-mode-only":
        return _error("This response_format type is unavailable now")
    named = response_format["json_schema"]
    if "name" not in named or (
        named.get("strict") and _breaks_strict_mode(named["schema"])
    ):
        return _error("Invalid schema for response_format", "response_format")
    return None


def _openai_rejection(body, dialect):
    unknown = body.keys() - _OPENAI_FIELDS
    if dialect.startswith("openai") and unknown:
        return _error(f"Unrecognized request argument supplied: {min(unknown)}")
    if "max_tokens" in body and "max_completion_tokens" in body:
        return _error("Set only one of the two limits on tokens", "max_tokens")
    if dialect == "openai-reasoning":
        if "max_tokens" in body:
            message = "Unsupported parameter: use 'max_completion_tokens' instead."
            return _error(message, "max_tokens")
        if body.get("temperature", 1) != 1:
            return _error("Unsupported value: only 1 is supported.", "temperature")
    return _format_rejection(body, dialect)


def rejection(path, body, dialect):
    """The status and the JSON of the error that a request would meet, or None."""
    if path.endswith("/chat/completions"):
        return _openai_rejection(body, dialect)
    allowed = _LAKERA_FIELDS if path.endswith("/guard") else _ANTHROPIC_FIELDS
    unknown = body.keys() - allowed
    if unknown:
        return _error(f"{min(unknown)}: Extra inputs are not permitted")
    if body.get("output_config", {}).get("effort") in ("none", "minimal"):
        return _error("output_config.effort: Input should be 'low' or above")
    return None
