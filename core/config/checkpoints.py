"""[checkpoints]"""

from pydantic import Field

from .section import ConfigSection


class CheckpointSettings(ConfigSection):
    require_terminal: bool = Field(
        default=False, description="Refuse decisions from outside a terminal."
    )
    continue_after_decision: bool = Field(
        default=False,
        description="`approve` and `reject` restart the gatedeck command that asked and left.",
    )
