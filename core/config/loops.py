"""The `[loops.<domain>]` sections.

A domain is one metric that a loop tries to improve, and its oracle is the command that
measures it. The gate judges each edit against the domain's baseline.
"""

from typing import Literal, Self

from pydantic import Field, model_validator

from .section import Command, ConfigSection, Count, NonNegative, Positive

Polarity = Literal["higher-is-better", "lower-is-better"]
KeepRule = Literal["not-worse", "better", "confirmed"]
AgentName = Literal["claude", "codex", "aider"]

_SEARCH_CYCLES = 100


class DriftSettings(ConfigSection):
    """A gate check that rejects an edit which moves an embedding too far."""

    reference: str = Field(
        description="A committed JSON file: item name to vector. It is protected."
    )
    command: Command = Field(
        description="Prints the same items, embedded by the edited code, as JSON."
    )
    max_distance: NonNegative = Field(
        description="The largest cosine distance allowed for any item."
    )


class PartitionSettings(ConfigSection):
    """A gate check that rejects an edit which worsens any one part of a snapshot."""

    path: str = Field(description="Where the list or map of parts is in a snapshot.")
    value: str = Field(
        default="",
        description="The field of each part to compare; empty for a bare number.",
    )
    name: str = Field(
        default="partition", description="The field that names each part of a list."
    )
    threshold: NonNegative = Field(
        description="The loss allowed for each part, in the snapshot's units."
    )
    thresholds: dict[str, NonNegative] = Field(
        default={}, description="Other limits, by part name."
    )


class NoiseSettings(ConfigSection):
    """Takes the regression threshold from repeated measurements of the same code."""

    sigmas: Positive = Field(
        default=2, description="The threshold, in standard deviations."
    )
    window: int = Field(
        default=28, ge=2, description="How many recent measurements to use."
    )
    min_measurements: int = Field(
        default=8, ge=2, description="With fewer, the fixed threshold applies."
    )


class CrossSettings(ConfigSection):
    """A gate check that has another domain's gate judge the edit too."""

    domain: str = Field(description="The other loop, which is measured and gated too.")
    paths: list[str] = Field(
        min_length=1, description="Globs; a change under one triggers the check."
    )


class BandSettings(ConfigSection):
    """A gate check that keeps a second metric, such as latency, within limits."""

    path: str = Field(
        description="Where the second metric is in the snapshot or `last.json`."
    )
    min: float | None = Field(default=None, description="The lowest value allowed.")
    max: float | None = Field(default=None, description="The highest value allowed.")


class LoopSettings(ConfigSection):
    """One domain: how its metric is read, what its gate checks, how its loop runs."""

    strategy: Literal["repair", "search"] = Field(
        default="repair",
        description="`repair` expects most edits to work, and `search` most to fail.",
    )

    # Reading the metric.
    metric: str | list[str] | None = Field(
        default=None,
        description=(
            "The number to improve: a dotted path, a list of paths to add up, or a "
            "log's column."
        ),
    )
    read: str | None = Field(
        default=None,
        description=(
            "Where the measurement appears: `stdout`, or a JSON, JSONL or CSV file's "
            "path or glob. Default: `last.json`."
        ),
    )
    range: tuple[float, float] | None = Field(
        default=None, description="`[low, high]`. A value outside is no measurement."
    )
    log: str | None = Field(
        default=None, description="A log of tries that gatedeck does not find itself."
    )
    status_column: str | None = Field(
        default=None, description="The log's column that says which tries were kept."
    )
    scale: Positive | None = Field(
        default=None, description="Multiplies every measured value."
    )
    polarity: Polarity | None = Field(
        default=None, description="Overrides the baseline's or the log's direction."
    )
    threshold: NonNegative | None = Field(
        default=None, description="The largest loss allowed. Default: the baseline's."
    )
    required_fields: list[str] = Field(
        default=[], description="Dotted paths that today's snapshot must have."
    )

    # The gate's checks.
    require_measured: bool = Field(
        default=False,
        description="Accept only a value that gatedeck measured on the same content.",
    )
    traces: bool | Command = Field(
        default=False,
        description=(
            "Compare traces with their references: `true`, or your own command."
        ),
    )
    protected: list[str] = Field(
        default=[], description="Globs protected as well as the baseline's."
    )
    scope: bool = Field(
        default=False,
        description=(
            "Reject edits outside the baseline's `allow_edit`, as `loop run` always "
            "does."
        ),
    )
    build: list[Command] = Field(
        default=[], description="Commands that must all exit 0."
    )
    command_timeout_seconds: Positive = Field(
        default=1800, description="Limit for each command that the gate runs."
    )
    drift: DriftSettings | None = None
    partitions: list[PartitionSettings] = []
    noise: NoiseSettings | None = None
    cumulative_drift: NonNegative | None = Field(
        default=None, description="The loss allowed from the best accepted value."
    )
    cross: list[CrossSettings] = []
    latency: list[BandSettings] = []
    goldens: list[str] | None = Field(
        default=None, description="The `[numeric]` checks that must pass. Default: all."
    )

    # The commands of a cycle.
    oracle: Command | None = Field(
        default=None, description="The measurement command; may use `{seed}`."
    )
    seed: int = Field(
        default=0, ge=0, description="The seed on which every edit is measured."
    )
    oracle_timeout_seconds: Positive = Field(
        default=3600, description="Limit for each measurement."
    )
    propose: Command | None = Field(
        default=None,
        description="The command that makes one edit. It gets a JSON brief on stdin.",
    )
    propose_timeout_seconds: Positive = Field(
        default=3600, description="Limit for making each edit."
    )
    agent: AgentName | None = Field(
        default=None, description="A coding agent, in place of `propose`."
    )
    agent_options: list[str] = Field(
        default=[], description="Further arguments for the agent, such as its model."
    )
    goal: str = Field(
        default="", description="What the edits should aim for: text, or a file."
    )

    # For an agent that drives the loop itself.
    keep_going: bool = Field(
        default=False,
        description="Send a connected agent back to work while its run is open.",
    )

    # Which edits a loop keeps.
    keep: KeepRule | None = Field(
        default=None,
        description="Which edits stay. Default: `not-worse`, or `better` for a search.",
    )
    min_gain: NonNegative = Field(
        default=0, description="An edit must gain more than this."
    )

    # The worktrees of a search and of a confirmation.
    link: list[str] = Field(
        default=[], description="Paths outside git that each worktree needs."
    )
    folders: list[str] = Field(
        default=[], description="Empty folders that each worktree needs, for outputs."
    )
    workers: int = Field(default=1, ge=1, le=256, description="Edits tried at once.")
    gpu_ids: list[int | str] = Field(
        default=[], description="This machine's GPUs, to divide among the workers."
    )

    # Measuring a gain again.
    holdout: Command | None = Field(
        default=None,
        description="A measurement command for unseen data. Only `confirm` runs it.",
    )
    holdout_metric: str | None = Field(
        default=None,
        description=(
            "The hold-out number's name, if it differs. Its direction and scale must "
            "be the metric's."
        ),
    )
    confirm_at_end: bool = Field(
        default=True, description="End a search by measuring its gain again."
    )

    # When a run of the loop ends.
    max_cycles: Count = Field(
        default=10, description="Edits tried in one run. A search's default is 100."
    )
    max_commits: Count | None = Field(
        default=None,
        description=(
            "Edits kept in one run. Default: the baseline's, else 50 (no limit for a "
            "search)."
        ),
    )
    max_minutes: Positive | None = Field(
        default=None, description="A run's length. Default: the baseline's, else 480."
    )
    max_regressions: Count = Field(
        default=2, description="This many regressions halt a repair loop."
    )
    plateau_window: Count | None = Field(
        default=None,
        description=(
            "This many small changes in a row end a repair loop. Default: the "
            "baseline's, else 5."
        ),
    )
    plateau_threshold: Positive | None = Field(
        default=None,
        description=(
            "A change under this is small. Default: the baseline's, else 0.005."
        ),
    )
    target: float | None = Field(
        default=None, description="Reaching this value ends a run as `converged`."
    )
    patience: Count = Field(
        default=40, description="This many tries without a new best end a search."
    )
    max_crashes: Count = Field(
        default=8,
        description=(
            "After this many failed tries in a row, a search checks that its best "
            "still runs."
        ),
    )
    max_usd: Positive | None = Field(
        default=None, description="The most that the agent may cost in one search."
    )
    max_usd_per_try: Positive = Field(
        default=5, description="US dollars reserved for each of the agent's edits."
    )

    @model_validator(mode="after")
    def _refuse_contradictions(self) -> Self:
        if self.agent and self.propose:
            raise ValueError("has both agent and propose; keep one")
        if self.range and self.range[0] >= self.range[1]:
            raise ValueError("range must be [low, high], with the lower one first")
        if self.max_usd and not self.agent:
            raise ValueError("max_usd needs an agent, since only its cost is known")
        if self.agent and not self.is_search:
            raise ValueError('agent needs strategy = "search"')
        if self.keep == "confirmed" and not self.is_search:
            raise ValueError('keep = "confirmed" needs strategy = "search"')
        return self

    @property
    def is_search(self) -> bool:
        return self.strategy == "search"

    @property
    def fills_inline_scripts(self) -> bool:
        """Whether `{seed}`, `{brief}` and `{prompt}` count within a longer argument."""
        return self.is_search or self.read is not None

    @property
    def keep_rule(self) -> KeepRule:
        return self.keep or ("better" if self.is_search else "not-worse")

    @property
    def cycle_cap(self) -> int:
        """`max_cycles`, or its default for the strategy."""
        if self.is_search and "max_cycles" not in self.model_fields_set:
            return _SEARCH_CYCLES
        return self.max_cycles
