"""The `[notify]` section."""

from pydantic import Field

from .section import Command, ConfigSection, Positive


class NotifySettings(ConfigSection):
    """How to tell the operator that a checkpoint waits, or that work has stopped."""

    command: Command | None = Field(
        default=None,
        description="Gets the event as JSON on stdin; may use `{title}` and `{body}`.",
    )
    urls: list[str] = Field(
        default=[],
        description=(
            "Apprise URLs. Put those with a token in `GATEDECK_NOTIFY_URLS` instead."
        ),
    )
    timeout_seconds: Positive = Field(
        default=10, description="Time limit for each delivery."
    )
