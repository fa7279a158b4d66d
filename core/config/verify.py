"""The `[verify]` section.

Verification tests a claim by running variants of its experiment, each of which swaps
the method, the data set or the model for another.
"""

from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from .loops import AgentName
from .section import Command, ConfigSection, Count, NonNegative, Positive

Dimension = Literal["method", "dataset", "model"]
# The steps that need judgment. A back end answers the questions of each.
RoleName = Literal[
    "extract", "audit", "pick", "swaps", "critique", "implement", "review", "judge"
]
RoleBackend = Literal["rules", "llm", "command", "operator", AgentName]
# Where an experiment's labels come from.
GroundTruth = Literal["dataset", "synthetic", "model"]
# The values for the placeholders in an experiment's command.
Parameters = dict[str, str | int | float | bool]
_MOST_SEEDS = 100


def _distinct(seeds: list[int]) -> list[int]:
    if len(set(seeds)) < len(seeds):
        raise ValueError("names a seed twice; a repeat is no further evidence")
    return seeds


Seeds = Annotated[list[int], Field(max_length=_MOST_SEEDS), AfterValidator(_distinct)]


class ClaimSettings(ConfigSection):
    """The settings of one claim, where they differ from those in `[verify]`."""

    priority: float = Field(
        default=0, description="The highest is picked first to run variants."
    )
    criterion: str | None = Field(
        default=None,
        description=(
            "When the claim holds, such as `gain >= 0.02`. Default: the plan's."
        ),
    )
    results: str | None = Field(default=None, description="As in `[verify]`.")
    command: Command | None = Field(default=None, description="As in `[verify]`.")
    read: str | None = Field(default=None, description="As in `[verify]`.")
    seeds: Seeds | None = Field(default=None, description="As in `[verify]`.")
    logs: list[str] | None = Field(default=None, description="As in `[verify]`.")
    parameters: Parameters = Field(
        default={}, description="Laid over `[verify] parameters`."
    )
    inputs: list[str] | None = Field(default=None, description="As in `[verify]`.")
    ground_truth: GroundTruth | None = Field(
        default=None, description="As in `[verify]`."
    )
    family: str | None = Field(
        default=None,
        description="The family of methods that a method swap must stay within.",
    )
    steering: str | None = Field(
        default=None,
        description=(
            "Where the steering sweep is in a result, if the claim steers a model."
        ),
    )


# One variant to try: what it swaps, and for what.
#
# Do not give this class a docstring. It is part of a role's answer, whose JSON Schema
# review checkpoints hash, so any change to that schema would void the open ones.
class SwapSettings(ConfigSection):
    dimension: Dimension = Field(description="What is swapped.")
    name: str = Field(
        description="What is swapped in; it becomes part of the variant's folder name."
    )
    justification: str = Field(default="", description="Why this is a real test.")
    parameters: Parameters = Field(
        default={}, description="Default: the dimension set to the name."
    )
    command: Command | None = Field(
        default=None, description="Replaces the experiment command."
    )
    inputs: list[str] = Field(
        default=[], description="Further files that this swap runs."
    )
    claims: list[str] = Field(
        default=[], description="The claims it applies to. Default: all."
    )
    family: str | None = Field(
        default=None, description="For a method swap, its mechanism family."
    )
    ground_truth: GroundTruth | None = Field(
        default=None, description="If the swap changes it."
    )


class VerifySettings(ConfigSection):
    """The experiment behind the claims, and how its variants are chosen and run."""

    resume_command: Command | None = Field(
        default=None,
        description=(
            "Resumes another tool's run; may use `{claim}`, `{settings}`, `{prompt}`."
        ),
    )

    # The main experiment.
    results: str | None = Field(
        default=None,
        description="The main experiment's results: JSON, JSONL, CSV or its output.",
    )
    command: Command | None = Field(
        default=None,
        description="The experiment; may use `{result}`, `{dir}`, `{seed}` and any "
        "parameter.",
    )
    read: str | None = Field(
        default=None,
        description="`stdout`, or the path or glob of the results that it writes. "
        "Default: `{result}`, else a file in `{dir}`.",
    )
    seeds: Seeds = Field(
        default=[],
        description="The main experiment and every variant run once on each.",
    )
    rerun_main: bool = Field(
        default=False, description="Run the unchanged experiment too, as a control."
    )
    sanity_arguments: list[str] = Field(
        default=[],
        description="Added to the command for the sanity run, a short trial.",
    )
    sanity_fraction: float = Field(
        default=1,
        gt=0,
        le=1,
        description="The sanity run's share of a full run, to estimate cost.",
    )
    parameters: Parameters = Field(
        default={}, description="The main experiment's parameter values."
    )
    inputs: list[str] = Field(
        default=[],
        description=(
            "Scripts and configs (files, folders or globs) that are audited, and that "
            "an approval covers."
        ),
    )
    ground_truth: GroundTruth | None = Field(
        default=None, description="Where labels come from. If unset, you are asked."
    )

    # Which variants are made, and how many must hold.
    dimensions: list[Dimension] = Field(
        default=["model"],
        min_length=1,
        description="What to swap, with one variant for each.",
    )
    all_swaps: bool = Field(
        default=False, description="Run every swap of those dimensions, and not one."
    )
    max_claims: Count = Field(
        default=1, description="How many claims get variants (Stage 2)."
    )
    threshold: float | None = Field(
        default=None,
        ge=0,
        le=1,
        description=(
            "The share of variants that must agree. Default: the report's, else 0.5."
        ),
    )
    min_variants: Count | None = Field(
        default=None,
        description="The variants that a verdict needs. Default: the report's, else 1.",
    )

    # Running them.
    parallel: Count = Field(default=4, description="Local variants running at once.")
    gpu_ids: list[int] = Field(
        default=[], description="Divided among local variants without overlap."
    )
    gpu_hours_budget: NonNegative | None = Field(
        default=None, description="GPU-hours for the whole workspace."
    )
    sanity_timeout_seconds: Positive = Field(
        default=600, description="Limit for the sanity run."
    )
    timeout_seconds: Positive = Field(
        default=86400, description="Limit for each variant."
    )
    attempts: Count = Field(
        default=3, description="Tries after out-of-memory or pre-emption."
    )
    retry_seconds: NonNegative = Field(
        default=120, description="The pause before such a retry."
    )

    # Who answers for the roles.
    backend: RoleBackend = Field(
        default="rules", description="Who does the steps that need judgment (roles)."
    )
    roles: dict[RoleName, RoleBackend] = Field(
        default={}, description="A different `backend` for each role named."
    )
    agent: Command | None = Field(
        default=None,
        description="The program for the `command` back end; may use `{role}`.",
    )
    agent_timeout_seconds: Positive = Field(
        default=1800, description="Limit for each question to an agent."
    )
    agent_options: list[str] = Field(
        default=[], description="Further arguments for `claude`, `codex` or `aider`."
    )
    max_usd: Positive | None = Field(
        default=None,
        description="The most that those agents may cost in one verification.",
    )
    max_usd_per_question: Positive = Field(
        default=1, description="US dollars reserved for each question to them."
    )
    logs: list[str] = Field(
        default=[],
        description="The main experiment's logs and tables, for a model that audits. "
        "Default: those beside `results`.",
    )
    audit_characters: Count = Field(
        default=60_000,
        description="Characters of logs, tables and results in one audit question.",
    )

    claims: dict[str, ClaimSettings] = {}
    swaps: list[SwapSettings] = []

    def claim(self, claim_id: str) -> ClaimSettings:
        """A claim's settings, with this section's filled in where it has none."""
        own = self._written_for(claim_id)
        seeds = self.seeds if own.seeds is None else own.seeds
        parameters = self.parameters | own.parameters
        if seeds:
            parameters.pop("seed", None)  # `{seed}` stands for each of them instead
        inherited = {
            "results": own.results or self.results,
            "command": own.command or self.command,
            "read": own.read or self.read,
            "seeds": seeds,
            "logs": self.logs if own.logs is None else own.logs,
            "parameters": parameters,
            # An empty list is a choice too: this claim has no inputs.
            "inputs": self.inputs if own.inputs is None else own.inputs,
            "ground_truth": own.ground_truth or self.ground_truth,
        }
        return own.model_copy(update=inherited)

    def _written_for(self, claim_id: str) -> ClaimSettings:
        """The table in `claims` with this id, in any case, or else an empty one."""
        for name, settings in self.claims.items():
            if name.lower() == claim_id.lower():
                return settings
        return ClaimSettings()
