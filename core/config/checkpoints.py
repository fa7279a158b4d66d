"""The `[checkpoints]` section."""

from typing import Annotated

from pydantic import Field

from .section import ConfigSection

CommandGlob = Annotated[str, Field(pattern=r"\S")]


class CheckpointSettings(ConfigSection):
    """How checkpoints, the questions that wait for the operator, are decided."""

    require_terminal: bool = Field(
        default=False, description="Refuse decisions from outside a terminal."
    )
    continue_after_decision: bool = Field(
        default=False,
        description=(
            "After `approve` or `reject`, restart the gatedeck command that asked, if "
            "it has exited."
        ),
    )
    ask_before: list[CommandGlob] = Field(
        default=[],
        description=(
            "Globs of shell commands, such as `sbatch *`, that a connected agent may "
            "run only once you approve."
        ),
    )
