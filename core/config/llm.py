"""The `[llm]` section, and the endpoint settings that paid scorers share with it."""

from typing import Any, Literal

from pydantic import Field, field_validator

from .request_fields import require_safe_to_omit, require_safe_to_send
from .section import ConfigSection, Count, NonNegative, Positive

Provider = Literal["openai", "anthropic"]
Effort = Literal["none", "minimal", "low", "medium", "high", "xhigh", "max"]
TokenLimitField = Literal["max_tokens", "max_completion_tokens"]


class Endpoint(ConfigSection):
    """How to reach a model over HTTP, and how often to try."""

    model: str | None = Field(
        default=None, description="The model's name, as in `[spend.prices]`."
    )
    base_url: str | None = Field(
        default=None,
        pattern=r"^https?://[^@\s]+$",
        description="Another server that speaks the same protocol.",
    )
    # The pattern admits only names whose values are masked in logs and files.
    api_key_env: str | None = Field(
        default=None,
        pattern=r"^\w*(KEY|TOKEN|SECRET)$",
        description="The API key's variable, ending in KEY, TOKEN or SECRET.",
    )
    temperature: NonNegative | Literal["omit"] = Field(
        default=0, description='`"omit"` for a model that refuses the parameter.'
    )
    timeout_seconds: Positive = Field(
        default=120, description="Limit for each request."
    )
    attempts: Count = Field(
        default=4, description="Tries for each question, the first included."
    )
    retry_seconds: NonNegative = Field(
        default=1, description="The first pause before a retry; it doubles."
    )
    effort: Effort | None = Field(
        default=None, description="How much a thinking model may think."
    )
    token_limit_field: TokenLimitField | None = Field(
        default=None,
        description=(
            "The name under which an OpenAI-compatible server is sent `max_tokens`. "
            "By default it follows from the host."
        ),
    )
    request_fields: dict[str, Any] = Field(
        default={}, description="Fields to add to each request, or to replace in it."
    )
    omit_fields: list[str] = Field(
        default=[], description="Fields to leave out of each request."
    )

    @field_validator("request_fields")
    @classmethod
    def _check_sent(cls, fields: dict[str, Any]) -> dict[str, Any]:
        require_safe_to_send(fields)
        return fields

    @field_validator("omit_fields")
    @classmethod
    def _check_omitted(cls, names: list[str]) -> list[str]:
        require_safe_to_omit(names)
        return names


class LlmSettings(Endpoint):
    """The language model that answers for verification roles set to `llm`."""

    provider: Provider = Field(
        default="openai", description="`openai` covers any compatible server."
    )
    max_tokens: Count = Field(default=4096, description="Limit for each answer.")
    cap: Positive = Field(
        default=5, description="The cap in US dollars that you are asked to approve."
    )
