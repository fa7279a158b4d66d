"""What each role is asked, and what it must answer. `check` holds for every back end alike."""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ...base.files.records import Model
from ...base.text import slug
from ...config.section import Command
from ...config.verify import Dimension, GroundTruth, Parameters, SwapSettings


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


Word = BeforeValidator(_lower)
Support = Annotated[Literal["supported", "not-supported"], Word]
Confidence = Annotated[Literal["high", "medium", "low"], Word]
AuditCheckStatus = Annotated[
    Literal["pass", "warn", "fail", "n/a", "not_checked"], Word
]
Swap = SwapSettings

# What gatedeck itself keeps in a variant's folder, and names that would be read as evidence.
_RESERVED = re.compile(
    r"(config\.yaml|run\.sh|run\.log|DIFF\.md|.*\.json)", re.IGNORECASE
)


class Undecided(Exception):
    """The rules cannot answer, so the operator is asked. The message says what would let them."""


def tag_of(swap: Swap) -> str:
    return f"{swap.dimension}-swap-{slug(swap.name)}"


class Brief(Model):
    """A claim and its main experiment."""

    id: str
    statement: str
    criterion: str = ""
    milestones: list[str] = []
    main_verdict: Support | None = None
    main_metric: str = ""
    command: list[str] = []
    parameters: Parameters = {}
    family: str | None = None
    steering: str | None = None
    priority: float = 0

    def admits(self, swap: Swap) -> bool:
        """A method swap must stay within the mechanism family, or it answers another question."""
        if swap.dimension != "method" or not self.family:
            return True
        return (swap.family or "").partition("/")[0].lower() == self.family.partition(
            "/"
        )[0].lower()


class MainVerdict(Model):
    main_experiment_verdict: Support
    main_experiment_metric: str = ""
    confidence: Confidence = "medium"


class Extraction(Model):
    verdicts: dict[str, MainVerdict]


class ExtractQuestion(Model):
    claims: list[Brief]
    report: str
    results: dict[str, Any] = Field(
        description="Each claim's main results, where there are any."
    )

    def check(self, answer: Extraction) -> None:
        if missing := [
            claim.id for claim in self.claims if claim.id not in answer.verdicts
        ]:
            raise ValueError(f"verdicts lacks {', '.join(missing)}")


class AuditCheck(Model):
    status: AuditCheckStatus
    details: str = ""


class AuditAnswer(Model):
    overall_verdict: Annotated[Literal["pass", "warn", "fail", "n/a"], Word] | None = (
        Field(
            default=None,
            description="Optional. The verdict is the worst of this and the checks.",
        )
    )
    checks: dict[str, AuditCheck] = Field(
        default={}, description="Findings that hold for everything audited."
    )
    variants: dict[str, dict[str, AuditCheck]] = Field(
        default={}, description="Findings for one variant, by tag."
    )

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not (
            self.overall_verdict
            or self.checks
            or (self.variants and all(self.variants.values()))
        ):
            raise ValueError("give checks or an overall_verdict")
        return self


class Sample(Model):
    """The main experiment or one variant. `fault` says why its result could not be read."""

    name: str
    dimension: str = ""
    result_path: str = ""
    result: Any = None
    fault: str = ""
    ground_truth: GroundTruth | None = None
    parameters: Parameters = {}
    sources: dict[str, str] = {}


class AuditQuestion(Model):
    audit: Literal["experiment", "mechanism"]
    subject: Literal["main", "variants"]
    claim: Brief
    samples: list[Sample]
    report: str = Field(
        default="",
        description="What the results report and the tracker say of this claim.",
    )
    confirmed: list[str] = Field(
        default=[], description="Checks that the operator vouched for in Stage 1."
    )

    def check(self, answer: AuditAnswer) -> None:
        names = (
            {sample.name for sample in self.samples}
            if self.subject == "variants"
            else set[str]()
        )
        if answer.variants and set(answer.variants) != names:
            raise ValueError(
                f"variants must be empty or name exactly: {', '.join(sorted(names))}"
            )


class Pick(Model):
    picked: list[str]
    rationale: str = ""


class PickQuestion(Model):
    claims: list[Brief]
    limit: int
    context: str = ""

    def check(self, answer: Pick) -> None:
        ids = [claim.id for claim in self.claims]
        if not 0 < len(set(answer.picked)) <= self.limit or not set(
            answer.picked
        ) <= set(ids):
            raise ValueError(f"picked must hold up to {self.limit} of {', '.join(ids)}")


class Swaps(Model):
    swaps: list[Swap]


def _require_family(claim: Brief, swap: Swap) -> None:
    if not claim.admits(swap):
        raise ValueError(
            f"the method swap {swap.name} must have the family {claim.family}, not {swap.family}"
        )


class SwapsQuestion(Model):
    claim: Brief
    dimensions: list[Dimension]
    catalogue: list[Swap]
    rejected: dict[str, str] = Field(
        default={}, description="Tags that the reviewer rejected, and why."
    )
    context: str = ""

    def check(self, answer: Swaps) -> None:
        if sorted(swap.dimension for swap in answer.swaps) != sorted(self.dimensions):
            raise ValueError(
                f"swaps must hold exactly one for each of {', '.join(self.dimensions)}"
            )
        for swap in answer.swaps:
            _require_family(self.claim, swap)


class Objection(Model):
    tag: str
    reason: str
    replacement: Swap | None = None


class Critique(Model):
    rejected: list[Objection]
    order: list[str] = Field(
        default=[], description="Tags, the most trusted test first."
    )


class CritiqueQuestion(Model):
    claim: Brief
    swaps: dict[str, Swap]
    catalogue: list[Swap]
    round: int

    def check(self, answer: Critique) -> None:
        for objection in answer.rejected:
            if objection.tag not in self.swaps:
                raise ValueError(
                    f"{objection.tag} is not one of {', '.join(self.swaps)}"
                )
            if objection.replacement:
                _require_family(self.claim, objection.replacement)
                if (
                    objection.replacement.dimension
                    != self.swaps[objection.tag].dimension
                ):
                    raise ValueError(
                        f"the replacement for {objection.tag} must keep its dimension"
                    )


class Finding(Model):
    severity: Annotated[Literal["critical", "major", "minor"], Word]
    text: str

    def __str__(self) -> str:
        return f"{self.severity.upper()}: {self.text}"


class Implementation(Model):
    command: Command = Field(
        description="Arguments, run in the workspace. It must write JSON to {result}."
    )
    summary: str = Field(
        default="", description="What differs from the main experiment."
    )
    files: dict[str, str] = Field(
        default={},
        description="New files by plain name; the command finds them in {dir}.",
    )


class ImplementQuestion(Model):
    claim: Brief
    swap: Swap
    sources: dict[str, str]
    previous: Implementation | None = None
    findings: list[Finding] = Field(
        default=[], description="What is wrong with the previous implementation."
    )

    def check(self, answer: Implementation) -> None:
        for name in answer.files:
            if not re.fullmatch(r"\w[\w.-]{0,99}", name) or _RESERVED.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot be written; use a plain name that is not JSON or gatedeck's own"
                )


class Review(Model):
    findings: list[Finding]


class ReviewQuestion(Model):
    claim: Brief
    swap: Swap
    implementation: Implementation
    diff: str
    sources: dict[str, str]
    round: int


class Judgment(Model):
    claim_supported: Annotated[Literal["pass", "fail"], Word]
    variant_metric: str = ""
    confidence: Confidence = "medium"
    reasoning: str = ""


class JudgeQuestion(Model):
    """The main experiment's verdict is left out on purpose: agreement is computed, not judged."""

    claim_id: str
    statement: str
    criterion: str
    variant: str
    result: Any
