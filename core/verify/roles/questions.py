"""What each role is asked, and what it must answer.

A question's `check` raises ValueError for an answer that does not fit it, whichever
back end gave that. The fields and their descriptions go into prompts and into the
digests of checkpoints and stored answers, so they must stay as they are. A new field is
left out while it is empty. A model that occurs in an answer must be listed in
`schema.RELEASED_NAMES`.
"""

import re
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, model_validator

from ...base.files.records import Model, is_empty
from ...base.text import slug
from ...config.section import Command
from ...config.verify import Dimension, GroundTruth, Parameters, SwapSettings


def _lower(value: object) -> object:
    return value.strip().lower() if isinstance(value, str) else value


# Models and people write "PASS" as readily as "pass".
_ANY_CASE = BeforeValidator(_lower)
Support = Annotated[Literal["supported", "not-supported"], _ANY_CASE]
Confidence = Annotated[Literal["high", "medium", "low"], _ANY_CASE]
AuditVerdict = Annotated[Literal["pass", "warn", "fail", "n/a"], _ANY_CASE]
AuditCheckStatus = Annotated[
    Literal["pass", "warn", "fail", "n/a", "not_checked"], _ANY_CASE
]
# One change to the main experiment: another method, dataset or model.
Swap = SwapSettings

_PLAIN_FILE_NAME = re.compile(r"\w[\w.-]{0,99}")
# What gatedeck itself keeps in a variant's folder. JSON would be read as evidence.
_RESERVED_FILE_NAME = re.compile(
    r"(config\.yaml|run\.sh|run\.log|DIFF\.md|.*\.json)", re.IGNORECASE
)


class Undecided(Exception):
    """The rules cannot answer, so the operator is asked. It says what they lack."""


def tag_of(swap: Swap) -> str:
    """Return the tag of a swap's variant, which is also the name of its folder."""
    return f"{swap.dimension}-swap-{slug(swap.name)}"


def _top_family(family: str) -> str:
    """Return `probing` for `Probing/sae`."""
    top, _, _ = family.partition("/")
    return top.lower()


class ClaimBrief(Model):
    """A claim and its main experiment, as most roles are told of them."""

    id: str
    statement: str
    criterion: str = ""
    milestones: list[str] = []
    main_verdict: Support | None = None
    main_metric: str = ""
    # The rest are the claim's settings in gatedeck.toml.
    command: list[str] = []
    parameters: Parameters = {}
    family: str | None = None
    steering: str | None = None
    priority: float = 0
    seeds: list[int] = Field(default=[], exclude_if=is_empty)

    def admits(self, swap: Swap) -> bool:
        """Whether a swap tests this claim. A method of another family would not."""
        if swap.dimension != "method" or not self.family:
            return True
        return _top_family(swap.family or "") == _top_family(self.family)


def _require_family(claim: ClaimBrief, swap: Swap) -> None:
    if not claim.admits(swap):
        raise ValueError(
            f"the method swap {swap.name} must have the family {claim.family}, "
            f"not {swap.family}"
        )


class MainVerdict(Model):
    """What the main experiment concluded about one claim."""

    main_experiment_verdict: Support
    main_experiment_metric: str = ""
    confidence: Confidence = "medium"


class Extraction(Model):
    """The main experiment's verdicts, by claim id."""

    verdicts: dict[str, MainVerdict]


class ExtractQuestion(Model):
    """What does the results report conclude about each claim?"""

    claims: list[ClaimBrief]
    report: str
    results: dict[str, Any] = Field(
        description="Each claim's main results, where there are any."
    )

    def check(self, answer: Extraction) -> None:
        missing = [claim.id for claim in self.claims if claim.id not in answer.verdicts]
        if missing:
            raise ValueError(f"verdicts lacks {', '.join(missing)}")


class AuditCheck(Model):
    """The outcome of one check. One that is `not_checked` goes to the operator."""

    status: AuditCheckStatus
    details: str = ""


class AuditAnswer(Model):
    """The checks of one audit, by name."""

    overall_verdict: AuditVerdict | None = Field(
        default=None,
        description="Optional. The verdict is the worst of this and the checks.",
    )
    checks: dict[str, AuditCheck] = Field(
        default={}, description="Findings that hold for everything audited."
    )
    variants: dict[str, dict[str, AuditCheck]] = Field(
        default={}, description="Findings for one variant, by tag."
    )

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        covers_each_variant = self.variants and all(self.variants.values())
        if not (self.overall_verdict or self.checks or covers_each_variant):
            raise ValueError("give checks or an overall_verdict")
        return self


class AuditSample(Model):
    """One thing to audit: the main experiment, or a variant."""

    # "main", or the variant's tag.
    name: str
    dimension: str = ""
    result_path: str = ""
    result: Any = None
    # Why the result could not be read.
    fault: str = ""
    ground_truth: GroundTruth | None = None
    parameters: Parameters = {}
    # The text of its scripts and configs, by path.
    sources: dict[str, str] = {}
    # For a model or an agent: the text of its logs and tables, by path.
    attachments: dict[str, str] = Field(default={}, exclude_if=is_empty)


class AuditQuestion(Model):
    """Is a claim's main experiment sound, or are its variants?"""

    audit: Literal["experiment", "mechanism"]
    subject: Literal["main", "variants"]
    claim: ClaimBrief
    samples: list[AuditSample]
    report: str = Field(
        default="",
        description="What the results report and the tracker say of this claim.",
    )
    confirmed: list[str] = Field(
        default=[], description="Checks that the operator vouched for in Stage 1."
    )

    def check(self, answer: AuditAnswer) -> None:
        tags: set[str] = set()
        if self.subject == "variants":
            tags = {sample.name for sample in self.samples}
        if answer.variants and set(answer.variants) != tags:
            expected = ", ".join(sorted(tags))
            raise ValueError(f"variants must be empty or name exactly: {expected}")


class Pick(Model):
    """The ids of the claims that enter Stage 2."""

    picked: list[str]
    rationale: str = ""


class PickQuestion(Model):
    """Which claims, up to `limit` of them, are most worth testing?"""

    claims: list[ClaimBrief]
    limit: int
    context: str = ""

    def check(self, answer: Pick) -> None:
        ids = [claim.id for claim in self.claims]
        picked = set(answer.picked)
        if not picked or len(picked) > self.limit or not picked.issubset(ids):
            raise ValueError(f"picked must hold up to {self.limit} of {', '.join(ids)}")


class Swaps(Model):
    """The swaps to test a claim with, one for each dimension."""

    swaps: list[Swap]


class SwapsQuestion(Model):
    """What should be swapped in, along each dimension, to test a claim?"""

    claim: ClaimBrief
    dimensions: list[Dimension]
    # The swaps that gatedeck.toml offers for this claim.
    catalogue: list[Swap]
    rejected: dict[str, str] = Field(
        default={}, description="Tags that the reviewer rejected, and why."
    )
    context: str = ""

    def check(self, answer: Swaps) -> None:
        if sorted(swap.dimension for swap in answer.swaps) != sorted(self.dimensions):
            dimensions = ", ".join(self.dimensions)
            raise ValueError(f"swaps must hold exactly one for each of {dimensions}")
        for swap in answer.swaps:
            _require_family(self.claim, swap)


class Objection(Model):
    """Why one swap is a poor test, perhaps with a better one."""

    tag: str
    reason: str
    replacement: Swap | None = None


class Critique(Model):
    """A second opinion on the swaps that were chosen."""

    rejected: list[Objection]
    order: list[str] = Field(
        default=[], description="Tags, the most trusted test first."
    )


class CritiqueQuestion(Model):
    """Are these swaps, given by tag, real tests of the claim?"""

    claim: ClaimBrief
    swaps: dict[str, Swap]
    catalogue: list[Swap]
    round: int

    def check(self, answer: Critique) -> None:
        for objection in answer.rejected:
            tag = objection.tag
            if tag not in self.swaps:
                raise ValueError(f"{tag} is not one of {', '.join(self.swaps)}")
            if objection.replacement is None:
                continue
            _require_family(self.claim, objection.replacement)
            if objection.replacement.dimension != self.swaps[tag].dimension:
                raise ValueError(f"the replacement for {tag} must keep its dimension")


class ReviewFinding(Model):
    """One fault of a variant. A critical one would make the comparison meaningless."""

    severity: Annotated[Literal["critical", "major", "minor"], _ANY_CASE]
    text: str

    def __str__(self) -> str:
        return f"{self.severity.upper()}: {self.text}"


class Implementation(Model):
    """The command, and any new files, that run a variant."""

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
    """How is the main experiment run with this swap?"""

    claim: ClaimBrief
    swap: Swap
    sources: dict[str, str]
    previous: Implementation | None = None
    findings: list[ReviewFinding] = Field(
        default=[], description="What is wrong with the previous implementation."
    )

    def check(self, answer: Implementation) -> None:
        for name in answer.files:
            is_plain = _PLAIN_FILE_NAME.fullmatch(name)
            if not is_plain or _RESERVED_FILE_NAME.fullmatch(name):
                raise ValueError(
                    f"{name!r} cannot be written; "
                    "use a plain name that is not JSON or gatedeck's own"
                )


class Review(Model):
    """What the code review of a variant found, which may be nothing."""

    findings: list[ReviewFinding]


class ReviewQuestion(Model):
    """Does this implementation make the swap, and change nothing else?"""

    claim: ClaimBrief
    swap: Swap
    implementation: Implementation
    diff: str
    sources: dict[str, str]
    round: int


class Judgment(Model):
    """Whether one variant's result supports the claim."""

    claim_supported: Annotated[Literal["pass", "fail"], _ANY_CASE]
    variant_metric: str = ""
    confidence: Confidence = "medium"
    reasoning: str = ""


class JudgeQuestion(Model):
    """Does this result, taken alone, support the claim?

    The main verdict is left out on purpose: agreement is computed, not judged.
    """

    claim_id: str
    statement: str
    criterion: str
    variant: str
    result: Any
