"""The `[runs]` and `[runs.slurm]` sections."""

from typing import Literal

from pydantic import Field

from .section import ConfigSection, Count, Positive

RunBackend = Literal["local", "slurm"]


class SlurmSettings(ConfigSection):
    """What each Slurm job asks for, and how often the cluster is polled."""

    partition: str | None = Field(default=None, description="`--partition`")
    account: str | None = Field(default=None, description="`--account`")
    gpus: Count | None = Field(default=None, description="`--gpus`, for each job.")
    memory: str | None = Field(default=None, description="`--mem`, such as `32G`.")
    time: str | None = Field(
        default=None, description="`--time`. Default: the run's own time limit."
    )
    options: list[str] = Field(
        default=[], description="Further arguments for `sbatch`."
    )
    poll_seconds: Positive = Field(
        default=30, description="The least time between two `squeue` calls."
    )


class RunSettings(ConfigSection):
    """Where detached work runs: on this machine, or on a Slurm cluster."""

    backend: RunBackend = Field(default="local", description="Where variants run.")
    oracles: RunBackend = Field(
        default="local", description="Where loops' measurements run."
    )
    scorers: RunBackend = Field(
        default="local", description="Where Hugging Face scorers run."
    )
    quiet_minutes: Positive = Field(
        default=30, description="A run whose log is this old is marked quiet."
    )
    slurm: SlurmSettings = Field(default_factory=SlurmSettings.model_construct)
