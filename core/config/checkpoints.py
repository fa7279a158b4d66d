"""The `[checkpoints]` section."""

from pydantic import Field

from .section import ConfigSection


class CheckpointSettings(ConfigSection):
    """How checkpoints, the questions that wait for the operator, are decided."""

    require_terminal: bool = Field(
        default=False, description="Refuse decisions from outside a terminal."
    )
    continue_after_decision: bool = Field(
        default=False,
        description=(
            "`approve` and `reject` restart the gatedeck command that asked and left."
        ),
    )
