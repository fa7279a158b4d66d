"""The evidence about one claim, with the file and field behind every input."""

from dataclasses import dataclass
from pathlib import Path
from typing import Generic, Literal, TypeVar

from .evidence.aliases import Severity

T = TypeVar("T")
ClaimState = Literal[
    "PASS",
    "FAIL",
    "INCONCLUSIVE",
    "ZERO_ELIGIBLE_VARIANTS",
    "INTEGRITY_ONLY",
    "PENDING",
]


@dataclass(frozen=True)
class Cited(Generic[T]):
    value: T
    path: str
    field: str
    alias: bool = False

    @property
    def source(self) -> str:
        return (
            f"{self.path} · {self.field}{' (alias)' if self.alias else ''}"
            if self.path
            else self.field
        )


@dataclass(frozen=True)
class RecordedCheck:
    name: str
    status: str
    details: str


@dataclass(frozen=True)
class Audit:
    """`verdict.value` is None for a word that is not known; `word` is what was written."""

    kind: str
    verdict: Cited[Severity | None]
    word: str
    checks: tuple[RecordedCheck, ...]
    per_variant: dict[str, Severity | None] | None


@dataclass(frozen=True)
class Audits:
    experiment: Audit | None = None
    mechanism: Audit | None = None

    @property
    def present(self) -> list[Audit]:
        return [audit for audit in (self.experiment, self.mechanism) if audit]


@dataclass(frozen=True)
class Variant:
    tag: str
    folder: Path
    dimension: str
    results: tuple[Path, ...] = ()
    support: Cited[bool] | None = None
    recorded_agreement: Cited[bool] | None = None
    recorded_integrity: Cited[Severity] | None = None
    main_verdict: Cited[bool] | None = None
    gpu_hours: Cited[float] | None = None
    run_status: str = ""
    unticked: bool = False

    @property
    def main_result(self) -> Path | None:
        return min(
            self.results, key=lambda path: path.name != "result.json", default=None
        )

    @property
    def crashed(self) -> bool:
        """Its cost record says that the run ended badly, so whatever it wrote is no result."""
        return self.run_status.lower() in (
            "failed",
            "timed-out",
            "out-of-memory",
            "stopped",
            "preempted",
            "lost",
        )


@dataclass(frozen=True)
class VerdictSettings:
    threshold: Cited[float]
    min_variants: Cited[int]


@dataclass(frozen=True)
class Evidence:
    """`skipped` says why Stage 2 left this claim out. `ambiguity` is a reason to judge nothing."""

    id: str
    folder: Path | None
    settings: VerdictSettings
    main_audits: Audits = Audits()
    variant_audits: Audits = Audits()
    variants: tuple[Variant, ...] = ()
    main_verdict: Cited[bool] | None = None
    picked: bool = False
    skipped: Cited[str] | None = None
    ambiguity: str = ""


@dataclass(frozen=True)
class Step:
    """One sentence of an explanation, and what it rests on."""

    text: str
    sources: tuple[str, ...] = ()


@dataclass(frozen=True)
class VariantOutcome:
    """One variant's part in the arithmetic. `left_out` says why it has none."""

    variant: Variant
    agrees: bool | None
    integrity: Severity | None
    failed_audits: tuple[str, ...]
    left_out: str

    @property
    def eligible(self) -> bool:
        return not self.left_out and self.integrity != "fail"


@dataclass(frozen=True)
class Assessment:
    state: ClaimState
    phase: int
    headline: str
    main_integrity: Severity | None
    steps: tuple[Step, ...]
    outcomes: tuple[VariantOutcome, ...] = ()
    robustness: float | None = None
    flags: tuple[str, ...] = ()


@dataclass(frozen=True)
class Claim:
    evidence: Evidence
    assessment: Assessment
    statement: str
    main_metric: str
    reported: Cited[ClaimState] | None
    stale: tuple[str, ...]
    audited_ns: int
    changed_ns: int

    @property
    def id(self) -> str:
        return self.evidence.id

    @property
    def state(self) -> ClaimState:
        return self.assessment.state

    @property
    def agrees(self) -> bool | None:
        """None when nothing has been reported."""
        return self.reported.value == self.state if self.reported else None
