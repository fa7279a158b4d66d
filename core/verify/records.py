"""The files that gatedeck's own runs add to a verify tree, and their checkpoints."""

from datetime import datetime
from typing import Any, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from ..base.files.records import Model, Record
from ..config.verify import Dimension

# Why a claim that passed its audit got no variants: other claims were picked, the run
# was audit-only, or the operator unticked them all.
SkipReason = Literal[
    "max_verify_claims_cap", "swap_variants_false", "narrowed_at_deploy_gate"
]


class VerifyOptions(Model):
    """The options of one `gatedeck verify`, with the defaults filled in."""

    # The one claim to verify, by its id as the tree spells it.
    claim: str | None = None
    target_claims: Literal["all", "passed", "failed"] = "all"
    dimensions: list[Dimension] = ["model"]
    max_claims: int = 1
    threshold: float = 0.5
    min_variants: int = 1
    # The stages that end in a `stage-halt` checkpoint.
    stop_after: list[int] = []
    swap_variants: bool = True
    compact: bool = False
    code_review: bool = True
    sanity_first: bool = True
    parallel: int = 4
    gpu_ids: list[int] = []
    auto_deploy: bool = False


class ClaimRecord(Record):
    """A claim's claim.json: the statement and settings that it was verified under."""

    id: str
    statement: str
    threshold: float
    min_variants: int
    skip_reason: SkipReason | None = None
    # The tags of the variants that the operator took out at the deploy gate.
    unticked: list[str] = []
    # Why each configured swap that has no variant has none, by its tag.
    swaps_not_run: dict[str, str] = {}


# A stored plan has only this wording to tell a clean review from a finding.
NO_FINDINGS = "No findings ("
# And only this to tell a control from a variant.
CONTROL_REVIEW = f"{NO_FINDINGS}it runs the main experiment's own code)."


# One variant that the operator is asked to launch. `gatedeck schema deploy-plan` would
# print a docstring here, as it prints that of DeployPlan and the names of both.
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

    @property
    def is_control(self) -> bool:
        """Whether it runs the main experiment again, and swaps nothing."""
        return CONTROL_REVIEW in self.findings

    @property
    def real_findings(self) -> list[str]:
        """`findings` without the line that names a review which found nothing."""
        return [each for each in self.findings if not each.startswith(NO_FINDINGS)]


class DeployPlan(Record):
    """The plan of a `deploy` checkpoint. Its answer is a `DeployAnswer`."""

    variants: list[DeployVariant] = Field(min_length=1)
    gpu_hours_remaining: float | None = None
    gpu_hour_cap: float | None = None
    notes: list[str] = []

    @model_validator(mode="after")
    def _ids_are_distinct(self) -> Self:
        ids = {variant.id for variant in self.variants}
        if len(ids) != len(self.variants):
            raise ValueError("two variants have the same id")
        return self


class DeployAnswer(Model):
    """How the operator narrows a deploy plan when approving it."""

    # A misspelt key must not approve everything.
    model_config = ConfigDict(extra="forbid")

    # The ids of the variants to launch. None means all of them.
    variants: list[str] | None = None
    # Further GPU-hours, counted from this approval. None keeps the plan's cap.
    gpu_hour_cap: float | None = Field(default=None, ge=0)


class LaunchGrant(Model):
    """The engine's permit to launch variants, from an approval or `--auto-deploy`."""

    # None if the deploy gate was skipped.
    checkpoint: str | None
    variants: list[str]
    # It holds only while these files keep these digests.
    inputs: dict[str, str]
    # The GPU-hours that the variants may have used in all: those used before the
    # approval, plus its cap. None if there is no cap.
    hours: float | None
    # The clone that may launch under it. None if an older release wrote it.
    clone: str | None = None
    # Whether `inputs` has a bound folder's dot files and linked folders too.
    binds_hidden: bool = False


class VerificationState(Record):
    """verify/RUN.json: how far a verification has got, so that it can be resumed."""

    # Names this verification. It is not the id of a detached run.
    run_id: str
    options: VerifyOptions
    # The options that were named outright.
    given: dict[str, Any] = {}
    status: Literal["running", "waiting", "failed", "aborted", "done"] = "running"
    phase: int = 1
    message: str = ""
    # Until the run has finished, what the reports say of these claims is out of date.
    working: list[str] = []
    # The stages whose `stage-halt` checkpoint has been approved.
    halts_passed: list[int] = []
    # The sanity run of each experiment.
    sanity: dict[str, str] = {}
    # The plan that the operator is being asked about. It is kept so that a resume
    # asks the very same question.
    pending_plan: DeployPlan | None = Field(default=None, alias="gate")
    gates_answered: int = 0
    # A cap that came with a narrowing answer, for the smaller plan that follows.
    carried_cap: float | None = None
    grant: LaunchGrant | None = Field(default=None, alias="approval")
    # Whether a claim's work was set aside, so that no other claim's may stand in.
    runs_anew: bool = False
    # While anything runs: the SHA-256 of each main results file, which has been copied.
    kept_results: dict[str, str] = {}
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

    @property
    def well_formed_rows(self) -> list[list[str]]:
        """The rows that fit the columns. Any program may have written the plan."""
        return [row for row in self.rows if row and len(row) == len(self.columns)]


class ReviewItem(Model):
    """One audit check that the operator is asked to vouch for."""

    id: str
    text: str


class ReviewPlan(Record):
    """The plan of a `review` checkpoint: items to confirm, or a question to answer."""

    role: str
    items: list[ReviewItem] = []
    question: Any = None
    answer_schema: Any = None
    # What the rules would answer. An approval that gives no answer accepts it.
    suggestion: Any = None


class ReviewAnswer(Model):
    """The ids of the items that the operator confirms. No answer confirms them all."""

    confirmed: list[str]
