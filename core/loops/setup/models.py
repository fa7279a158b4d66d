"""What `init --loop` is told, and what it has set up."""

from dataclasses import dataclass, field

from ...base.files.records import FORMAT
from ...base.values import Object, jsonable
from ...config.loops import AgentName, Polarity


@dataclass(frozen=True)
class SearchRequest:
    """What `init --loop` is told."""

    # The metric's name, which gives the domain its own.
    name: str
    polarity: Polarity
    oracle: list[str]
    edit: list[str]
    propose: list[str] | None = None
    agent: AgentName | None = None
    protect: list[str] = field(default_factory=list[str])
    link: list[str] = field(default_factory=list[str])
    folders: list[str] = field(default_factory=list[str])
    read: str = "stdout"
    goal: str = ""
    holdout: list[str] | None = None
    commit: bool = False


@dataclass(frozen=True)
class SearchSetup:
    """A search that is ready to run."""

    domain: str
    metric: str
    value: float
    # The other numbers that the oracle reported.
    numbers: dict[str, float]
    # The table that was written under [loops.<domain>], and the baseline's scope.
    settings: Object
    protected: list[str]
    files: list[str]
    is_committed: bool
    # What else the checkout has that a worktree lacks.
    not_linked: list[str]

    def as_json(self) -> Object:
        return {"format": FORMAT, **jsonable(self)}
