"""The evidence about one claim, and what follows from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum
from pathlib import Path
from types import MappingProxyType
from typing import Generic, Literal, NamedTuple, TypeVar

from ..base.text import count, number
from .evidence.aliases import Severity
from .layout import MAIN_CONTROL, RESULT_FILE
from .phases import Phase

T = TypeVar("T")

# `rules.assess` says when a claim has which state.
ClaimState = Literal[
    "PASS",
    "FAIL",
    "INCONCLUSIVE",
    "ZERO_ELIGIBLE_VARIANTS",
    "INTEGRITY_ONLY",
    "PENDING",
]

# How the reported state compares with the computed one. An unconfirmed claim has one,
# but its evidence gives none yet.
Standing = Literal["agrees", "disagrees", "unconfirmed", "unreported"]
# What to believe. PASS means robust, which a claim may be whether it holds or not.
Conclusion = Literal["holds", "refuted", "fragile", "open"]

_TROUBLE = ("warn", "fail")
_BAD_ENDINGS = ("failed", "timed-out", "out-of-memory", "stopped", "preempted", "lost")


@dataclass(frozen=True)
class Cited(Generic[T]):
    """A value, with the file and field that it was read from."""

    value: T
    # Empty for a default, which `field` then describes.
    path: str
    field: str
    # Whether the file or the field has another name than the specified one.
    alias: bool = False

    @property
    def source(self) -> str:
        if not self.path:
            return self.field
        if self.alias:
            return f"{self.path} · {self.field} (alias)"
        return f"{self.path} · {self.field}"


class RecordedCheck(NamedTuple):
    """One check that an audit file lists. It is displayed, and decides nothing."""

    name: str
    status: str
    details: str


class Audit(NamedTuple):
    """What one audit file says."""

    # "experiment" or "mechanism".
    kind: str
    # Its value is None for a word that is not known.
    verdict: Cited[Severity | None]
    # The verdict as it was written.
    word: str
    checks: tuple[RecordedCheck, ...]
    # A verdict for each lower-case variant tag, if the audit gives such a breakdown.
    per_variant: dict[str, Severity | None] | None
    # The same by the tag's `slug`, from a list of variants that need not have them all.
    listed: Mapping[str, Severity | None] = MappingProxyType({})


@dataclass(frozen=True)
class Audits:
    """The two audits of a claim's main experiment, or the two of its variants."""

    # Were the labels, the metric and the reported numbers sound?
    experiment: Audit | None = None
    # Was an intervention on the model's internals properly tuned?
    mechanism: Audit | None = None

    @property
    def present(self) -> list[Audit]:
        return [audit for audit in (self.experiment, self.mechanism) if audit]


class SeedInterval(NamedTuple):
    """The mean over seeds of what a criterion compares, with its 95% interval."""

    # As in `ours - base`, `>=` and 0.02.
    quantity: str
    sign: str
    bound: float
    mean: float
    low: float
    high: float
    seeds: int

    @property
    def straddles(self) -> bool:
        """Whether other seeds could well put the mean on the bound's other side."""
        return self.low < self.high and self.low <= self.bound <= self.high

    def __str__(self) -> str:
        ends = f"{number(self.low, 3)} to {number(self.high, 3)}"
        mean = f"{self.quantity} = {number(self.mean)}"
        return f"{mean} over {count(self.seeds, 'seed')}, 95% interval {ends}"


@dataclass(frozen=True)
class Variant:
    """What the files say about one run of the experiment with something swapped.

    A *control* is read as one too. It is a run of the main experiment.
    """

    # The name of its folder, such as "model-swap-large".
    tag: str
    folder: Path
    # What was swapped: "method", "dataset" or "model". Empty if that is not known.
    dimension: str
    # Its JSON results, and its files that are called a verdict or the like.
    results: tuple[Path, ...] = ()
    judgment_files: tuple[Path, ...] = ()
    # All its JSON, JSON Lines and CSV files, those of sanity runs too.
    data_files: tuple[Path, ...] = ()
    # Whether anything but `results` shows that it ran, such as a table or an audit.
    has_other_output: bool = False
    # Whether its result, taken alone, was judged to support the claim.
    support: Cited[bool] | None = None
    # What its judgment notes besides. The rules work these out where they can.
    recorded_agreement: Cited[bool] | None = None
    recorded_integrity: Cited[Severity] | None = None
    main_verdict: Cited[bool] | None = None
    statement: str = ""
    main_metric: str = ""
    # A plain "verdict": "pass", which may mean support or agreement.
    bare_verdict: Cited[bool] | None = None
    # Why its judgment cannot be read, if its files are damaged or in conflict.
    doubt: str = ""
    # Where it seems to be judged in prose, if its JSON settles nothing.
    passages: tuple[Cited[str], ...] = ()
    # The operator who has confirmed what those say.
    confirmed_by: str = ""
    # Whether the variant audit names other variants, and not this one.
    unnamed_in_audit: bool = False
    # These two come from its cost.json.
    gpu_hours: Cited[float] | None = None
    run_status: str = ""
    # Whether the operator took it out of the plan at the deploy gate.
    unticked: bool = False
    # Whether gatedeck made or judged it, so that only its verdict.json can judge it.
    is_own: bool = False
    # The rest is known only of those that gatedeck made.
    # The deciding numbers as they were judged, such as "gain = 0.05".
    metric: str = ""
    intervals: tuple[SeedInterval, ...] = ()
    # Whether all its seeds gave one and the same result.
    seeds_alike: bool = False
    # The tag of the control that it is compared with, in place of the main results.
    control: str = ""
    # The identical variant of another claim, whose run it shares.
    shared_with: str = ""
    # What it was made from, for `recipes`, and the criterion that it was judged by.
    swap: object = field(default=None, compare=False)
    recipe: str = ""
    criterion: str = ""

    @property
    def awaits_confirmation(self) -> bool:
        """Whether it is judged only in prose, which the operator has not confirmed."""
        return bool(self.passages) and not self.confirmed_by

    @property
    def results_main_first(self) -> list[Path]:
        return sorted(self.results, key=lambda path: path.name != RESULT_FILE)

    @property
    def main_result(self) -> Path | None:
        """Its result.json, or else the first of its result files."""
        return next(iter(self.results_main_first), None)

    @property
    def is_judged(self) -> bool:
        """Whether it has a judgment. Other tools may record only whether it agrees."""
        return self.support is not None or self.recorded_agreement is not None

    @property
    def judgment(self) -> Cited[bool] | None:
        """The field that says most about what it found."""
        return self.support or self.recorded_agreement or self.bare_verdict

    @property
    def finished(self) -> bool:
        return bool(self.results or self.has_other_output) and not self.crashed

    @property
    def crashed(self) -> bool:
        """Whether its run ended badly, so that whatever it wrote is no result."""
        return self.run_status.lower() in _BAD_ENDINGS


class VerdictSettings(NamedTuple):
    """What it takes for a claim to pass."""

    # The share of the eligible variants that must agree with the main experiment.
    threshold: Cited[float]
    # With fewer eligible variants than this, there is neither PASS nor FAIL.
    min_variants: Cited[int]


class Evidence(NamedTuple):
    """Everything that a claim's state is worked out from."""

    id: str
    folder: Path | None
    settings: VerdictSettings
    main_audits: Audits = Audits()
    variant_audits: Audits = Audits()
    variants: tuple[Variant, ...] = ()
    # Whether the main experiment found the claim supported.
    main_verdict: Cited[bool] | None = None
    # Whether it was picked for Stage 2.
    picked: bool = False
    # Why Stage 2 left it out, if it did.
    skipped: Cited[str] | None = None
    # Why it is unclear which files are the evidence. Nothing is judged then.
    ambiguity: str = ""
    controls: tuple[Variant, ...] = ()
    # Why each configured swap that has no variant has none, by its tag.
    swaps_not_run: Cited[dict[str, str]] | None = None

    @property
    def variants_and_controls(self) -> tuple[Variant, ...]:
        return (*self.variants, *self.controls)

    def control(self, tag: str = MAIN_CONTROL) -> Variant | None:
        """The control with this tag. By default, that of the unchanged experiment."""
        return next((each for each in self.controls if each.tag == tag), None)


@dataclass(frozen=True)
class Step:
    """One sentence of an explanation, and what it rests on."""

    text: str
    sources: tuple[str, ...] = ()


class LeftOutReason(Enum):
    """Why a variant is not simply counted. The values are displayed.

    Only the first two are really left out. The rest are counted both ways.
    """

    UNTICKED = "unticked at the deploy gate"
    UNFINISHED = "never finished"
    NOT_JUDGED = "not judged"
    MAIN_VERDICT_UNKNOWN = "main verdict unknown"
    NOT_AUDITED = "not audited"


@dataclass(frozen=True)
class VariantOutcome:
    """One variant's part in its claim's robustness."""

    variant: Variant
    # Whether it comes to the main experiment's conclusion, for or against the claim.
    agrees: bool | None
    integrity: Severity | None
    # The kinds of audit that it failed.
    failed_audits: tuple[str, ...]
    left_out_reason: LeftOutReason | None
    # The fields that `agrees` and `integrity` were taken from, other than the audits.
    sources: tuple[str, ...] = ()
    # One sentence for each recorded field that contradicts the evidence.
    flags: tuple[str, ...] = ()

    @property
    def is_unknown(self) -> bool:
        """Whether it finished, but what it adds to the count cannot be read."""
        never_ran = (None, LeftOutReason.UNTICKED, LeftOutReason.UNFINISHED)
        return self.left_out_reason not in never_ran and self.integrity != "fail"

    @property
    def left_out(self) -> str:
        """The reason in words, or "" for a variant that is not left out."""
        if self.left_out_reason is None:
            return ""
        text = self.left_out_reason.value
        if self.left_out_reason is LeftOutReason.UNFINISHED:
            ending = self.variant.run_status or "no result"
            return f"{text} ({ending})"
        return text

    @property
    def eligible(self) -> bool:
        """Whether it counts: it was judged and audited, and did not fail the audit."""
        return self.left_out_reason is None and self.integrity != "fail"


class Assessment(NamedTuple):
    """A claim's state, and how it follows from the evidence."""

    state: ClaimState
    # The phase that a PENDING claim waits for. Every other state has the last one.
    phase: Phase
    headline: str
    main_integrity: Severity | None
    steps: tuple[Step, ...]
    outcomes: tuple[VariantOutcome, ...] = ()
    # The share of the eligible variants that agree. Only PASS and FAIL have one.
    robustness: float | None = None
    # The flags of all its outcomes.
    contradictions: tuple[str, ...] = ()
    # One sentence for each run whose seeds leave its verdict in doubt.
    seed_doubts: tuple[str, ...] = ()

    @property
    def flags(self) -> tuple[str, ...]:
        """The contradictions and doubts, and each variant that may lack an audit."""
        unnamed = [
            f"{outcome.variant.tag}: the variant audit names others, but not this one"
            for outcome in self.outcomes
            if outcome.variant.unnamed_in_audit and outcome.variant.finished
        ]
        return (*self.contradictions, *self.seed_doubts, *unnamed)


@dataclass(frozen=True)
class Claim:
    """A claim, with the state that its evidence gives beside the reported one."""

    evidence: Evidence
    assessment: Assessment
    # As it was judged, and any other wording that it has been given since.
    statement: str
    rewritten: Cited[str] | None
    # The main experiment's deciding number, usually in prose.
    main_metric: str
    # What the plan says that a result must satisfy, and the steps that test that.
    criterion: str
    milestones: tuple[str, ...]
    # The report's own word, which may be no real state.
    reported: Cited[str] | None
    # Whether it has a ROBUSTNESS.md, which is among the last files to be written.
    has_own_report: bool
    # One sentence for each input that has changed since it was checked.
    stale: tuple[str, ...]
    # When any of its files was last written. 0 for never.
    changed_ns: int

    @property
    def id(self) -> str:
        return self.evidence.id

    @property
    def state(self) -> ClaimState:
        return self.assessment.state

    @property
    def agrees(self) -> bool | None:
        """Whether the reported state is the computed one. None if none is reported."""
        if self.reported is None:
            return None
        return self.reported.value == self.state

    @property
    def standing(self) -> Standing:
        if self.agrees is None:
            return "unreported"
        if self.agrees:
            return "agrees"
        return "unconfirmed" if self.state == "PENDING" else "disagrees"

    @property
    def warnings(self) -> list[str]:
        """What a reader of its state should also know, in a sentence each."""
        audits = [*self.evidence.main_audits.present]
        audits += self.evidence.variant_audits.present
        warnings = [*self.assessment.flags, *self.stale]
        for audit in audits:
            checks = [each for each in audit.checks if each.status.lower() in _TROUBLE]
            warnings += [
                f"{each.name}: {each.details or each.status}" for each in checks
            ]
            if audit.verdict.value == "warn" and not checks:
                warnings.append(f"the {audit.kind} audit warns")
        return warnings

    @property
    def main_supports(self) -> bool | None:
        """The main verdict, or else what the variants' own judgments imply of it."""
        if self.evidence.main_verdict:
            return self.evidence.main_verdict.value
        implied = {
            variant.support.value == variant.recorded_agreement.value
            for variant in self.evidence.variants
            if variant.support and variant.recorded_agreement
        }
        return implied.pop() if len(implied) == 1 else None

    @property
    def conclusion(self) -> Conclusion:
        if self.state == "FAIL":
            return "fragile"
        if self.state != "PASS" or self.main_supports is None:
            return "open"
        return "holds" if self.main_supports else "refuted"
