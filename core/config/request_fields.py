"""Which fields of a request the config may not change.

A call's worst case is reserved from its model, its prompt and its limit on tokens. A
field that changed one of those, or the price, could take the spend past the cap.
"""

import re
from collections.abc import Sequence

from ..base.masking import redact_credentials
from ..base.values import Object, leaves

_NAMES_BY_REASON = {
    "upholds the cap; use the keys max_tokens and token_limit_field": (
        "max_tokens max_completion_tokens max_output_tokens max_new_tokens n_predict "
        "num_predict"
    ),
    "chooses the model, and so the price; use the key model": "model models fallbacks",
    "is part of the question that gatedeck asks": (
        "messages system prompt prefill breakdown"
    ),
    "would change the form of the response": "stream stream_options",
    "could cost more than is reserved for a call": (
        "n n_cmpl best_of tools functions web_search_options search_parameters plugins "
        "mcp_servers container prediction audio modalities speed inference_geo "
        "cache_control"
    ),
}
_REASON_BY_NAME = {
    name: reason for reason, names in _NAMES_BY_REASON.items() for name in names.split()
}
_TIERS_AT_LIST_PRICE_OR_LESS = ("default", "flex", "standard_only")
_CREDENTIAL_NAME = re.compile(
    r"(^|\.)(key|token)$|(api.?key|access.?token|authorization|secret|password)$",
    re.IGNORECASE,
)


def _require_unreserved(name: str) -> None:
    # Some servers match a field's name in any letter case.
    reason = _REASON_BY_NAME.get(name.lower())
    if reason:
        raise ValueError(f"{name} cannot be changed here, since it {reason}")


def require_safe_to_omit(names: Sequence[str]) -> None:
    for name in names:
        _require_unreserved(name)


def require_safe_to_send(fields: Object) -> None:
    """Raise ValueError for a field that could pass the cap, or that holds a secret."""
    for name, value in fields.items():
        _require_unreserved(name)
        if name.lower() == "service_tier" and value not in _TIERS_AT_LIST_PRICE_OR_LESS:
            tiers = ", ".join(_TIERS_AT_LIST_PRICE_OR_LESS)
            raise ValueError(f"{name} could cost more than is reserved; use {tiers}")
    for path, value in leaves(fields):
        text = str(value)
        if _CREDENTIAL_NAME.search(path) or redact_credentials(text) != text:
            raise ValueError(
                f"{path} looks like a secret, which has no place in this file; put it "
                "in the environment and name it in api_key_env"
            )
