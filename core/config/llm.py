"""The `[llm]` section, and the endpoint settings that paid scorers share with it."""

from typing import Literal

from pydantic import Field

from .section import ConfigSection, Count, NonNegative, Positive

Provider = Literal["openai", "anthropic"]


class Endpoint(ConfigSection):
    """How to reach a model over HTTP, and how often to try."""

    model: str | None = Field(
        default=None, description="The model's name, which is also its price's key."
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
        description="The key's variable, ending in KEY, TOKEN or SECRET.",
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


class LlmSettings(Endpoint):
    """The language model that answers for verification roles set to `llm`."""

    provider: Provider = Field(
        default="openai", description="`openai` covers any compatible server."
    )
    max_tokens: Count = Field(default=4096, description="Limit for each answer.")
    cap: Positive = Field(
        default=5, description="The cap, in US dollars, proposed to the operator."
    )
