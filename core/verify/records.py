"""The files that gatedeck's own runs add to a verify tree, and the plans of its checkpoints."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..base.files.records import Model, Record
from ..config.verify import Dimension

SkipReason = Literal[
    "max_verify_claims_cap", "swap_variants_false", "narrowed_at_deploy_gate"
]


class VerifyOptions(Model):
    """`claim` is a resolved id. `stop_after` lists the stages that end in a halt."""

    claim: str | None = None
    target_claims: Literal["all", "passed", "failed"] = "all"
    dimensions: list[Dimension] = ["model"]
    max_claims: int = 1
    threshold: float = 0.5
    min_variants: int = 1
    stop_after: list[int] = []
    swap_variants: bool = True
    compact: bool = False
    code_review: bool = True
    sanity_first: bool = True
    parallel: int = 4
    gpu_ids: list[int] = []
    auto_deploy: bool = False


class ClaimRecord(Record):
    """<claim>/claim.json: the frozen statement and the settings that this claim was verified under."""

    id: str
    statement: str
    threshold: float
    min_variants: int
    skip_reason: SkipReason | None = None
    unticked: list[str] = []


class DeployVariant(Model):
    id: str
    claim: str = ""
    swap: str = ""
    justification: str = ""
    command: list[str] | str = ""
    diff: str = ""
    findings: list[str] = []
    gpus: int | None = Field(default=None, ge=0)
    gpu_hours: float | None = Field(default=None, ge=0)
    cost_usd: float | None = Field(default=None, ge=0)


class DeployPlan(Record):
    """The plan of a `deploy` checkpoint. Its answer is a `DeployAnswer`."""

    variants: list[DeployVariant] = Field(min_length=1)
    gpu_hours_remaining: float | None = None
    gpu_hour_cap: float | None = None
    notes: list[str] = []

    @model_validator(mode="after")
    def _distinct(self) -> Self:
        if len({variant.id for variant in self.variants}) != len(self.variants):
            raise ValueError("two variants have the same id")
        return self


class DeployAnswer(Model):
    """No `variants` means all of them."""

    model_config = ConfigDict(
        extra="forbid"
    )  # a misspelt key must not approve everything

    variants: list[str] | None = None
    gpu_hour_cap: float | None = Field(default=None, ge=0)


class DeployApproval(Model):
    """Leave to launch `variants` while their `inputs` keep these digests, until they have used `hours` in all."""

    checkpoint: str | None
    variants: list[str]
    inputs: dict[str, str]
    hours: float | None


class VerificationState(Record):
    """verify/RUN.json. While it is unfinished, what earlier reports say of the `working` claims is out of date.

    `given` holds the options that were named outright. `gate` is the plan that the operator is being asked
    about, kept so that a resume asks the very same question. `sanity` maps an experiment to its sanity run.
    """

    run_id: str
    options: VerifyOptions
    given: dict[str, Any] = {}
    status: Literal["running", "waiting", "failed", "aborted", "done"] = "running"
    phase: int = 1
    message: str = ""
    working: list[str] = []
    halts_passed: list[int] = []
    sanity: dict[str, str] = {}
    gate: DeployPlan | None = None
    gates_answered: int = 0
    approval: DeployApproval | None = None
    updated_at: datetime

    @property
    def finished(self) -> bool:
        return self.status in ("aborted", "done")


class StageHaltPlan(Record):
    """The plan of a `stage-halt` checkpoint: a table to look over."""

    stage: int
    columns: list[str] = []
    rows: list[list[str]] = []
    claims: list[str] = []


class ReviewItem(Model):
    id: str
    text: str


class ReviewPlan(Record):
    """The plan of a `review` checkpoint: `items` to confirm, or one role's `question` to answer."""

    role: str
    items: list[ReviewItem] = []
    question: Any = None
    answer_schema: Any = None
    suggestion: Any = None


class ReviewAnswer(Model):
    """For a plan with `items`. No answer at all confirms every one."""

    confirmed: list[str]
